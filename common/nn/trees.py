"""XGBoost on a network's features, compiled into stock Keras layers."""

import json
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any

import keras
import numpy as np
import xgboost
from keras import KerasTensor, layers, ops
from numpy.typing import NDArray

from common.calibration import logit
from common.nn.layers import FEATURES, LOGITS, activate

TREES, DEPTH, RATE = 100, 3, 0.1  # section 4.4 of the TFID paper
_BINS = 32  # XGBoost's 256 give trees this shallow no better AUC
_CHUNK = 2048  # rows in memory at a time, as floats
# Many rows tie exactly at a split, as behind a dead ReLU. Moving the split just below
# the tie keeps another runtime's rounding from sending them the other way.
_NUDGE = 2e-5


def fit_trees(
    features: Iterable[NDArray[np.float32]],
    labels: NDArray[Any],
    scratch: Path,
    seed: int = 0,
    trees: int = TREES,
) -> xgboost.Booster:
    """Fit the paper's trees, holding a byte for each feature; the floats go to ``scratch``."""
    with tempfile.TemporaryFile(dir=scratch) as file:
        for batch in features:
            file.write(batch.tobytes())
        rows = _Rows(file, labels, file.tell() // (4 * len(labels)))
        matrix = xgboost.QuantileDMatrix(rows, max_bin=_BINS)
    settings = {
        "objective": "binary:logistic",
        "max_depth": DEPTH,
        "learning_rate": RATE,
        "max_bin": _BINS,
        "base_score": float(labels.mean()),
        "seed": seed,
    }
    return xgboost.train(settings, matrix, trees)


def with_trees(model: keras.Model, booster: xgboost.Booster) -> keras.Model:
    """The model with the trees in place of its last dense layer."""
    logits = compile_trees(model.get_layer(FEATURES).output, booster)
    return keras.Model(model.input, activate(logits), name=f"{model.name}_xgb")


def compile_trees(features: KerasTensor, booster: xgboost.Booster) -> KerasTensor:
    """The trees' logit: test every split, find the leaves whose paths hold, add their values."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    columns, cuts = [0], [0.0]  # a spare split, so that trees with none still make layers
    paths: list[dict[int, int]] = []  # for each leaf, +1 or -1 for each split on the way
    values = []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        pending: list[tuple[int, dict[int, int]]] = [(0, {})]
        while pending:
            node, path = pending.pop()
            number = tree["split_conditions"][node]
            if tree["left_children"][node] < 0:
                paths.append(path)
                values.append(number)
            else:
                pending.append((tree["left_children"][node], {**path, len(cuts): 1}))
                pending.append((tree["right_children"][node], {**path, len(cuts): -1}))
                columns.append(tree["split_indices"][node])
                cuts.append(number - _NUDGE * (1 + abs(number)))

    signs = np.zeros((len(cuts), len(paths)))
    for leaf, path in enumerate(paths):
        signs[list(path), leaf] = list(path.values())
    base = logit(float(learner["learner_model_param"]["base_score"].strip("[]")))

    chosen = ops.take(features, columns, axis=1)
    beyond = layers.Rescaling(1.0, [-cut for cut in cuts], name="tree_splits")(chosen)
    goes_left = ops.cast(beyond < 0.0, "float32")
    # This sum reaches 1 only where every left turn holds and no right turn goes left.
    reached = _fixed(goes_left, signs, 1 - (signs > 0).sum(axis=0), "tree_leaves", "relu")
    return _fixed(reached, np.array(values)[:, None], np.array([base]), LOGITS)


def _fixed(
    x: KerasTensor,
    kernel: NDArray[Any],
    bias: NDArray[Any],
    name: str,
    activation: str | None = None,
) -> KerasTensor:
    layer = layers.Dense(len(bias), activation, trainable=False, dtype="float32", name=name)
    y = layer(x)
    layer.set_weights([kernel, bias])
    return y


class _Rows(xgboost.DataIter):
    """Chunks of a file of float32 rows."""

    def __init__(self, file: IO[bytes], labels: NDArray[Any], width: int) -> None:
        super().__init__()
        self._file, self._labels, self._width = file, labels, width
        self.reset()

    def reset(self) -> None:
        self._file.seek(0)

    def next(self, input_data: Callable[..., None]) -> bool:
        start = self._file.tell() // (4 * self._width)
        data = np.frombuffer(self._file.read(4 * self._width * _CHUNK), np.float32)
        if data.size:
            input_data(
                data=data.reshape(-1, self._width), label=self._labels[start : start + _CHUNK]
            )
        return bool(data.size)
