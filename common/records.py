"""A labelled photo, and the words by which people name labels and splits."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Label(IntEnum):
    """Fake is the positive class."""

    REAL = 0
    FAKE = 1

    def __str__(self) -> str:
        return self.name.lower()


class Kind(StrEnum):
    """Of a fake."""

    GENERATED = "generated"  # the whole face is synthetic
    TAMPERED = "tampered"  # part of it was replaced


class Split(StrEnum):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"


_LABELS = {
    **dict.fromkeys(("real", "reals", "genuine", "authentic"), Label.REAL),
    **dict.fromkeys(("fake", "fakes", "generated", "synthetic", "tampered"), Label.FAKE),
}
_KINDS = {"generated": Kind.GENERATED, "synthetic": Kind.GENERATED, "tampered": Kind.TAMPERED}
_SPLITS = {
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("val", "valid", "validation"), Split.VAL),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}


@dataclass(frozen=True, slots=True)
class Record:
    """One photo of a data set.

    Attributes:
        group: Photos that share one stay on one side of every split.
        source: The generator or camera, for breaking results down.
        columns: The photo's whole row, if it came from a manifest.
        kind: Of a fake, if the data says.
        mask: A picture of the photo's size that is white where it was replaced.
    """

    path: str
    label: Label
    split: Split | None = None
    group: str = ""
    source: str = ""
    columns: Mapping[str, str] | None = None
    kind: Kind | None = None
    mask: str = ""


def label_named(name: str) -> Label | None:
    """The label in a name such as ``Real``, ``training_fake`` or ``1_fake``."""
    words = re.findall("[a-z]+", name.lower())
    found = {_LABELS[word] for word in words if word in _LABELS}
    return found.pop() if len(found) == 1 and not {"not", "non", "no"} & set(words) else None


def kind_named(name: str) -> Kind | None:
    """The kind in a name such as ``generated`` or ``1_Tampered``."""
    found = {_KINDS[word] for word in re.findall("[a-z]+", name.lower()) if word in _KINDS}
    return found.pop() if len(found) == 1 else None


def split_named(name: str) -> Split | None:
    return _SPLITS.get(name.lower())
