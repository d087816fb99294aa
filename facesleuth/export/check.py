"""The comparison with Keras that every export must pass."""

from collections.abc import Callable
from typing import Any

import cv2
import keras
import numpy as np
from numpy.typing import NDArray

from common.errors import InputError

_PROBES = 5
_TOLERANCE = 2e-3  # relative to 1 + the value


def check_against(
    model: keras.Model, run: Callable[[NDArray[np.float32]], Any], slack: float = 1
) -> float:
    """Run both on pictures from smooth to grainy, and return the largest difference.

    Args:
        model: A Keras model with one output.
        run: The export: from a batch of one picture to that output.
        slack: Multiplies the tolerance, for weights that are stored rounded.
    """
    probes = _probes(model)
    expected = np.asarray(model(probes, training=False), np.float32)
    got = np.concatenate([run(probe[None]) for probe in probes])
    errors = np.abs(got - expected).max(axis=1)
    # Rounding can send one picture the other way at a tree's split.
    allowed = int(has_trees(model))
    if (~(errors <= slack * _TOLERANCE * (1 + np.abs(expected).max(axis=1)))).sum() > allowed:
        raise InputError(
            f"The export differs from Keras by {errors.max():.3g}, so it was not kept."
        )
    return float(errors.max())


def has_trees(model: keras.Model) -> bool:
    return any(layer.name == "tree_splits" for layer in model.layers)


def needs_float32(scorer: keras.Model) -> bool:
    """Whether rounding the kernels to bfloat16, as a fast runtime would, moves the score."""
    if has_trees(scorer):
        return True
    exact = scorer.get_weights()
    rounded = [w.astype("bfloat16").astype(w.dtype) if w.ndim > 1 else w for w in exact]
    if all(map(np.array_equal, exact[:-2], rounded[:-2])):
        return False  # it was trained in bfloat16, up to its last layer
    scores = []
    for weights in (rounded, exact):
        scorer.set_weights(weights)
        scores.append(np.asarray(scorer(_probes(scorer), training=False)))
    return not np.allclose(scores[0], scores[1], rtol=0.01, atol=0.1)


def _probes(model: keras.Model) -> NDArray[np.float32]:
    size, random = model.input.shape[1], np.random.default_rng(0)
    coarse = [random.integers(0, 256, (3**n + 1, 3**n + 1, 3), np.uint8) for n in range(_PROBES)]
    return np.stack([cv2.resize(picture, (size, size)) for picture in coarse]).astype(np.float32)
