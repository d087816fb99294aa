"""A scan as one HTML file that needs no network."""

import base64
import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from common.duplicates import copy_numbers
from common.errors import InputError
from common.files import refuse_special, replacing
from common.heatmaps import Grid
from common.parallel import map_threads
from common.progress import track
from common.records import Kind
from common.text import printable
from facesleuth.detector import Detector
from facesleuth.report.pictures import pictures_of
from facesleuth.results import Result, ScoredFace
from facesleuth.summary import Summary

_SIGNATURE = b'<!doctype html>\n<meta name="generator" content="facesleuth">'
# A thumbnail's side by rank. Past the last, photos are listed without one.
_THUMBNAILS = ((1_000, 256), (20_000, 112))


def check_target(path: Path, rows: Path | None = None) -> None:
    """Refuse, before the scan starts, a file that is not an earlier report."""
    if rows and os.path.abspath(rows) == os.path.abspath(path):
        raise InputError("--out and --html name the same file.")
    refuse_special(path)
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_SIGNATURE)) not in (_SIGNATURE, b""):
                raise InputError(f"{path} is not a facesleuth report, so it is left alone.")


def write_report(
    results: Sequence[Result], summary: Summary, detector: Detector, path: Path
) -> None:
    ranked = sorted(results, key=lambda result: (result.score is None, -(result.score or 0)))
    sides = [next((side for most, side in _THUMBNAILS if n < most), 0) for n in range(len(ranked))]
    pictures = map_threads(lambda job: pictures_of(*job), zip(ranked, sides, strict=True))
    copies = _copies(ranked)
    script, style = (
        (files(__name__) / f"report.{kind}").read_text("utf-8") for kind in ("js", "css")
    )
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "."), autoescape=True)
    page = environment.get_template("report.html").stream(
        photos=[_photo(result, copies.get(n), detector) for n, result in enumerate(ranked)],
        pictures=track(pictures, "Making thumbnails", len(ranked)),
        summary=str(summary).splitlines(),
        model=printable(detector.file.path.name),
        digest=detector.file.digest,
        calibrated_on=printable(detector.card.calibrated_on),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
    )
    with replacing(path) as scratch:
        page.dump(str(scratch), "utf-8")


def _copies(results: Sequence[Result]) -> dict[int, int]:
    """For each photo that has near copies, a number that it shares with them."""
    readable = [n for n, result in enumerate(results) if result.fingerprint]
    prints = [bytes.fromhex(results[n].fingerprint or "") for n in readable]
    sets = defaultdict(list)
    for n, number in zip(readable, copy_numbers(prints).tolist(), strict=True):
        sets[number].append(n)
    several = (members for members in sets.values() if len(members) > 1)
    return {n: number for number, members in enumerate(several, start=1) for n in members}


def _heat(face: ScoredFace, detector: Detector) -> dict[str, Any] | None:
    """A tampered face's mask, or else its CAM, in whole percent of the hottest colour."""
    if face.mask and face.kind is Kind.TAMPERED:
        cells, grid = np.array(face.mask), Grid.tiling(detector.card.crop.size, len(face.mask))
    elif face.cam and detector.file.grid:
        cells, grid = np.divide(face.cam, np.abs(face.cam).max() or 1), detector.file.grid
    else:
        return None
    return {"cells": (100 * cells.clip(0)).round().astype(int).tolist(), **vars(grid)}


def _photo(result: Result, copies: int | None, detector: Detector) -> dict[str, Any]:
    faces = [
        {
            "box": face.box,
            "verdict": face.verdict,
            "p_fake": round(face.p_fake, 4),
            "kind": face.kind,
            "heat": _heat(face, detector),
            "toPhoto": detector.card.crop.to_photo(face.face).T.ravel().round(4).tolist(),
        }
        for face in result.faces
    ]
    return {
        "path": printable(result.path or ""),
        "file": printable(os.path.abspath(result.path or "")),
        **{
            name: getattr(result, name)
            for name in ("sha256", "status", "verdict", "p_fake", "score", "evidence")
        },
        "kind": result.faces[0].kind if result.faces else None,
        "reason": printable(result.reason or ""),
        "faces": faces
        + [{"box": face.box, "verdict": face.status} for face in result.unjudged_faces],
        "copies": copies,
    }
