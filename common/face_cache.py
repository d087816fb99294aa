"""The face cache: each photo's main face, found once and cut once for each crop.

Entries are keyed by the file's content, so a moved photo is reused and a changed one is
not. Crops are PPM files: lossless, viewable, and read with no decoding.
"""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from common import images
from common.detection import find_faces, searching
from common.duplicates import fingerprint
from common.errors import InputError
from common.faces import REASONS, Crop, Face, Status, assess
from common.files import cache_folder, write_atomically
from common.parallel import map_threads
from common.progress import track
from common.records import Label, Record
from common.text import printable
from common.traits import Traits, traits_of

_VERSION = 2  # raise it when decoding, detection or cropping gives other pixels


@dataclass(frozen=True, slots=True)
class Sample:
    """A record after the search for its face."""

    record: Record
    status: Status
    sha256: str = ""
    fingerprint: bytes = b""
    reason: str = ""


@dataclass(frozen=True)
class Prepared:
    samples: list[Sample]

    def __post_init__(self) -> None:
        seen: dict[str, Record] = {}
        for sample in self.samples:
            other = seen.setdefault(sample.sha256, sample.record)
            if sample.sha256 and other.label is not sample.record.label:
                raise InputError(
                    f"One photo has both labels: {other.path} is {other.label}, and "
                    f"{sample.record.path} is {sample.record.label}. Remove one."
                )

    @property
    def faces(self) -> list[Sample]:
        """The samples that a model can read."""
        return [sample for sample in self.samples if sample.status is Status.SCORED]

    def summary(self) -> str:
        """How many faces each class has, and how many photos were skipped for each cause."""
        lines = []
        for label in Label:
            ours = [sample for sample in self.samples if sample.record.label is label]
            counts = Counter(sample.status for sample in ours)
            faces = counts.pop(Status.SCORED, 0)
            causes = ", ".join(f"{count:,} {status}" for status, count in counts.items())
            if ours:
                lines.append(f"{label}: {faces:,} faces, skipped {causes or 'none'}")
            errors = [sample for sample in ours if sample.status is Status.ERROR]
            lines += [f"  {printable(s.record.path)}: {s.reason}" for s in errors[:5]]
        return "\n".join(lines)


def prepare(records: Sequence[Record], crops: Sequence[Crop]) -> Prepared:
    """Put every record's main face into the cache, once for each crop."""
    work = map_threads(partial(_prepare_one, crops=crops), records)
    samples = list(track(work, "Finding faces", len(records)))
    return Prepared(samples)


def cache_path(kind: object, sha256: str, suffix: str) -> Path:
    return cache_folder().joinpath(f"faces-{_VERSION}/{kind}/{sha256[:2]}/{sha256}{suffix}")


def crop_path(sample: Sample, crop: Crop) -> Path:
    return cache_path(crop, sample.sha256, ".ppm")


def read_crop(sample: Sample, crop: Crop) -> images.Pixels:
    return images.decode(crop_path(sample, crop))


def read_traits(sample: Sample) -> Traits:
    return Traits(**_entry(sample)["traits"])


def read_face(sample: Sample) -> Face:
    return Face(**_entry(sample)["face"])


def _entry(sample: Sample) -> Any:
    return json.loads(cache_path("found", sample.sha256, ".json").read_bytes())


def _prepare_one(record: Record, crops: Sequence[Crop]) -> Sample:
    try:
        sha256 = images.digest(record.path)
        entry, photo = _found(record.path, sha256)
        status = Status(entry["status"])
        sample = Sample(
            record, status, sha256, bytes.fromhex(entry["fingerprint"]), REASONS.get(status, "")
        )
        for crop in crops if status is Status.SCORED else ():
            path, header = crop_path(sample, crop), f"P6 {crop.size} {crop.size} 255\n".encode()
            if not os.path.exists(path) or path.stat().st_size != len(header) + 3 * crop.size**2:
                photo = images.decode(record.path) if photo is None else photo
                write_atomically(path, header + crop.cut(photo, Face(**entry["face"])).tobytes())
    except images.PhotoError as error:
        return Sample(record, Status.ERROR, reason=str(error))
    return sample


def _found(path: str, sha256: str) -> tuple[dict[str, Any], images.Pixels | None]:
    """What is known of a photo, with its pixels if they had to be decoded."""
    note = cache_path("found", sha256, ".json")
    try:
        return json.loads(note.read_bytes()), None
    except (FileNotFoundError, ValueError):
        pass
    with images.opened(path) as image, searching():
        photo = images.to_pixels(image)
        face = next(iter(find_faces(photo, every=False)), None)
        entry = {
            "status": assess(photo, face) if face else Status.NO_FACE,
            "face": face and {"box": face.box, "landmarks": face.landmarks},
            "fingerprint": fingerprint(photo).hex(),
            "traits": vars(traits_of(image, photo, face)),
        }
    write_atomically(note, json.dumps(entry).encode())
    return entry, photo
