"""Xception (Chollet, 2017) with channel attention, on a choice of colour channels."""

from collections.abc import Sequence
from enum import StrEnum

import keras
from keras import KerasTensor, layers

from common.channels import HSC
from common.errors import InputError
from common.nn.color import to_channels
from common.nn.layers import FEATURES, classify, photo_input, squeeze_excite


class Flow(StrEnum):
    """Where the squeeze-excitation block goes (section 5.2)."""

    ENTRY = "entry"  # after the second convolution
    MIDDLE = "middle"  # after the second separable convolution of the first block
    EXIT = "exit"  # after the fourth separable convolution


def XceptionHSC(
    *,
    channels: str | Sequence[str] = HSC,
    se: str | None = Flow.ENTRY,
    size: int = 128,
) -> keras.Model:
    """Xception with squeeze-excitation, reading hue, saturation and blue chroma.

    From "AI-Generated Face Image Identification with Different Color Space Channel
    Combinations". Layers that ``keras.applications.Xception`` names have its names.

    Args:
        channels: Any three of R, G, B, H, S, V, Y, Cb and Cr.
        se: The flow that gets the attention block: "entry", "middle", "exit" or None.
        size: The side of the input in pixels. The paper uses 128 and 64.

    Returns:
        A model from RGB faces in 0..255 to the probability of a fake.

    Example:
        >>> XceptionHSC(channels="Y,Cb,Cr", se=None, size=64).output_shape
        (None, 1)
    """
    if se is not None and se not in tuple(Flow):
        raise InputError(f"Expected se to be {', '.join(Flow)} or None; got {se!r}.")

    def attend(x: KerasTensor, flow: Flow) -> KerasTensor:
        return squeeze_excite(x, f"{flow}_se") if se == flow else x

    photo = photo_input(size)
    x = to_channels(photo, channels, low=-1)

    x = _relu(_conv(x, "block1_conv1", 32, kernel=3, strides=2))
    x = _relu(_conv(x, "block1_conv2", 64, kernel=3, strides=1))
    x = attend(x, Flow.ENTRY)
    x = _halve(x, "block2", 128, 128, activate=False)
    x = _halve(x, "block3", 256, 256)
    x = _halve(x, "block4", 728, 728)

    for block in range(5, 13):
        shortcut = x
        for n in (1, 2, 3):
            x = _separable(_relu(x), f"block{block}_sepconv{n}", 728)
            if (block, n) == (5, 2):
                x = attend(x, Flow.MIDDLE)
        x = layers.Add(name=f"block{block}_add")([x, shortcut])

    x = _halve(x, "block13", 728, 1024)
    x = _relu(_separable(x, "block14_sepconv1", 1536))
    x = _relu(_separable(x, "block14_sepconv2", 2048))
    x = attend(x, Flow.EXIT)
    x = layers.GlobalAveragePooling2D(name=FEATURES)(x)
    return keras.Model(photo, classify(x), name="xception_hsc")


def _relu(x: KerasTensor) -> KerasTensor:
    return layers.Activation("relu")(x)


def _conv(x: KerasTensor, name: str, filters: int, *, kernel: int, strides: int) -> KerasTensor:
    x = layers.Conv2D(filters, kernel, strides, use_bias=False, name=name)(x)
    return layers.BatchNormalization(name=f"{name}_bn")(x)


def _separable(x: KerasTensor, name: str, filters: int) -> KerasTensor:
    x = layers.SeparableConv2D(filters, 3, padding="same", use_bias=False, name=name)(x)
    return layers.BatchNormalization(name=f"{name}_bn")(x)


def _halve(
    x: KerasTensor, name: str, first: int, second: int, *, activate: bool = True
) -> KerasTensor:
    """Two separable convolutions and a pool, beside a strided shortcut."""
    shortcut = _conv(x, f"{name}_shortcut", second, kernel=1, strides=2)
    x = _separable(_relu(x) if activate else x, f"{name}_sepconv1", first)
    x = _separable(_relu(x), f"{name}_sepconv2", second)
    x = layers.MaxPooling2D(3, strides=2, padding="same", name=f"{name}_pool")(x)
    return layers.Add(name=f"{name}_add")([x, shortcut])
