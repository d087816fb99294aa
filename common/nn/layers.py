"""Blocks that several models share, and the layer names that every model keeps.

A model takes RGB in 0..255 and ends in ``FEATURES`` -> ``LOGITS`` -> ``PROBABILITIES``.
The last column of its first output is the probability of a fake.
"""

import keras
from keras import KerasTensor, layers

from common.errors import InputError

FEATURES = "features"
LOGITS = "logits"
PROBABILITIES = "probabilities"
SCORE = "score"
TAMPERED = "tampered"  # an optional output: the chance that a fake is tampered, not generated
MASK = "mask"  # another: the chance that each cell of the crop was replaced

_SQUEEZE = 16  # how much narrower than its input an attention block's hidden layer is


def photo_input(size: int) -> KerasTensor:
    return keras.Input((size, size, 3), dtype="float32", name="photo")


def squeeze_excite(x: KerasTensor, name: str, *, start_open: bool = False) -> KerasTensor:
    """Channel attention (Hu et al., 2018).

    Args:
        x: The feature maps to gate.
        name: The prefix of the layers' names.
        start_open: Start each gate near 1, so that pre-trained weights keep working.
    """
    width = x.shape[-1]
    opening = {"kernel_initializer": "zeros", "bias_initializer": keras.initializers.Constant(6)}
    gate = layers.GlobalAveragePooling2D(keepdims=True, name=f"{name}_squeeze")(x)
    gate = layers.Dense(max(1, width // _SQUEEZE), activation="relu", name=f"{name}_reduce")(gate)
    gate = layers.Dense(
        width, activation="sigmoid", name=f"{name}_gate", **(opening if start_open else {})
    )(gate)
    return layers.Multiply(name=f"{name}_scale")([x, gate])


def classify(features: KerasTensor, units: int = 1) -> KerasTensor:
    """The dense layer that ends a model: a sigmoid, or a softmax over (real, fake)."""
    return activate(layers.Dense(units, dtype="float32", name=LOGITS)(features))


def activate(logits: KerasTensor) -> KerasTensor:
    function = "sigmoid" if logits.shape[-1] == 1 else "softmax"
    return layers.Activation(function, dtype="float32", name=PROBABILITIES)(logits)


def fake_logit(model: keras.Model) -> KerasTensor:
    """A model's log-odds of a fake, with shape (batch, 1)."""
    if not any(layer.name == LOGITS for layer in model.layers):
        raise InputError(
            f"Expected a facesleuth model, with a layer named '{LOGITS}'; '{model.name}' has none."
        )
    logits = model.get_layer(LOGITS).output
    return logits if logits.shape[-1] == 1 else logits[:, 1:] - logits[:, :1]


def score_model(model: keras.Model) -> keras.Model:
    """The same weights, ending at the logit: probabilities tie at 1.0, logits do not."""
    return keras.Model(model.input, fake_logit(model), name=model.name)
