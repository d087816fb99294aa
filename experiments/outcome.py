"""A model's verdicts on test faces, and the figures that follow from them.

``Draws`` hold one figure: a row for each seed, and a column for each resampling of the test
faces, the first being the faces as they are. Outcomes on the same faces are resampled alike,
so sums and differences of their draws are paired.
"""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from common.metrics import Estimate, measure
from common.records import Split
from common.runs import Run

Draws = NDArray[np.float64]

_RESAMPLINGS = 400


def spread(draws: Draws) -> Estimate:
    """A 95% interval over test faces and seeds.

    One seed cannot show how training varies, which is then taken to add as much as the faces do.
    """
    value, seeds, faces = float(draws[:, 0].mean()), len(draws), 1.96 * draws.mean(axis=0).std()
    training = faces if seeds == 1 else stats.t.ppf(0.975, seeds - 1) * stats.sem(draws[:, 0])
    reach = math.hypot(faces, training)
    return Estimate(value, value - reach, value + reach)


@dataclass(frozen=True)
class Outcome:
    """Attributes:
    margins: A row for each seed. Above zero, a face is flagged.
    """

    labels: NDArray[Any]
    margins: NDArray[Any]

    @classmethod
    def of(cls, runs: Sequence[Run], split: Split = Split.TEST) -> Self:
        read = [run.predictions(split) for run in runs]
        rows = [run.margins(scores) for run, (_, scores) in zip(runs, read, strict=True)]
        return cls(read[0][0], np.array(rows))

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        return cls(np.hstack([p.labels for p in parts]), np.hstack([p.margins for p in parts]))

    def estimate(self, metric: str) -> Estimate:
        """One of ``common.metrics``, with its interval over test faces, as a mean over seeds."""
        each = [astuple(getattr(measure(self.labels, row, 0), metric)) for row in self.margins]
        return Estimate(*np.mean(each, axis=0).tolist())

    @property
    def at_chance(self) -> bool:
        return self.estimate("auc").low <= 0.5

    def recall(self) -> Draws:
        return self._share(self.margins > 0, self.labels == 1)

    def false_alarms(self) -> Draws:
        return self._share(self.margins > 0, self.labels == 0)

    def accuracy(self) -> Draws:
        """As on the papers' test sets, of which half are fake."""
        return (self.recall() + 1 - self.false_alarms()) / 2

    def precision(self, reals_per_fake: float) -> Draws:
        """As on a test set of that ratio. It is 0 where nothing is flagged."""
        caught = self.recall()
        return np.asarray(caught / (caught + reals_per_fake * self.false_alarms()).clip(1e-12))

    def average_precision(self, reals_per_fake: float) -> float:
        from sklearn.metrics import average_precision_score

        weights = np.array([reals_per_fake, 1]) / np.bincount(self.labels)
        each = partial(average_precision_score, self.labels, sample_weight=weights[self.labels])
        return float(np.mean(list(map(each, self.margins))))

    def auc(self) -> Draws:
        real, rows = self.labels == 0, []
        for row in self.margins:
            order = np.argsort(row[real])
            below = np.pad(self._weights[real][order].cumsum(axis=0), ((1, 0), (0, 0)))
            ranked, fakes = row[real][order], row[~real]
            ties = below[ranked.searchsorted(fakes)], below[ranked.searchsorted(fakes, "right")]
            wins = (self._weights[~real] * (ties[0] + ties[1]) / 2).sum(axis=0)
            rows.append(wins / (below[-1] * self._weights[~real].sum(axis=0)))
        return np.array(rows)

    def _share(self, hits: NDArray[Any], among: NDArray[Any]) -> Draws:
        """Jeffreys's half a hit and half a miss keep a perfect share's interval from closing."""
        hit, miss = np.random.default_rng(1).gamma(0.5, size=(2, 1 + _RESAMPLINGS))
        hit[0] = miss[0] = 0
        weights = self._weights[among]
        return np.asarray((hits[:, among] @ weights + hit) / (weights.sum(axis=0) + hit + miss))

    @property
    def _weights(self) -> NDArray[Any]:
        return _resamplings(len(self.labels))


@lru_cache(maxsize=4)
def _resamplings(faces: int) -> NDArray[Any]:
    """The Bayesian bootstrap's weights, which never leave a small class empty."""
    weights = np.random.default_rng(0).exponential(size=(faces, 1 + _RESAMPLINGS))
    weights[:, 0] = 1
    return weights
