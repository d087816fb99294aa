"""From a model's raw logit to ``p_fake``, and the threshold for a verdict."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from common.errors import InputError

_MIN_SLOPE = 1e-3  # calibration may flatten a ranking, but never reverses it


def logit(p: float) -> float:
    return math.log(p / (1 - p))


@dataclass(frozen=True)
class Calibration:
    """``p_fake = sigmoid(slope * score + offset)``, where ``fake_share`` of photos are fake.

    With no ``fake_share``, nothing was fitted.
    """

    slope: float = 1.0
    offset: float = 0.0
    fake_share: float | None = None

    def p_fake(self, scores: ArrayLike) -> NDArray[np.float64]:
        return np.exp(-np.logaddexp(0, -(self.slope * np.asarray(scores, float) + self.offset)))

    def threshold(self, miss_cost: float = 1.0) -> float:
        """The score above which flagging costs less: equation 2 of the TFID paper."""
        return (logit(1 / (1 + miss_cost)) - self.offset) / self.slope

    @classmethod
    def fit(cls, labels: NDArray[Any], scores: NDArray[Any], fake_share: float) -> Self:
        """Platt's method, whose soft targets keep a small, cleanly split set from certainty."""
        from sklearn.linear_model import LogisticRegression

        fakes, reals = int(labels.sum()), int((labels == 0).sum())
        target = np.where(labels == 1, (fakes + 1) / (fakes + 2), 1 / (reals + 2))
        centre, spread = float(scores.mean()), float(scores.std()) or 1.0
        curve = LogisticRegression(C=1e6, tol=1e-8).fit(
            np.tile((scores.astype(float) - centre) / spread, 2)[:, None],
            np.repeat([1, 0], len(labels)),
            sample_weight=np.concatenate([target, 1 - target]),
        )
        slope = max(float(curve.coef_[0, 0]), _MIN_SLOPE) / spread
        prior = logit(fake_share) - math.log(fakes / reals)
        return cls(slope, float(curve.intercept_[0]) - slope * centre + prior, fake_share)


def false_alarm_threshold(real_scores: NDArray[Any], rate: float) -> tuple[float, float]:
    """A score that new real photos exceed at most at this rate, and the rate to expect.

    A new photo is equally likely to fall in each of the n + 1 gaps between n sorted
    scores, whatever their distribution.
    """
    gaps = len(real_scores) + 1
    above = math.floor(rate * gaps + 1e-9)
    if above < 1:
        raise InputError(
            f"{len(real_scores):,} real faces are too few for a false-alarm rate of {rate:g}. "
            f"Give at least {math.ceil(1 / rate - 1e-9) - 1:,}, "
            f"and about {math.ceil(10 / rate):,} for a steady threshold."
        )
    return float(np.sort(real_scores)[-above]), above / gaps
