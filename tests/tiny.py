"""A model that keeps the contract of the real ones and trains in seconds."""

from common.faces import Crop
from common.recipe import Recipe

RECIPE = Recipe("tiny", "tests.tiny:Tiny", Crop(64), epochs=6, batch_size=8, learning_rate=1e-2)


def Tiny(*, flatten=False):
    import keras
    from keras import layers

    from common.nn.color import to_channels
    from common.nn.layers import FEATURES, classify, photo_input

    photo = photo_input(64)
    x = to_channels(photo, "H,S,Cb", low=-1)
    x = layers.Conv2D(8, 3, activation="relu")(x)
    x = layers.MaxPooling2D(2, name="pool")(x)
    x = layers.Dropout(0.1)(x)
    x = layers.Conv2D(16, 3, strides=4)(x)
    x = layers.ReLU()(layers.BatchNormalization()(x))
    x = (layers.Flatten if flatten else layers.GlobalAveragePooling2D)(name=FEATURES)(x)
    return keras.Model(photo, classify(x, units=2 if flatten else 1), name="tiny")
