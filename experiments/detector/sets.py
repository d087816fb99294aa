"""A folder of data sets, each with its own splits, as one manifest."""

import csv
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from common.datasets import read_data
from common.errors import InputError
from common.face_cache import Sample, read_face, read_traits
from common.faces import Box
from common.files import replacing
from common.records import Kind, Record
from common.text import path_cell
from facesleuth.compact.parts import Part
from facesleuth.detector import Detector
from facesleuth.labelled import Scored
from facesleuth.results import Result

GENERATORS = ("stylegan", "stylegan2", "studio-gan", "diffusion")
_KINDS = {
    **dict.fromkeys(GENERATORS, Kind.GENERATED),
    **dict.fromkeys(("photoshop", "face-swap"), Kind.TAMPERED),
}
# Training time goes to the sets that are slowest to learn.
_EMPHASIS = {"stylegan": 2.5, "photoshop": 1.5, "lfw": 0.8, "studio-gan": 0.3}
_CREDITS = {
    "stylegan": "FFHQ and StyleGAN (NVIDIA)",
    "stylegan2": "StyleGAN2 (NVIDIA)",
    "photoshop": "Real and Fake Face Detection (CIPLAB, Yonsei University)",
    "face-swap": "OpenForensics",
    "diffusion": "SDFD",
    "lfw": "Labeled Faces in the Wild",
    "studio-gan": "generated studio portraits",
}


def terms_of(sources: set[str]) -> str:
    credits = ", ".join(_CREDITS.get(source, source) for source in sorted(sources))
    return f"Non-commercial use only. Trained on {credits}, from ImageNet weights."


def read_sets(root: Path) -> list[Record]:
    """Each photo, with its set's name as its source."""
    folders = sorted(folder for folder in root.iterdir() if (folder / "train").is_dir())
    if not folders:
        raise InputError(f"Expected {root} to hold data sets, each with train/, val/ and test/.")
    return [replace(r, source=folder.name) for folder in folders for r in read_data(folder)]


def parts_of(record: Record) -> list[Part]:
    """What was replaced, as far as the set says. ``photoshop`` ends a name with four flags."""
    if record.label and record.source == "face-swap":
        return [Part.FACE]
    flags = re.search("_([01]{4})$", Path(record.path).stem)
    if record.label and record.source == "photoshop" and flags:
        return [part for part, flag in zip(Part, flags[1], strict=False) if flag == "1"]
    return []


def is_labelled(record: Record, box: Box, size: tuple[int, int]) -> bool:
    """``face-swap`` labels only the face in the middle: its real photos hold swapped bystanders."""
    left, top, right, bottom = box
    central = left <= size[0] / 2 <= right and top <= size[1] / 2 <= bottom
    return central or record.source != "face-swap"


def main_face_is_labelled(sample: Sample) -> bool:
    traits = read_traits(sample)
    return is_labelled(sample.record, read_face(sample).box, (traits.width, traits.height))


def scored_as_labelled(detector: Detector, records: Sequence[Record]) -> Scored:
    """Through a scan, in which a photo takes the highest of the faces that its label covers."""

    def score(record: Record, result: Result) -> float | None:
        ours = (f for f in result.faces if is_labelled(record, f.box, result.size or (0, 0)))
        return max((face.score for face in ours), default=None)

    return Scored.by(detector, records, score_of=score).judged()


def write_manifest(records: list[Record], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("path", "label", "split", "source", "kind", "parts", "emphasis"))
        for r in records:
            kind = _KINDS.get(r.source, r.kind) if r.label else None
            cells = (str(r.label), r.split, r.source, kind, " ".join(parts_of(r)))
            writer.writerow(
                (path_cell(os.path.abspath(r.path)), *cells, _EMPHASIS.get(r.source, 1))
            )
