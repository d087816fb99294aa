"""``forge``: real photos -> a data set of tampered faces, their masks and their originals."""

import csv
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from common.datasets import MANIFEST, MASKS, read_data
from common.errors import InputError
from common.face_cache import Sample, prepare, read_face
from common.files import StrPath
from common.images import decode
from common.parallel import map_threads
from common.progress import say, track
from common.records import Kind, Label, Split
from common.splits import dealt
from common.text import path_cell
from facesleuth.compact import forger
from facesleuth.compact.portrait import Portrait

_REACH, _WIDEST_FACE = 1.1, 400  # face widths around the face, and pixels across it
_COLUMNS = ("path", "label", "split", "group", "source", "kind", "parts", "mask", "from", "donor")

Row = dict[str, object]


def forge(data: StrPath, out: StrPath, *, copies: int = 1, seed: int = 0) -> int:
    """Write the data set, and return how many forgeries it has.

    Args:
        data: A folder of real photos, or DATA, whose real photos and splits are used.
        out: A new or empty folder. It is filled only when all is done.
        copies: Forgeries of each face.
        seed: The same photos and seed give the same files.
    """
    out = Path(out).resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not an empty folder. Choose another --out.")
    prepared = prepare([r for r in read_data(data, default=Label.REAL) if not r.label], [])
    say(prepared.summary())
    if not prepared.faces:
        raise InputError(f"{data} has no real photo with a face that can be used.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out.parent) as scratch:
        folder = Path(scratch, "forged")
        for name in (*map(str, Label), MASKS):
            (folder / name).mkdir(parents=True)
        jobs = []
        for side, groups in dealt(prepared.faces)[0].items():  # a donor stays on its side
            donors = [sample for members in groups for sample in members]
            jobs += [
                partial(_write_pair, folder, sample, donors, copy, seed, side, members[0])
                for members in groups
                for sample in {s.sha256: s for s in members}.values()
                for copy in range(copies)
            ]
        with (folder / MANIFEST).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, _COLUMNS, quoting=csv.QUOTE_ALL)
            writer.writeheader()
            for rows in track(map_threads(lambda job: job(), jobs), "Forging", len(jobs)):
                writer.writerows(rows)
        out.mkdir(exist_ok=True)
        for entry in folder.iterdir():
            entry.rename(out / entry.name)
    return len(jobs)


def _write_pair(
    folder: Path,
    target: Sample,
    donors: Sequence[Sample],
    copy: int,
    seed: int,
    side: Split,
    group: Sample,
) -> list[Row]:
    random = np.random.default_rng([seed, copy, int(target.sha256[:16], 16)])
    drawn = [donors[n] for n in random.integers(len(donors), size=forger.CANDIDATES)]
    others = [sample for sample in drawn if sample.sha256 != target.sha256]
    donor = None
    if others and random.random() >= forger.OWN_COPY:
        donor = others[forger.closest(read_face(target), [read_face(s) for s in others])]
    forgery = forger.forge(_portrait(target), _portrait(donor) if donor else None, random)

    stem, quality = f"{target.sha256[:16]}-{copy + 1}", int(random.integers(85, 98))
    for label, portrait in zip(Label, (forgery.real, forgery.fake), strict=True):
        Image.fromarray(portrait.pixels).save(folder / f"{label}/{stem}.jpg", quality=quality)
    Image.fromarray(forgery.mask).save(folder / f"{MASKS}/{stem}.png")
    both = {
        "split": side,
        "group": f"g{group.sha256[:16]}",
        "source": target.record.source and path_cell(target.record.source),
        "from": path_cell(target.record.path),
    }
    fake = {
        "kind": Kind.TAMPERED,
        "parts": " ".join(forgery.parts),
        "mask": f"{MASKS}/{stem}.png",
        "donor": path_cell((donor or target).record.path),
    }
    return [
        {"path": f"real/{stem}.jpg", "label": "real", **both},
        {"path": f"fake/{stem}.jpg", "label": "fake", **both, **fake},
    ]


def _portrait(sample: Sample) -> Portrait:
    whole = Portrait(decode(sample.record.path), read_face(sample))
    return whole.around(_REACH).at_most(_WIDEST_FACE)
