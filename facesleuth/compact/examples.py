"""Training examples without end: a face is drawn, perhaps forged, worn, and cropped."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from common.faces import Crop, Face
from common.images import Pixels
from common.records import Kind, Label
from facesleuth.compact.forger import CANDIDATES, OWN_COPY, closest, forge, resampled
from facesleuth.compact.portrait import Portrait
from facesleuth.compact.wear import worn

UNKNOWN = -1.0  # in a target: this is not taught
MASK_STEP = 8  # crop pixels to a cell of the mask
FORGED = 0.4  # of the fakes

_EVENNESS = 0.3  # a source is drawn in proportion to this power of its size


@dataclass(frozen=True)
class Subject:
    """A training photo.

    Attributes:
        face: Its place in the pixels.
        load: Gives the pixels and, if it is known, the mask of what was replaced.
        emphasis: Its source's mean of this multiplies how often that source is drawn.
    """

    label: Label
    kind: Kind | None
    source: str
    face: Face
    load: Callable[[], tuple[Pixels, Pixels | None]]
    emphasis: float = 1.0


class _Pool:
    """Subjects from which small sources are drawn almost as often as large ones."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.sources: dict[str, list[Subject]] = defaultdict(list)
        for subject in subjects:
            self.sources[subject.source].append(subject)
        weights = np.array([len(members) for members in self.sources.values()]) ** _EVENNESS
        weights *= [np.mean([s.emphasis for s in members]) for members in self.sources.values()]
        self._shares = weights / weights.sum()

    def source(self, random: Generator) -> list[Subject]:
        return list(self.sources.values())[random.choice(len(self._shares), p=self._shares)]

    def draw(self, random: Generator) -> Subject:
        members = self.source(random)
        return members[random.integers(len(members))]


class Examples:
    """Half are real. A target is the label, whether it is tampered, and the mask's cells.

    The mask marks what no camera took, which in a generated face is everything.
    """

    def __init__(self, subjects: Sequence[Subject], crop: Crop, forged: float = FORGED) -> None:
        self._reals, self._fakes = (_Pool([s for s in subjects if s.label is c]) for c in Label)
        self._generated = _Pool([s for s in subjects if s.kind is Kind.GENERATED])
        self._crop, self._forged = crop, forged
        self._cells = crop.size // MASK_STEP
        self.width = 2 + self._cells**2

    def batch(self, seeds: Sequence[int]) -> tuple[Pixels, NDArray[np.float32]]:
        crops, targets = zip(*(self.draw(np.random.default_rng(s)) for s in seeds), strict=True)
        return np.stack(crops), np.stack(targets)

    def draw(self, random: Generator) -> tuple[Pixels, NDArray[np.float32]]:
        label = Label(int(random.integers(2)))
        forging = label is Label.FAKE and random.random() < self._forged
        subject = (self._fakes if label and not forging else self._reals).draw(random)
        pixels, mask = subject.load()
        portrait, kind = Portrait(pixels, subject.face), subject.kind
        if forging:
            forgery = forge(portrait, self._donor(subject, random), random)
            portrait, mask, kind = forgery.fake, forgery.mask, Kind.TAMPERED
        portrait = replace(portrait, face=_jittered(portrait.face, random))
        cells = self._mask_cells(mask, portrait.face, label, kind)
        if not forging and random.random() < (0.15 if label else 0.15 + 0.85 * self._forged):
            portrait = resampled(portrait, random)  # as often, in all, for either class
        portrait = worn(portrait, random)
        crop = self._crop.cut(portrait.pixels, portrait.face)
        if random.random() < 0.5:
            crop, cells = np.asarray(cv2.flip(crop, 1)), cells[:, ::-1]
        tampered = UNKNOWN if kind is None else kind is Kind.TAMPERED
        return crop, np.concatenate([(label, tampered), cells.ravel()], dtype=np.float32)

    def _donor(self, target: Subject, random: Generator) -> Portrait | None:
        """Mostly from the target's own source, whose photos match it best."""
        if random.random() < OWN_COPY:
            return None
        members, draw = self._reals.sources[target.source], random.random()
        if draw < 0.15 and self._generated.sources:
            members = self._generated.source(random)
        elif draw < 0.3:
            members = self._reals.source(random)
        drawn = [members[n] for n in random.integers(len(members), size=CANDIDATES)]
        others = [subject for subject in drawn if subject is not target]
        if not others:
            return None
        donor = others[closest(target.face, [other.face for other in others])]
        return Portrait(donor.load()[0], donor.face)

    def _mask_cells(
        self, mask: Pixels | None, face: Face, label: Label, kind: Kind | None
    ) -> NDArray[Any]:
        if mask is not None:
            return replace(self._crop, size=self._cells).cut(mask, face) / 255
        value = 0 if label is Label.REAL else 1 if kind is Kind.GENERATED else UNKNOWN
        return np.full((self._cells, self._cells), value)


def _jittered(face: Face, random: Generator) -> Face:
    """Landmarks as another search might have placed them."""
    points = np.array(face.landmarks)
    middle = points.mean(axis=0)
    angle, zoom = random.normal(0, 0.04), np.exp(random.normal(0, 0.05))
    points = (points - middle) @ np.array([[1, -angle], [angle, 1]]) * zoom + middle
    points += random.normal(0, 0.025 * face.side, 2)
    return replace(face, landmarks=tuple(map(tuple, points.tolist())))
