"""Augmentation of a batch of crops in 0..255, decided by a seed alone."""

import math

import tensorflow as tf

from common.recipe import Augmentation

# The TFID paper names its seven changes, and gives a size only for the rotation.
_DEGREES, _SHIFT, _ZOOM, _BRIGHTNESS, _NOISE = 10, 0.1, 0.1, 0.2, 4.0


def augment(faces: tf.Tensor, kind: Augmentation, seed: tf.Tensor) -> tf.Tensor:
    if kind is Augmentation.NONE:
        return faces
    flip_seed, shape_seed, noise_seed = tf.unstack(tf.random.split(seed, 3))
    count, side = tf.shape(faces)[0], faces.shape[1]
    flip = tf.cast(tf.random.stateless_uniform((count,), flip_seed) < 0.5, tf.int32)
    both = tf.concat([faces, tf.reverse(faces, [2])], 0)  # tf.where would choose byte by byte
    faces = tf.gather(both, tf.range(count) + count * flip)
    if kind is Augmentation.FLIP:
        return faces

    turn, right, down, zoom, light, grain = tf.unstack(
        tf.random.stateless_uniform((6, count), shape_seed, -1, 1)
    )
    angle, scale, centre = turn * math.radians(_DEGREES), 1 + zoom * _ZOOM, (side - 1) / 2
    cos, sin, zero = scale * tf.cos(angle), scale * tf.sin(angle), tf.zeros_like(angle)
    x = centre * (1 - cos + sin) + right * _SHIFT * side
    y = centre * (1 - cos - sin) + down * _SHIFT * side
    faces = tf.raw_ops.ImageProjectiveTransformV3(
        images=tf.cast(faces, tf.float32),
        transforms=tf.stack([cos, -sin, x, sin, cos, y, zero, zero], axis=1),
        output_shape=(side, side),
        fill_value=0.0,
        interpolation="BILINEAR",
        fill_mode="NEAREST",
    )
    # One field of noise serves the whole batch, each face at a strength and sign of its own.
    noise = tf.random.stateless_normal((side, side, 3), noise_seed, stddev=_NOISE)
    faces = faces * (1 + light * _BRIGHTNESS)[:, None, None, None]
    return tf.clip_by_value(faces + noise * grain[:, None, None, None], 0, 255)
