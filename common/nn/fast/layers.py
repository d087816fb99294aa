"""Stand-ins for stock layers, with the same weights and the same results."""

from typing import Any

import keras
import tensorflow as tf
from keras import layers

from common.nn.fast.fourier import correlate

# Below these, a direct convolution beats the transforms.
_FOURIER_TAPS, _FOURIER_CHANNELS, _FOURIER_BATCH = 5, 32, 16


class PooledConv(layers.Conv2D):
    """A valid convolution with ReLU, and the 2 x 2 max-pool after it.

    Bias and ReLU keep the order of values, so they can follow the pool and touch a
    quarter as many.
    """

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        batch, rows, columns, filters = super().compute_output_shape(input_shape)
        return batch, rows // 2, columns // 2, filters

    def call(self, x: tf.Tensor) -> tf.Tensor:
        kernel = tf.convert_to_tensor(self.kernel)
        batch, rows, columns, channels = x.shape
        if (
            rows == columns
            and kernel.shape[0] == kernel.shape[1] >= _FOURIER_TAPS
            and channels >= _FOURIER_CHANNELS
            and (batch or 0) >= _FOURIER_BATCH
        ):
            x = tf.reshape(tf.transpose(tf.reshape(x, (batch, -1))), (rows, rows, channels, batch))
            x = correlate(x, kernel)
            x = tf.nn.max_pool2d(tf.reshape(x, (1, *x.shape[:2], -1)), 2, 2, "VALID")
            x = tf.reshape(tf.transpose(tf.reshape(x, (-1, batch))), (batch, *x.shape[1:3], -1))
        else:
            x = tf.nn.max_pool2d(tf.nn.conv2d(x, kernel, 1, "VALID"), 2, 2, "VALID")
        return tf.nn.relu(tf.nn.bias_add(x, tf.convert_to_tensor(self.bias)))


class MatmulSeparableConv(layers.SeparableConv2D):
    """The pointwise half as a matrix product, whose gradient takes half as long."""

    def call(self, x: tf.Tensor) -> tf.Tensor:
        x = tf.nn.depthwise_conv2d(
            x, tf.convert_to_tensor(self.depthwise_kernel), (1, 1, 1, 1), "SAME"
        )
        _, rows, columns, channels = x.shape
        x = tf.reshape(x, (-1, channels)) @ tf.reshape(self.pointwise_kernel, (channels, -1))
        return tf.reshape(x, (-1, rows, columns, self.filters))


class FusedBatchNorm(layers.BatchNormalization):
    """TensorFlow's fused kernel, which Keras 3 does not call.

    A momentum of 1 leaves the averages alone, and 0 sets them to the last batch's.
    """

    def call(self, x: tf.Tensor, training: bool | None = None, mask: None = None) -> tf.Tensor:
        training = bool(training and self.trainable)
        stored = () if training else (self.moving_mean.value, self.moving_variance.value)
        y, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            x,
            self.gamma.value,
            self.beta.value,
            *stored,
            epsilon=self.epsilon,
            is_training=training,
        )
        if training and self.momentum < 1:
            count = tf.cast(tf.size(x) // x.shape[-1], tf.float32)
            variance *= (count - 1) / count  # the kernel's is unbiased, and Keras's is not
            for average, value in ((self.moving_mean, mean), (self.moving_variance, variance)):
                average.assign(average * self.momentum + value * (1 - self.momentum))
        return y


class ByteDropout(layers.Dropout):
    """Dropout that spends 8 random bits on a value instead of 32."""

    def call(self, x: tf.Tensor, training: bool | None = False) -> tf.Tensor:
        if not training or not self.rate:
            return x
        replica = tf.cast(tf.distribute.get_replica_context().replica_id_in_sync_group, tf.int64)
        seed = tf.cast(self.seed_generator.next(), tf.int64) + replica * 2**32
        size = tf.size(x)
        words = tf.random.stateless_uniform([size // 4 + 2], seed, None, None, tf.uint32)
        draws = tf.reshape(tf.bitcast(words, tf.uint8), [-1])
        # A byte cannot express a rate of 0.2, so the cut is rounded up or down at random.
        dither = tf.cast(words[-1], tf.float64) / 2**32
        cut = tf.cast(tf.minimum(self.rate * 256 + dither, 255), tf.uint8)
        keep = tf.reshape(draws[:size] >= cut, tf.shape(x))
        return tf.where(keep, x * (1 / (1 - self.rate)), tf.zeros((), x.dtype))


class FusedAdam(keras.optimizers.Adam):
    """Adam in one pass over each weight, where Keras makes a dozen."""

    def update_step(self, gradient: tf.Tensor, variable: Any, learning_rate: tf.Tensor) -> None:
        index = self._get_variable_index(variable)
        step = tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )
