"""Classification metrics with 95% intervals. Fake is the positive class."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"

    def includes(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def fakes(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def reals(self) -> int:
        return self.false_positives + self.true_negatives


@dataclass(frozen=True)
class Metrics:
    """A metric is None where the photos do not define it, as AUC is on one class."""

    accuracy: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None
    auc: Estimate | None
    average_precision: Estimate | None
    false_alarm_rate: Estimate | None
    confusion: Confusion

    def estimates(self) -> dict[str, Estimate | None]:
        return {name: value for name, value in vars(self).items() if name != "confusion"}

    def as_json(self) -> dict[str, Any]:
        estimates = self.estimates().items()
        return {
            **{name: e and e.value for name, e in estimates},
            "intervals": {name: [e.low, e.high] for name, e in estimates if e},
            "confusion": asdict(self.confusion),
            "photos": self.confusion.fakes + self.confusion.reals,
        }


def measure(labels: NDArray[Any], scores: NDArray[Any], threshold: float | NDArray[Any]) -> Metrics:
    """The metrics of flagging every score above the threshold."""
    fake, flagged = labels == 1, scores > threshold
    tp, fp, fn, tn = (
        int(cell.sum())
        for cell in (fake & flagged, ~fake & flagged, fake & ~flagged, ~fake & ~flagged)
    )
    fakes, reals = tp + fn, fp + tn
    if not (fakes and reals):
        precision = f1 = area = average = None
    else:
        # With nothing flagged, precision is 0 by scikit-learn's convention, and unknown.
        precision = proportion(tp, tp + fp) or Estimate(0.0, 0.0, 1.0)
        overlap = _wilson(tp / (tp + fp + fn), tp + fp + fn)  # F1 is 2J / (1 + J) of this J
        f1 = Estimate(*(2 * j / (1 + j) for j in vars(overlap).values()))
        area = auc(labels, scores)
        average = _wilson(_average_precision(labels, scores), fakes)
    return Metrics(
        accuracy=proportion(tp + tn, fakes + reals),
        precision=precision,
        recall=proportion(tp, fakes),
        f1=f1,
        auc=area,
        average_precision=average,
        false_alarm_rate=proportion(fp, reals),
        confusion=Confusion(tp, fp, fn, tn),
    )


def proportion(hits: int, trials: int) -> Estimate | None:
    return _wilson(hits / trials, trials) if trials else None


def auc(labels: NDArray[Any], scores: NDArray[Any]) -> Estimate:
    """The area under the ROC, with Newcombe's score interval on Hanley and McNeil's variance."""
    caught, alarms = (np.concatenate([[0], counts]) for counts in ranked_counts(labels, scores))
    fakes, reals = int(caught[-1]), int(alarms[-1])
    others = (fakes + reals) / 2 - 1

    def variance(a: float) -> float:
        return a * (1 - a) * (1 + others * ((1 - a) / (2 - a) + a / (1 + a))) / (fakes * reals)

    return _score_interval(float(np.trapezoid(caught, alarms)) / (fakes * reals), variance)


def ranked_counts(labels: NDArray[Any], scores: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """How many fakes and how many real photos lie at or above each distinct score."""
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    caught = np.cumsum(labels[order] == 1)[ends]
    return caught, ends + 1 - caught


def _average_precision(labels: NDArray[Any], scores: NDArray[Any]) -> float:
    caught, alarms = ranked_counts(labels, scores)
    return min(1.0, float(np.diff(caught, prepend=0) @ (caught / (caught + alarms)) / caught[-1]))


def _wilson(share: float, trials: int) -> Estimate:
    return _score_interval(share, lambda p: p * (1 - p) / trials)


def _score_interval(value: float, variance: Callable[[float], float]) -> Estimate:
    """Every true value that lies within 1.96 of its own deviations of the measured one.

    Unlike a bootstrap, this stays wide when a small set is classified perfectly.
    """

    def edge(outside: float) -> float:
        inside = value
        for _ in range(50):
            middle = (inside + outside) / 2
            if abs(middle - value) <= _Z * math.sqrt(variance(middle)):
                inside = middle
            else:
                outside = middle
        return inside

    return Estimate(value, edge(0.0), edge(1.0))
