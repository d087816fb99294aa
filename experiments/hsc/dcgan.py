"""DCGAN (Radford et al., 2016) for 128 px faces, trained on real ones as in section 4.1."""

from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from common.face_cache import Sample
from common.files import replacing
from common.images import Pixels
from common.nn.device import find_device
from common.nn.pipeline import Inputs
from common.progress import track
from common.recipe import Augmentation
from xception_hsc.recipes import CROP

LATENT, BATCH = 100, 32
_WIDTHS = (16, 32, 64, 128, 256)  # at 64 px down to 4 px
_REAL = 0.9  # a softer target keeps the discriminator from winning early
_SAVED_EVERY = 250  # steps


def Generator() -> keras.Model:
    """From noise to a face in -1..1."""
    noise = keras.Input((LATENT,))
    x = layers.Dense(16 * _WIDTHS[-1], use_bias=False, kernel_initializer=_small())(noise)
    x = layers.Reshape((4, 4, _WIDTHS[-1]))(x)
    for width in (*_WIDTHS[-2::-1], 3):
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))
        x = layers.Conv2DTranspose(width, 4, 2, "same", kernel_initializer=_small())(x)
    return keras.Model(noise, layers.Activation("tanh")(x), name="generator")


def Discriminator() -> keras.Model:
    """From a face in -1..1 to the logit of its being real."""
    x = face = keras.Input((CROP.size, CROP.size, 3))
    for n, width in enumerate(_WIDTHS):
        x = layers.Conv2D(width, 4, 2, "same", kernel_initializer=_small())(x)
        x = layers.LeakyReLU(0.2)(layers.BatchNormalization()(x) if n else x)
    x = layers.Dropout(0.3)(layers.Flatten()(x))
    return keras.Model(face, layers.Dense(1)(x), name="discriminator")


def generate(reals: Sequence[Sample], steps: int, count: int, state: Path) -> Pixels:
    """Train up to so many steps, going on from the file ``state``, and then draw faces."""
    find_device()
    keras.utils.set_random_seed(0)
    networks = generator, discriminator = Generator(), Discriminator()
    optimizers = [keras.optimizers.Adam(2e-4, beta_1=0.5) for _ in networks]
    for network, optimizer in zip(networks, optimizers, strict=True):
        optimizer.build(network.trainable_variables)
    variables = [variable for part in (*networks, *optimizers) for variable in part.variables]
    if state.exists():
        with np.load(state) as stored:
            for variable, value in zip(variables, stored.values(), strict=True):
                variable.assign(value)

    @tf.function(autograph=False)
    def step(faces: tf.Tensor, noise: tf.Tensor) -> None:
        with tf.GradientTape(persistent=True) as tape:
            real = discriminator(tf.cast(faces, tf.float32) / 127.5 - 1, training=True)
            fake = discriminator(generator(noise, training=True), training=True)
            losses = _loss(fake, 1), _loss(real, _REAL) + _loss(fake, 0)
        weights = [network.trainable_variables for network in networks]
        gradients = list(map(tape.gradient, losses, weights))
        for optimizer, each in zip(optimizers, gradients, strict=True):
            optimizer.apply(each)

    inputs, done = Inputs.of_crops(reals, CROP), int(optimizers[0].iterations.numpy())
    for first in range(done, steps, _SAVED_EVERY):
        random = np.random.default_rng(first)
        rows = random.integers(len(inputs), size=(min(_SAVED_EVERY, steps - first), BATCH))
        for faces, _ in track(
            inputs.batches(rows, Augmentation.FLIP, first), "DCGAN", steps, first
        ):
            step(faces, random.standard_normal((BATCH, LATENT), np.float32))
        with replacing(state) as scratch:
            np.savez(scratch, *(variable.numpy() for variable in variables))
    noise = np.random.default_rng(steps).standard_normal((count, LATENT), np.float32)
    return np.asarray((generator.predict(noise, BATCH, verbose=0) + 1) * 127.5 + 0.5, np.uint8)


def _loss(logits: tf.Tensor, target: float) -> tf.Tensor:
    return ops.mean(ops.softplus(logits) - target * logits)


def _small() -> keras.Initializer:
    return keras.initializers.RandomNormal(stddev=0.02)
