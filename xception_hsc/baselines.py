"""The networks that the colour paper compares in its Tables 1, 5 and 6, all from random weights.

Of Mo et al. (2018) and Dang et al. (2018) only the abstracts could be checked, so those two are
in their style and no more. docs/papers.md lists the guesses.
"""

import keras
from keras import KerasTensor, layers

from common.channels import RGB
from common.nn.color import to_channels
from common.nn.layers import FEATURES, classify, photo_input

SIZE = 128


def ResNet152() -> keras.Model:
    """ResNet-152 (He et al., 2016), from ``keras.applications``."""
    photo, x = _scaled_photo()
    x = keras.applications.ResNet152(include_top=False, weights=None, input_tensor=x).output
    features = layers.GlobalAveragePooling2D(name=FEATURES)(x)
    return keras.Model(photo, classify(features), name="resnet152")


def VGG19() -> keras.Model:
    """VGG-19 (Simonyan and Zisserman, 2015), from ``keras.applications``."""
    photo, x = _scaled_photo()
    x = keras.applications.VGG19(include_top=False, weights=None, input_tensor=x).output
    return keras.Model(photo, classify(_dense_pair(x, 4096, 4096)), name="vgg19")


def AlexNet() -> keras.Model:
    """AlexNet in one tower, without response normalisation (Krizhevsky, 2014)."""
    photo, x = _scaled_photo()
    table = ((64, 11, 4), (192, 5, 1), (384, 3, 1), (256, 3, 1), (256, 3, 1))
    for n, (filters, kernel, strides) in enumerate(table, start=1):
        x = layers.Conv2D(filters, kernel, strides, "same", activation="relu", name=f"conv_{n}")(x)
        if n in (1, 2, 5):
            x = layers.MaxPooling2D(3, strides=2, name=f"pool_{n}")(x)
    return keras.Model(photo, classify(_dense_pair(x, 4096, 4096)), name="alexnet")


def MoStyle() -> keras.Model:
    """A fixed high-pass filter, three groups of convolution and pooling, and two dense layers."""
    photo, x = _scaled_photo()
    x = high_pass(x)
    for n, filters in enumerate((32, 64, 128), start=1):
        x = layers.Conv2D(filters, 3, padding="same", activation="leaky_relu", name=f"conv_{n}")(x)
        x = layers.MaxPooling2D(2, name=f"pool_{n}")(x)
    return keras.Model(photo, classify(_dense_pair(x, 1024, 512, "leaky_relu")), name="mo_style")


def CGFaceStyle() -> keras.Model:
    """Five small convolutions, three poolings and two dense layers."""
    photo, x = _scaled_photo()
    for n, filters in enumerate((16, 32, 32, 64, 64), start=1):
        x = layers.Conv2D(filters, 3, activation="relu", name=f"conv_{n}")(x)
        if n % 2:
            x = layers.MaxPooling2D(2, name=f"pool_{n}")(x)
    x = layers.Dropout(0.5)(layers.Flatten()(layers.BatchNormalization()(x)))
    features = layers.Dense(256, activation="relu", name=FEATURES)(x)
    return keras.Model(photo, classify(features), name="cgface_style")


def high_pass(x: KerasTensor) -> KerasTensor:
    """Each value less its four neighbours' mean, with a gain that suits a face's grain."""
    planes = keras.Input((None, None, 3))
    rows, columns = planes[:, 1:-1], planes[:, :, 1:-1]
    around = rows[:, :, :-2] + rows[:, :, 2:] + columns[:, :-2] + columns[:, 2:]
    return keras.Model(planes, rows[:, :, 1:-1] * 16.0 - around * 4.0, name="high_pass")(x)


def _scaled_photo() -> tuple[KerasTensor, KerasTensor]:
    photo = photo_input(SIZE)
    return photo, to_channels(photo, RGB, low=-1)


def _dense_pair(x: KerasTensor, first: int, second: int, activation: str = "relu") -> KerasTensor:
    x = layers.Dropout(0.5)(layers.Dense(first, activation)(layers.Flatten()(x)))
    return layers.Dense(second, activation, name=FEATURES)(x)
