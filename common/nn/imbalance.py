"""What training does about rare fakes (section 4.4 of the TFID paper). Trees: ``trees.py``."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.nn.pipeline import in_batches
from common.recipe import Imbalance


def class_weights(labels: NDArray[Any], method: Imbalance) -> tuple[float, float]:
    """The weights of a real photo and of a fake: at 1 fake to 100, they are 1 and 100."""
    if method is not Imbalance.CLASS_WEIGHTS:
        return 1.0, 1.0
    return 1.0, float((labels == 0).sum() / (labels == 1).sum())


def fake_share(labels: NDArray[Any], method: Imbalance) -> float:
    """The share of fakes that the model is taught to expect."""
    evened = method in (Imbalance.CLASS_WEIGHTS, Imbalance.BALANCED_BATCHES)
    return 0.5 if evened else float(labels.mean())


def epoch_batches(
    labels: NDArray[Any], method: Imbalance, batch_size: int, random: np.random.Generator
) -> NDArray[Any]:
    """One epoch, as a matrix of positions with a batch in each row."""
    if method is not Imbalance.BALANCED_BATCHES:
        return in_batches(random.permutation(len(labels)), batch_size)
    rows = _resample(labels, int(random.integers(2**31)))
    classes = [random.permutation(rows[labels[rows] == label]) for label in (0, 1)]
    return in_batches(np.column_stack(classes).ravel(), batch_size)


def _resample(labels: NDArray[Any], seed: int) -> NDArray[Any]:
    """Over-sample the rare class and under-sample the other, to their geometric mean."""
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    counts = np.bincount(labels)
    rare, size = int(counts.argmin()), round(math.sqrt(counts.prod()))
    over = RandomOverSampler(sampling_strategy={rare: size}, random_state=seed)
    under = RandomUnderSampler(sampling_strategy={1 - rare: size}, random_state=seed)
    rows, _ = under.fit_resample(*over.fit_resample(np.arange(len(labels))[:, None], labels))
    return np.asarray(rows).ravel()
