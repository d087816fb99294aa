import numpy as np
import pytest
from sklearn.metrics import log_loss

from facesleuth.compact.examples import UNKNOWN
from facesleuth.compact.objective import losses


def test_known_targets_cost_their_log_loss_and_unknown_ones_nothing():
    logits = np.random.default_rng(0).normal(size=(2, 6)).astype("float32")
    targets = np.array([[1, 0, 1, 0, 0, 1], [1] + [UNKNOWN] * 5], "float32")
    p = 1 / (1 + np.exp(-logits))
    whole = -np.log(p[0, 0]) - 0.3 * np.log(1 - p[0, 1]) + 3 * log_loss(targets[0, 2:], p[0, 2:])
    assert losses(targets, logits).numpy() == pytest.approx([whole, -np.log(p[1, 0])], rel=1e-4)
