"""Labelled photos, scored just as a scan would score them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from common.duplicates import among
from common.face_cache import Prepared, Sample
from common.parallel import map_threads
from common.progress import track
from common.records import Record
from facesleuth.degrade import Alteration
from facesleuth.detector import Detector
from facesleuth.results import Result


@dataclass(frozen=True)
class Scored:
    """Attributes:
    scores: One for each sample; NaN where it could not be judged.
    """

    samples: list[Sample]
    scores: NDArray[np.float64]

    @classmethod
    def by(
        cls,
        detector: Detector,
        records: Sequence[Record],
        alter: Alteration | None = None,
        score_of: Callable[[Record, Result], float | None] = lambda _, result: result.score,
    ) -> Self:
        def score(record: Record) -> tuple[Sample, float | None]:
            r = detector.scan(record.path, alter)
            sample = Sample(
                record, r.status, r.sha256 or "", bytes.fromhex(r.fingerprint or ""), r.reason or ""
            )
            return sample, score_of(record, r)

        pairs = list(track(map_threads(score, records), "Scoring", len(records)))
        prepared = Prepared([sample for sample, _ in pairs])
        return cls(prepared.samples, np.array([value for _, value in pairs], float))

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def records(self) -> list[Record]:
        return [sample.record for sample in self.samples]

    @property
    def labels(self) -> NDArray[np.int64]:
        return np.array([sample.record.label for sample in self.samples], np.int64)

    def where(self, keep: Sequence[bool] | NDArray[Any]) -> Self:
        kept = [sample for sample, wanted in zip(self.samples, keep, strict=True) if wanted]
        return type(self)(kept, self.scores[np.asarray(keep, bool)])

    def judged(self) -> Self:
        return self.where(~np.isnan(self.scores))

    def seen(self, known: bytes) -> NDArray[np.bool_]:
        """Which judged photos are among the known ones, or copies of one, or in one's group."""
        copies = among(known, [sample.fingerprint for sample in self.samples])
        groups = {r.group for r, copy in zip(self.records, copies, strict=True) if copy} - {""}
        return np.array(
            [copy or r.group in groups for r, copy in zip(self.records, copies, strict=True)], bool
        )
