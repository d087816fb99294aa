"""A model's twin: the same function of the same weights, built for speed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

from common.nn.fast.layers import ByteDropout, FusedBatchNorm, MatmulSeparableConv, PooledConv
from common.nn.layers import LOGITS, photo_input

Weights = Sequence[NDArray[Any]]

# oneDNN's batch norm is six times slower unless the channels are a multiple of this.
_LANES = 16
# Spare channels of zeros change nothing in a model that is made of these alone.
_TOLERATE_SPARE_CHANNELS = (
    layers.Activation, layers.Add, layers.BatchNormalization, layers.Conv2D, layers.Dense,
    layers.Dropout, layers.GlobalAveragePooling2D, layers.InputLayer, layers.MaxPooling2D,
    layers.Multiply, layers.Rescaling, layers.SeparableConv2D, keras.Model,
)  # fmt: skip


def make_twin(
    model: keras.Model,
    policy: str,
    *,
    gpu: bool = False,
    dropout: bool = True,
    momentum: float = 1.0,
    side: int | None = None,
) -> keras.Model:
    """A fast copy of a float32 model.

    Args:
        model: The stock model.
        policy: The dtype policy of the copy. Colour conversion and logits stay float32.
        gpu: Keep the stock convolutions, which cuDNN runs better than ours.
        dropout: False leaves the dropout layers out.
        momentum: That of every batch norm.
        side: That of its input, if not the model's.
    """
    pools = {} if gpu else fusable_pools(model)
    widths = {} if gpu else _wider(model)

    def clone(layer: keras.Operation) -> keras.Operation:
        if not isinstance(layer, keras.Layer) or isinstance(layer, keras.Model | layers.Rescaling):
            return layer  # the colour conversion, which has no weights
        kind, config = type(layer), layer.get_config()
        config["dtype"] = "float32" if layer.name.endswith(LOGITS) else policy
        if layer.name in pools.values() or (kind is layers.Dropout and not dropout):
            return layers.Identity(name=layer.name, dtype=policy)
        for key in config.keys() & {"filters", "units"}:
            config[key] = widths.get(config[key], config[key])
        for key in [key for key in config if key.endswith("_initializer")]:
            config[key] = "zeros"  # drawing weights only to replace them takes seconds
        if kind is layers.BatchNormalization:
            config["momentum"] = momentum
        return (PooledConv if layer.name in pools else _stand_in(layer, gpu)).from_config(config)

    twin = keras.models.clone_model(model, photo_input(side) if side else None, clone)
    assign(twin, model.get_weights())
    return twin


def assign(model: keras.Model, weights: Weights) -> None:
    """Set a model's weights from its twin's, or the twin's from the model's.

    A twin's spare channels start at zero, where their gradients are zero too.
    """
    for variable, value in zip(model.weights, weights, strict=True):
        if variable.shape != value.shape:
            value = value[tuple(map(slice, variable.shape))]
            value = np.pad(value, [(0, gap) for gap in np.subtract(variable.shape, value.shape)])
        variable.assign(value)


def weights_as_used(twin: keras.Model) -> Weights:
    """A twin's weights, rounded as its layers round them when they compute.

    Training adapts to that rounding, so in float32 the unrounded weights give another,
    untested function: for TFID, one that moved 4% of verdicts.
    """
    dtypes = {
        id(weight): layer.compute_dtype
        for layer in twin.layers
        if not isinstance(layer, layers.BatchNormalization)
        for weight in layer.weights
    }
    rounded = (keras.ops.cast(w, dtypes.get(id(w), "float32")) for w in twin.weights)
    return [keras.ops.cast(weight, "float32").numpy() for weight in rounded]


def _stand_in(layer: keras.Layer, gpu: bool) -> type[keras.Layer]:
    kind = type(layer)
    if kind is layers.BatchNormalization and len(layer.input.shape) == 4:
        return FusedBatchNorm if _has(layer, axis=-1, scale=True, center=True) else kind
    if gpu:
        return kind
    if kind is layers.Dropout and layer.noise_shape is None:
        return ByteDropout
    if kind is layers.SeparableConv2D and _has(
        layer, strides=(1, 1), dilation_rate=(1, 1), padding="same", use_bias=False,
        activation=keras.activations.linear,
    ):  # fmt: skip
        return MatmulSeparableConv
    return kind


def _has(layer: keras.Layer, **settings: object) -> bool:
    return all(getattr(layer, name) == value for name, value in settings.items())


def fusable_pools(model: keras.Model) -> dict[str, str]:
    """The names of the convolutions that feed nothing but a pool, with that pool's."""
    readers = Counter(id(x) for op in model.operations for x in keras.tree.flatten(op.input))
    convolutions = {
        id(layer.output): layer.name
        for layer in model.layers
        if type(layer) is layers.Conv2D
        and _has(layer, strides=(1, 1), dilation_rate=(1, 1), padding="valid", groups=1)
        and _has(layer, use_bias=True, activation=keras.activations.relu)
        and readers[id(layer.output)] == 1
    }
    return {
        convolutions[id(layer.input)]: layer.name
        for layer in model.layers
        if type(layer) is layers.MaxPooling2D
        and _has(layer, pool_size=(2, 2), strides=(2, 2), padding="valid")
        and id(layer.input) in convolutions
    }


def _wider(model: keras.Model) -> dict[int, int]:
    """Each awkward width, such as Xception's 728, with the next one that is fast."""
    if not all(isinstance(layer, _TOLERATE_SPARE_CHANNELS) for layer in model.layers):
        return {}
    widths = {layer.filters for layer in model.layers if type(layer) is layers.SeparableConv2D}
    return {width: width + -width % _LANES for width in widths - {model.output.shape[-1]}}
