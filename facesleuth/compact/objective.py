"""What the compact detector is trained towards, on any Keras backend."""

from typing import Any

import keras
from keras import ops

from common.nn.layers import LOGITS, MASK, TAMPERED

_WEIGHTS = (1.0, 0.3, 3.0)  # of the label, the kind and the mask


def all_logits(model: keras.Model) -> keras.Model:
    """The same weights, with one output that is laid out like a target of ``Examples``."""
    heads = [model.get_layer(name).output for name in (LOGITS, f"{TAMPERED}_{LOGITS}")]
    cells = keras.layers.Flatten()(model.get_layer(f"{MASK}_{LOGITS}").output)
    joined = keras.layers.Concatenate(dtype="float32", name=f"all_{LOGITS}")([*heads, cells])
    return keras.Model(model.input, joined, name=model.name)


def losses(targets: Any, logits: Any) -> Any:
    """Each example's loss. Targets below zero are unknown, and cost nothing."""
    known = ops.cast(targets >= 0, "float32")
    each = known * ops.binary_crossentropy(targets * known, logits, from_logits=True)
    label, kind, mask = _WEIGHTS
    return label * each[:, 0] + kind * each[:, 1] + mask * ops.mean(each[:, 2:], axis=1)
