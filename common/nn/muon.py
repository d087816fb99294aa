"""Muon (Jordan et al., 2024): steps of one size in every direction, for convolution kernels."""

from typing import Any

import keras
import tensorflow as tf
from numpy.typing import NDArray

_MOMENTUM = 0.95
_GAIN = 15  # a kernel's learning rate, as a multiple of Adam's
_QUINTIC, _ROUNDS = (3.4445, -4.775, 2.0315), 5


class Muon(keras.optimizers.Adam):
    """Adam for all other weights. Keras's own Muon leaves convolutions to Adam too.

    Args:
        learning_rate: Adam's.
        whitener: The first kernel steps in the space to which this matrix takes its input.
    """

    def __init__(self, learning_rate: Any, whitener: NDArray[Any]) -> None:
        super().__init__(learning_rate)
        self._whitener = tf.constant(whitener, tf.float32)

    def update_step(self, gradient: tf.Tensor, variable: Any, learning_rate: tf.Tensor) -> None:
        if len(variable.shape) != 4 or variable.shape[-1] == 1:  # 1 marks a depthwise kernel
            super().update_step(gradient, variable, learning_rate)
            return
        index = self._get_variable_index(variable)
        momentum = _MOMENTUM * self._momentums[index] + gradient
        self.assign(self._momentums[index], momentum)
        step = tf.reshape(gradient + _MOMENTUM * momentum, (-1, variable.shape[-1]))
        if index == 0:
            step = self._whitener @ orthogonalise(tf.transpose(self._whitener) @ step)
        else:
            step = orthogonalise(step)
        self.assign_sub(variable, _GAIN * learning_rate * tf.reshape(step, variable.shape))


def orthogonalise(matrix: tf.Tensor) -> tf.Tensor:
    """The matrix with every singular value brought near 1, by Newton-Schulz iteration."""
    a, b, c = _QUINTIC
    x = matrix / (tf.norm(matrix) + 1e-12)
    for _ in range(_ROUNDS):
        gram = tf.matmul(x, x, transpose_a=True)
        x = a * x + x @ (b * gram + c * gram @ gram)
    return x
