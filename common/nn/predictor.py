"""Running a model's twin over cached inputs, with batch-norm statistics that are right."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from common.nn.fast.twin import Weights, assign, make_twin, weights_as_used
from common.nn.pipeline import Inputs, Lesson, in_batches

_BATCH = 32
_STATISTICS_BATCHES = 12


class Predictor:
    def __init__(self, model: keras.Model, policy: str, *, gpu: bool) -> None:
        self._twin = make_twin(model, policy, gpu=gpu, dropout=False, momentum=0.0)
        self._call = tf.function(self._forward, autograph=False)

    @property
    def weights(self) -> Weights:
        return weights_as_used(self._twin)

    def load(self, weights: Weights) -> None:
        assign(self._twin, weights)

    def adopt(self, weights: Weights, training: Lesson) -> None:
        """Take weights from training, and measure the batch norms' statistics for them.

        Running averages lag behind the weights, and are taken with dropout on, so that
        a model could sit at chance on validation while it learns.
        """
        self.load(weights)
        norms = [
            layer
            for layer in self._twin.layers
            if isinstance(layer, keras.layers.BatchNormalization) and layer.trainable
        ]
        if not norms:
            return
        order = np.random.default_rng(0).permutation(len(training))[: _STATISTICS_BATCHES * _BATCH]
        seen = []
        for batch, _ in training.batches(in_batches(order, _BATCH)):
            self._call(batch, True)
            seen.append([(n.moving_mean.numpy(), n.moving_variance.numpy()) for n in norms])
        for norm, moments in zip(norms, zip(*seen, strict=True), strict=True):
            means, variances = np.swapaxes(moments, 0, 1)
            norm.moving_mean.assign(means.mean(axis=0))
            norm.moving_variance.assign(variances.mean(axis=0) + means.var(axis=0))

    def outputs(self, inputs: Inputs) -> Iterator[NDArray[np.float32]]:
        """The model's output for each batch of the inputs, in order."""
        rows = in_batches(np.arange(len(inputs)), _BATCH)
        for step, (batch, _) in enumerate(inputs.batches(rows)):
            yield self._call(batch, False).numpy()[: len(inputs) - step * _BATCH]

    def scores(self, inputs: Inputs) -> NDArray[Any]:
        return np.concatenate(
            [np.empty(0), *(batch[:, 0].copy() for batch in self.outputs(inputs))]
        )

    def _forward(self, batch: tf.Tensor, training: bool) -> tf.Tensor:
        return tf.cast(self._twin(tf.cast(batch, tf.float32), training=training), tf.float32)
