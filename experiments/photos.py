"""The data sets that stand in for the papers' own, and the parts into which runs cut them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from common.datasets import read_data, require_both_classes
from common.face_cache import Prepared, Sample, prepare
from common.faces import Crop
from common.progress import say
from common.records import Record
from common.splits import Splits, split
from common.text import printable
from experiments.alike import evened
from experiments.detector.sets import main_face_is_labelled
from facesleuth.audit import Audit, audit
from facesleuth.prepare import prepare_data

_FORMAT_CUES = ("size", "format", "JPEG tables")


def cues(found: Audit) -> str:
    each = (
        f.cue + (f" (AUC {f.auc.value:.2f})" if f.auc else "")
        for f in found.findings
        if f.separates
    )
    listed = ", ".join(each)
    return f"the audit tells the classes apart by {listed}" if listed else "the audit finds no cue"


@dataclass(frozen=True)
class Photos:
    """One data set. Nothing is read until it is needed, so that a dry run is quick.

    Attributes:
        scratch: If given, classes that differ in size or format are saved again there, alike.
    """

    folder: Path
    terms: str = ""
    is_sample: bool = False
    scratch: Path | None = None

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

        return [s for s in self._audited[0].faces if main_face_is_labelled(named(s))]

    @cached_property
    def whole(self) -> "Part":
        """Its own training, validation and test splits."""

        def cut() -> Splits:
            splits = split(self.faces, need_test=True)
            require_both_classes(
                (s.record for s in splits.test), f"The test split of {self.folder}"
            )
            return splits

        return Part(self, "", len(self.records) * 0.7, cut)

    @cached_property
    def _audited(self) -> tuple[Prepared, str]:
        """The photos, and what a table should say of them."""
        prepared, note = prepare_data(self.folder, []), ""
        say(str(found := audit(prepared)))
        if self.scratch and any(f.separates and f.cue in _FORMAT_CUES for f in found.findings):
            prepared, note = evened(prepared, self.scratch), ", saved again at one size and quality"
            say(f"Saved again at one size and quality:\n{(found := audit(prepared))}")
        return prepared, f"{note}; {cues(found)}"

    def __str__(self) -> str:
        if self.is_sample:
            return (
                "a sample made from one portrait, with two epochs and random backbones. These "
                "figures show that the pipeline runs, and are no result. For real ones, run "
                "'make data' or pass DATA=folder"
            )
        return f"{printable(self.name)}, {len(self.faces):,} faces{self._audited[1]}"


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
