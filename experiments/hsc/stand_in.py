"""A small network in Xception's place, with which a CPU can try all 84 triples of channels."""

import keras
from keras import layers, ops

from common.nn.color import to_channels
from common.nn.layers import FEATURES, classify, photo_input
from xception_hsc.baselines import SIZE, high_pass


def StandIn(*, channels: str) -> keras.Model:
    """It reads only the fine grain in the middle of a face, and so learns within a minute."""
    photo = photo_input(SIZE)
    x = high_pass(to_channels(layers.Cropping2D(SIZE // 4)(photo), channels, low=-1))
    # Chroma has an eighth of luma's grain, and hue leaps at red. A root evens those out.
    x = x * ops.rsqrt(ops.abs(x) + 1e-2)
    for filters, strides in ((16, 2), (32, 1), (32, 2), (64, 2)):
        x = layers.Conv2D(filters, 3, strides, use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization()(x))
    features = layers.GlobalAveragePooling2D(name=FEATURES)(x)
    return keras.Model(photo, classify(features), name="stand_in")
