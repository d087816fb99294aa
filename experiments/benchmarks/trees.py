"""The XGBoost stage, on made-up features as wide as TFID's."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xgboost
from sklearn.metrics import roc_auc_score

WIDTH = 9216
_TEST_ROWS = 4000


def _features(labels: Any, seed: int) -> Iterator[Any]:
    """Rectified mixtures of 32 hidden causes, of which one leans towards the label."""
    mixing = np.random.default_rng(0).standard_normal((32, WIDTH), np.float32)
    random = np.random.default_rng(seed)
    for part in np.array_split(labels, -(-len(labels) // 1000)):
        causes = random.standard_normal((len(part), 32), np.float32)
        causes[:, 0] += 2 * part
        yield (causes @ mixing).clip(0)


def fit(rows: int, scratch: str | None) -> tuple[float, float]:
    """The seconds and the test AUC: ours or, with no scratch folder, ``XGBClassifier``'s."""
    from common.nn.trees import DEPTH, RATE, TREES, fit_trees

    labels, test_labels = np.arange(rows) % 2, np.arange(_TEST_ROWS) % 2
    start = time.perf_counter()
    if scratch:
        booster = fit_trees(_features(labels, 1), labels, Path(scratch))
    else:
        plain = xgboost.XGBClassifier(n_estimators=TREES, max_depth=DEPTH, learning_rate=RATE)
        booster = plain.fit(np.concatenate([*_features(labels, 1)]), labels).get_booster()
    seconds = time.perf_counter() - start
    scores = np.concatenate([booster.inplace_predict(part) for part in _features(test_labels, 2)])
    return seconds, float(roc_auc_score(test_labels, scores))


def first_trees(rows: int, scratch: str) -> None:
    """Enough to reach the peak of memory, which more trees do not raise."""
    from common.nn.trees import fit_trees

    labels = np.arange(rows) % 2
    fit_trees(_features(labels, 1), labels, Path(scratch), trees=5)
