"""A paper's claim, judged by whether our interval lies on one side of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from common.metrics import Estimate
from experiments.outcome import Draws, spread


class Finding(StrEnum):
    CONFIRMED = "confirmed"
    CONTRADICTED = "contradicted"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Claim:
    text: str
    finding: Finding
    evidence: str


def beats(text: str, own: Draws, rivals: Mapping[str, Draws]) -> Claim:
    """Confirmed by a lead over every rival, and contradicted by a loss to any one."""
    gaps = {name: spread(np.subtract(own, rival)) for name, rival in rivals.items()}
    losses = {name: gap for name, gap in gaps.items() if gap.high < 0}
    name, gap = min((losses or gaps).items(), key=lambda item: item[1].low)
    evidence = f"{gap.value:+.3f} ({gap.low:+.3f} to {gap.high:+.3f}) against {name}"
    return Claim(text, _side(gap, 0), evidence)


def exceeds(text: str, own: Draws, floor: float) -> Claim:
    return Claim(text, _side(spread(own), floor), str(spread(own)))


def _side(estimate: Estimate, mark: float) -> Finding:
    if estimate.includes(mark):
        return Finding.UNDECIDED
    return Finding.CONFIRMED if estimate.value > mark else Finding.CONTRADICTED
