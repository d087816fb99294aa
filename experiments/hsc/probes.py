"""Test faces that a finished run has not scored: other generators', or compressed ones."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from common.face_cache import Sample, read_crop
from common.faces import Crop, resize
from common.files import replacing
from common.images import Pixels
from common.parallel import map_threads
from common.records import Label
from common.runs import Run
from experiments.outcome import Outcome
from experiments.photos import cut_crops
from experiments.study import Job, Study
from facesleuth.degrade import jpeg
from facesleuth.detector import Detector


@dataclass(frozen=True)
class Faces:
    """Faces of one class, to be shown at a size and a JPEG quality.

    Attributes:
        key: Differs wherever the pixels do.
        side: The face is reduced to this many pixels, and enlarged again.
    """

    key: str
    load: Callable[[Crop], Iterable[Pixels]]
    side: int | None = None
    quality: int | None = None

    def crops(self, crop: Crop) -> Iterator[Pixels]:
        for face in self.load(crop):
            if self.side:
                small = resize(face, self.side * (1 + 2 * crop.margin) / crop.size)
                face = np.asarray(cv2.resize(small, face.shape[:2], interpolation=cv2.INTER_CUBIC))
            yield jpeg(face, self.quality) if self.quality else face

    def scores_path(self, run: Run) -> Path:
        digest = hashlib.sha256(f"{self.key} {self.side} {self.quality}".encode()).hexdigest()
        return run.folder / "probes" / f"{digest[:12]}.txt"


def faces_of(samples: Sequence[Sample]) -> Faces:
    def load(crop: Crop) -> Iterator[Pixels]:
        cut_crops(samples, crop)
        return (read_crop(sample, crop) for sample in samples)

    return Faces("".join(sample.sha256 for sample in samples), load)


def probe(study: Study, job: Job, reals: Faces, fakes: Faces) -> Outcome:
    """Each seed's run at its own threshold. The scores are kept in the run's folder."""
    rows = []
    for seed in range(study.seeds):
        run = study.run(job, seed)
        classes = [_scores(run, faces) for faces in (reals, fakes)]
        rows.append(run.margins(np.concatenate(classes)))
    return Outcome(np.repeat(list(Label), list(map(len, classes))), np.array(rows))


def _scores(run: Run, faces: Faces) -> NDArray[np.float64]:
    if not (path := faces.scores_path(run)).exists():
        detector = _detector(run)
        readings = map_threads(detector.score_crop, faces.crops(detector.card.crop))
        with replacing(path) as scratch:
            np.savetxt(scratch, [reading.score for reading in readings], "%.6g")
    return np.loadtxt(path, ndmin=1)


@lru_cache(maxsize=1)
def _detector(run: Run) -> Detector:
    return Detector(run.model_path)
