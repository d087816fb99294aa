"""A small network in Xception's place, with which a CPU can try all 84 triples of channels."""

import keras
from keras import layers

from common.nn.color import to_channels
from common.nn.layers import FEATURES, classify, photo_input
from xception_hsc.baselines import SIZE, high_pass


def StandIn(*, channels: str) -> keras.Model:
    """It reads only the channels' fine grain, which lets it learn in a minute or two."""
    photo = photo_input(SIZE)
    x = high_pass(to_channels(photo, channels, low=-1))
    for filters, strides in ((16, 2), (32, 1), (32, 2), (64, 2)):
        x = layers.Conv2D(filters, 3, strides, use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization()(x))
    features = layers.GlobalAveragePooling2D(name=FEATURES)(x)
    return keras.Model(photo, classify(features), name="stand_in")
