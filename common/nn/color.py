"""RGB to any three of nine colour channels, as ops inside the model.

These are equations 1 to 6 of the colour paper, with the misprints that docs/papers.md
lists put right. They use max, min and where, because TensorFlow's own ``rgb_to_hsv``
exports to an ONNX file that does not load.
"""

from collections.abc import Sequence

import keras
from keras import KerasTensor, ops

from common.channels import RGB, Channel, parse_channels

# BT.601 in studio range: the weights of R, G and B, then the offset.
_LINEAR = {
    Channel.Y: (0.257, 0.504, 0.098, 16.0),
    Channel.CB: (-0.148, -0.291, 0.439, 128.0),
    Channel.CR: (0.439, -0.368, -0.071, 128.0),
}
_TINY = 1e-6  # a floor for divisors, which are zero only where the numerator is


def channel(name: Channel, r: KerasTensor, g: KerasTensor, b: KerasTensor) -> KerasTensor:
    """One channel, from planes in 0..255. H runs to 360 and the others to 255."""
    if name in RGB:
        return (r, g, b)[RGB.index(name)]
    if name in _LINEAR:
        red, green, blue, offset = _LINEAR[name]
        return r * red + g * green + b * blue + offset
    value = ops.maximum(ops.maximum(r, g), b)
    if name is Channel.V:
        return value
    chroma = value - ops.minimum(ops.minimum(r, g), b)
    if name is Channel.S:
        return chroma * 255.0 / ops.maximum(value, _TINY)
    degrees = 60.0 / ops.maximum(chroma, _TINY)
    hue = ops.where(
        r >= value,
        (g - b) * degrees,
        ops.where(g >= value, (b - r) * degrees + 120.0, (r - g) * degrees + 240.0),
    )
    return ops.where(hue < 0.0, hue + 360.0, hue)


def to_channels(photo: KerasTensor, channels: str | Sequence[str], low: float) -> KerasTensor:
    """The chosen channels of an RGB tensor in 0..255, each scaled to ``[low, 1]``."""
    names = parse_channels(channels)
    if names != RGB:
        rgb = keras.Input((None, None, 3))
        r, g, b = ops.split(rgb, 3, axis=-1)
        planes = [channel(name, r, g, b) for name in names]
        planes = [
            plane * (255.0 / 360.0) if name is Channel.H else plane
            for name, plane in zip(names, planes, strict=True)
        ]
        photo = keras.Model(rgb, ops.concatenate(planes, axis=-1), name="color")(photo)
    scale = keras.layers.Rescaling((1 - low) / 255, low, dtype="float32", name="scale")
    return scale(photo)
