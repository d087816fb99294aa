"""TFID: Table 1 of the paper."""

from collections.abc import Sequence

import keras
from keras import layers

from common.channels import RGB
from common.nn.color import to_channels
from common.nn.layers import FEATURES, classify, photo_input

SIZE = 256

# Each row is a convolution, a 2 x 2 max-pool and a dropout of 0.2.
# fmt: off
BLOCKS = (
    # kernel, filters     after the convolution, after the pool
    (11,  32),          # 246, 123
    ( 7,  64),          # 117,  58
    ( 5, 128),          #  54,  27
    ( 3, 256),          #  25,  12
    ( 3, 512),          #  10,   5
)
# fmt: on


def TFID(*, channels: str | Sequence[str] = RGB) -> keras.Model:
    """The tampered face identification network, with 6,534,466 weights.

    From "Tampered and Computer-Generated Face Images Identification Based on Deep
    Learning".

    Args:
        channels: Any three of R, G, B, H, S, V, Y, Cb and Cr. The paper uses RGB, and
            leaves the others as future work.

    Returns:
        A model from 256 px RGB faces in 0..255 to the probabilities (real, fake).

    Example:
        >>> TFID().count_params()
        6534466
    """
    photo = photo_input(SIZE)
    x = to_channels(photo, channels, low=0)
    for n, (kernel, filters) in enumerate(BLOCKS, start=1):
        x = layers.Conv2D(filters, kernel, activation="relu", name=f"convolution_{n}")(x)
        x = layers.MaxPooling2D(2, name=f"maxpool_{n}")(x)
        x = layers.Dropout(0.2, name=f"dropout_{n}")(x)
    x = layers.Conv2D(1024, 3, activation="relu", name="convolution_6")(x)
    x = layers.BatchNormalization(name="batch_norm")(x)
    x = layers.Dropout(0.5, name="dropout_6")(x)
    x = layers.Flatten(name=FEATURES)(x)
    return keras.Model(photo, classify(x, units=2), name="tfid")
