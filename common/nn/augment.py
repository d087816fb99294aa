"""Augmentation of a batch of 8-bit crops, decided by a seed alone."""

from typing import Any

import cv2
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from common.images import Pixels
from common.recipe import Augmentation

# The TFID paper names its seven changes, and gives a size only for the rotation.
_DEGREES, _SHIFT, _ZOOM, _BRIGHTNESS, _NOISE = 10, 0.1, 0.1, 0.2, 4.0
_NOISE_UNIT = 32  # 8-bit steps to a deviation, about a middle of 128


def augment(faces: tf.Tensor, kind: Augmentation, seed: tf.Tensor) -> tf.Tensor:
    """OpenCV does the work, since TensorFlow's warp on a CPU is several times slower."""
    if kind is Augmentation.NONE:
        return faces
    vary = _seven if kind is Augmentation.SEVEN else _flipped
    return tf.ensure_shape(tf.numpy_function(vary, [faces, seed], tf.uint8), faces.shape)


def _flipped(faces: Pixels, seed: NDArray[Any]) -> Pixels:
    flips = np.random.default_rng(seed).random(len(faces)) < 0.5
    return np.stack([cv2.flip(f, 1) if flip else f for f, flip in zip(faces, flips, strict=True)])


def _seven(faces: Pixels, seed: NDArray[Any]) -> Pixels:
    random, side = np.random.default_rng(seed), faces.shape[1]
    # One field of noise serves the whole batch, each face at a strength and sign of its own.
    field = random.standard_normal(faces.shape[1:], np.float32) * _NOISE_UNIT + 128.5
    noise, varied = field.clip(0, 255).astype(np.uint8), np.empty_like(faces)
    for face, out in zip(faces, varied, strict=True):
        flip, turn, right, down, zoom, light, grain = random.uniform(-1, 1, 7).tolist()
        matrix = cv2.getRotationMatrix2D(((side - 1) / 2,) * 2, turn * _DEGREES, 1 + zoom * _ZOOM)
        matrix[:, 2] += right * _SHIFT * side, down * _SHIFT * side
        if flip > 0:
            matrix[0] = (0, 0, side - 1) - matrix[0]
        moved = cv2.warpAffine(face, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
        strength = grain * _NOISE / _NOISE_UNIT
        cv2.addWeighted(moved, 1 + light * _BRIGHTNESS, noise, strength, -128 * strength, out)
    return varied
