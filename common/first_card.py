"""The card of a model that has just been trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.calibration import Calibration, false_alarm_threshold
from common.card import Card, read_from_zip
from common.duplicates import extended
from common.recipe import Recipe
from common.splits import Splits


def first_card(
    recipe: Recipe,
    splits: Splits,
    val_scores: NDArray[Any],
    fake_share: float,
    about: dict[str, Any],
    terms: str,
) -> Card:
    """Calibrated on validation faces. It inherits the photos and terms of the recipe's ``init``."""
    labels = np.array([sample.record.label for sample in splits.val], int)
    calibration = Calibration.fit(labels, val_scores, fake_share)
    threshold, reals = calibration.threshold(recipe.miss_cost), val_scores[labels == 0]
    if recipe.false_alarms:
        sources = [sample.record.source for sample in splits.val if not sample.record.label]
        threshold = _strictest(reals, sources, recipe.false_alarms, threshold)
    earlier = (recipe.init and read_from_zip(Path(recipe.init))) or Card(recipe.crop)
    terms = terms or "The terms of the training photos apply."
    return Card(
        recipe.crop,
        calibration,
        threshold,
        # Half a photo is added to each side, so that none flagged does not read as never.
        false_alarm_rate=(int((reals > threshold).sum()) + 0.5) / (len(reals) + 1),
        calibrated_on=f"{len(reals):,} real validation photos of the training data",
        training=about,
        terms=earlier.terms if terms in earlier.terms else f"{earlier.terms} {terms}".strip(),
        trained_on=extended(earlier.trained_on, (s.fingerprint for s in splits.train)),
        tuned_on=extended(earlier.tuned_on, (s.fingerprint for s in splits.val)),
    )


def _strictest(reals: NDArray[Any], sources: Sequence[str], rate: float, floor: float) -> float:
    """The lowest threshold that keeps the rate overall, and on each source large enough to tell."""
    parts = [reals, *(reals[np.equal(sources, source)] for source in set(sources))]
    enough = [part for part in parts if (len(part) + 1) * rate >= 1]
    return max([floor, *(false_alarm_threshold(part, rate)[0] for part in enough)])
