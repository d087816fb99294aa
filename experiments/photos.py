"""The data sets that stand in for the papers' own, and the parts into which runs cut them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from common.datasets import read_data
from common.face_cache import Sample, prepare
from common.faces import Crop
from common.records import Record
from common.splits import Splits, split
from common.text import printable
from experiments.detector.sets import main_face_is_labelled
from facesleuth.train import audited_faces


@dataclass(frozen=True)
class Photos:
    """One data set. Nothing is read until it is needed, so that a dry run is quick."""

    folder: Path
    terms: str = ""
    is_sample: bool = False

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @cached_property
    def records(self) -> list[Record]:
        return read_data(self.folder)

    @cached_property
    def faces(self) -> list[Sample]:
        def named(sample: Sample) -> Sample:
            return replace(sample, record=replace(sample.record, source=self.name))

        return [s for s in audited_faces(self.folder, []) if main_face_is_labelled(named(s))]

    @cached_property
    def whole(self) -> "Part":
        """Its own training, validation and test splits."""
        return Part(self, "", len(self.records) * 0.7, lambda: split(self.faces, need_test=True))

    def __str__(self) -> str:
        if self.is_sample:
            return (
                "a sample made from one portrait, with two epochs and random backbones. These "
                "figures show that the pipeline runs, and are no result. For real ones, run "
                "'make data' or pass DATA=folder"
            )
        return f"{printable(self.name)}, {len(self.faces):,} faces"


@dataclass(frozen=True)
class Part:
    """Splits of a data set.

    Attributes:
        size: About how many faces train, known before any has been found.
    """

    photos: Photos
    name: str
    size: float
    cut: Callable[[], Splits] = field(compare=False)

    @cached_property
    def splits(self) -> Splits:
        return self.cut()

    def __str__(self) -> str:
        return f"{self.photos.name} {self.name}".strip()


def cut_crops(samples: Sequence[Sample], crop: Crop) -> None:
    """Put faces that have been found into the cache at this crop."""
    prepare([sample.record for sample in samples], [crop])
