"""Convolution with a large kernel, as matrix products in the frequency domain.

The transforms are plain matrix products too. On a CPU those run near the hardware's
peak, in bfloat16 as well, where ``tf.signal`` does not; and their gradients come free.
Tensors are laid out (rows, columns, channels, batch), so that no step needs a transpose.
"""

from functools import cache

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def correlate(x: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """What ``tf.nn.conv2d`` gives at stride 1 with valid padding, with the batch last.

    Args:
        x: Square images of shape (side, side, channels, batch).
        kernel: A square kernel of shape (taps, taps, channels, filters).
    """
    side, _, channels, _ = x.shape
    taps, _, _, filters = kernel.shape
    half, out = side // 2 + 1, side - taps + 1
    down, across, phases, back_across, back_down = (
        tf.cast(matrix, x.dtype) for matrix in _matrices(side, taps)
    )
    x = down @ tf.reshape(x, (side, -1))
    x = across @ tf.reshape(x, (half, 2 * side, -1))
    x = _spectrum(kernel, phases) @ tf.reshape(x, (half * side, 2 * channels, -1))
    x = back_across @ tf.reshape(x, (half, 2 * side, -1))
    x = back_down @ tf.reshape(x, (2 * half, -1))
    return tf.reshape(x, (out, out, filters, -1))


def _spectrum(kernel: tf.Tensor, phases: tf.Tensor) -> tf.Tensor:
    """For each frequency, the kernel as a real matrix that acts on (real, imaginary)."""
    _, _, channels, filters = kernel.shape
    k = tf.transpose(tf.reshape(kernel, (-1, channels, filters)), (0, 2, 1))
    zero = tf.zeros_like(k)
    times_one = tf.concat([tf.concat([k, zero], 2), tf.concat([zero, k], 2)], 1)
    times_i = tf.concat([tf.concat([zero, -k], 2), tf.concat([k, zero], 2)], 1)
    blocks = tf.reshape(tf.concat([times_one, times_i], 0), (phases.shape[1], -1))
    return tf.reshape(phases @ blocks, (-1, 2 * filters, 2 * channels))


@cache
def _matrices(side: int, taps: int) -> tuple[Matrix, ...]:
    """The two forward transforms, the kernel's phases and the two inverse transforms."""
    half, out = side // 2 + 1, side - taps + 1
    steps = np.arange(side)
    wave = np.exp(-2j * np.pi * np.outer(steps, steps) / side) / np.sqrt(side)

    # The input is real, so half of the vertical frequencies mirror the others.
    down = np.stack([wave[:half].real, wave[:half].imag], axis=1).reshape(2 * half, side)
    mirrored = np.where(2 * steps[:half] % side == 0, 1, 2).repeat(2)
    back_down = (down * mirrored[:, None]).T[:out]

    # Rows are (frequency, part) and columns are (part, position).
    parts = [np.hstack([wave.real, -wave.imag]), np.hstack([wave.imag, wave.real])]
    across = np.stack(parts, axis=1).reshape(2 * side, 2 * side)
    back_across = across.T.reshape(2, side, -1)[:, :out].reshape(2 * out, -1)

    shift = np.einsum("ua,vb->uvab", wave[:half, :taps], wave[:, :taps]).conj() * side
    shift = shift.reshape(half * side, taps * taps)
    phases = np.hstack([shift.real, shift.imag])
    return tuple(m.astype(np.float32) for m in (down, across, phases, back_across, back_down))
