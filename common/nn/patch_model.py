"""A model's early layers as a small model of their own, whose weights can be handed back."""

from typing import Any

import keras
import numpy as np
from keras import layers

from common.nn.fast.twin import Weights, assign, fusable_pools
from common.nn.layers import LOGITS, photo_input


class PatchModel:
    """The layers up to ``last``, without dropout, under a head that is thrown away.

    A pooled convolution with a bias gets a batch norm in its place. Without one, large
    steps kill its ReLUs.
    """

    def __init__(self, whole: keras.Model, last: str, side: int) -> None:
        self._early = keras.Model(whole.input, whole.get_layer(last).output)
        pools = fusable_pools(self._early)
        self._norms = {name: layers.BatchNormalization() for name in pools}
        norm_after = {pools[name]: norm for name, norm in self._norms.items()}

        def clone(layer: keras.Operation) -> keras.Operation:
            if isinstance(layer, keras.Model):
                return layer  # the colour conversion, which has no weights
            bare = {"use_bias": False, "activation": None} if layer.name in pools else {}
            return layer.from_config(layer.get_config() | bare)

        def call(layer: keras.Operation, x: Any, **_: Any) -> Any:
            if isinstance(layer, layers.Dropout):
                return x
            norm = norm_after.get(layer.name)
            return layers.ReLU()(norm(layer(x))) if norm else layer(x)

        copy = keras.models.clone_model(self._early, photo_input(side), clone, call)
        head = layers.Dense(1, kernel_initializer="zeros", name=LOGITS)
        self.model = keras.Model(copy.input, head(layers.GlobalAveragePooling2D()(copy.output)))

    def hand_back(self, weights: Weights) -> None:
        """Give the whole model's early layers the function that these weights compute."""
        assign(self.model, weights)
        for layer in self._early.layers:
            if layer.weights:
                own = self.model.get_layer(layer.name).get_weights()
                if norm := self._norms.get(layer.name):
                    gamma, beta, mean, variance = norm.get_weights()
                    gain = gamma / np.sqrt(variance + norm.epsilon)
                    own = [own[0] * gain, beta - mean * gain]
                layer.set_weights(own)
