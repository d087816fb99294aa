"""Gradient steps on a model's twin, on one device or many, with a state that can be saved."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from common.files import replacing
from common.nn.device import Device
from common.nn.fast.layers import FusedAdam
from common.nn.fast.twin import Weights, make_twin
from common.nn.imbalance import class_weights, epoch_batches
from common.nn.pipeline import Lesson
from common.progress import track
from common.recipe import Recipe, Schedule

_WARM_UP = 0.1  # of all steps


class Trainer:
    """Trains a model that ends at its logit.

    The loop is ours because Keras 3's ``fit`` does not run on several machines. The
    optimiser is Adam, unless a function from a learning rate to another is given.
    """

    def __init__(
        self,
        model: keras.Model,
        recipe: Recipe,
        inputs: Lesson,
        seed: int,
        device: Device,
        optimizer: Callable[[Any], keras.Optimizer] | None = None,
    ) -> None:
        self._recipe, self._inputs, self._seed, self._strategy = (
            recipe,
            inputs,
            seed,
            device.strategy,
        )
        self._replicas = self._strategy.num_replicas_in_sync
        self._batch_size = math.ceil(recipe.batch_size / self._replicas) * self._replicas
        self._class_weights = class_weights(inputs.labels, recipe.imbalance)
        self.steps = len(self._rows(1))
        with self._strategy.scope():
            side = recipe.augmentation.patch(recipe.crop.size)
            self._twin = make_twin(model, device.policy, gpu=device.is_gpu, side=side)
            adam = FusedAdam if self._replicas == 1 else keras.optimizers.Adam
            self._optimizer = (optimizer or adam)(
                _learning_rate(recipe, self.steps * recipe.epochs)
            )
            if device.policy == "mixed_float16":
                self._optimizer = keras.optimizers.LossScaleOptimizer(self._optimizer)
            self._optimizer.build(self._twin.trainable_variables)
        self._step = tf.function(self._step_everywhere, autograph=False)

    @property
    def weights(self) -> Weights:
        return list(self._twin.get_weights())

    def run_epoch(self, epoch: int, title: str = "Epoch") -> tuple[float, float]:
        """Train for one epoch, counted from 1, and return its mean loss and accuracy."""
        rows = self._rows(epoch)

        def share(context: tf.distribute.InputContext) -> tf.data.Dataset:
            machines, machine = context.num_input_pipelines, context.input_pipeline_id
            own = np.split(rows, machines, axis=1)[machine].reshape(
                -1, self._batch_size // self._replicas
            )
            seed = int(np.random.default_rng([self._seed, epoch, machine]).integers(2**31))
            return self._inputs.batches(own, self._recipe.augmentation, seed)

        batches = iter(self._strategy.distribute_datasets_from_function(share))
        title = f"{title} {epoch} of {self._recipe.epochs}"
        steps = track(
            range(self.steps), title, self.steps * self._recipe.epochs, self.steps * (epoch - 1)
        )
        loss, accuracy = np.mean([self._step(*next(batches)).numpy() for _ in steps], axis=0)
        return float(loss), float(accuracy)

    def save(self, path: Path, note: str) -> None:
        """Store the weights, the optimiser, the random state and a note, all or nothing."""
        with replacing(path) as scratch:
            np.savez(scratch, *(variable.numpy() for variable in self._state), note=note)

    def restore(self, path: Path) -> str:
        with np.load(path) as stored:
            for index, variable in enumerate(self._state):
                variable.assign(stored[f"arr_{index}"])
            return str(stored["note"])

    @property
    def _state(self) -> list[keras.Variable]:
        return [*self._twin.variables, *self._optimizer.variables]

    def _rows(self, epoch: int) -> NDArray[Any]:
        random = np.random.default_rng([self._seed, epoch])
        return epoch_batches(self._inputs.labels, self._recipe.imbalance, self._batch_size, random)

    def _step_everywhere(self, inputs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        shares = self._strategy.run(self._step_here, (inputs, targets))
        return self._strategy.reduce("SUM", shares, axis=None)

    @tf.autograph.experimental.do_not_convert
    def _step_here(self, inputs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        """One replica's step, and its share of the batch's loss and accuracy."""
        variables = self._twin.trainable_variables
        labels = tf.cast(tf.reshape(targets, (tf.shape(targets)[0], -1))[:, 0], tf.int32)
        with tf.GradientTape() as tape:
            logits = self._twin(tf.cast(inputs, tf.float32), training=True)
            losses = self._inputs.losses(targets, logits)
            loss = tf.reduce_sum(losses * tf.gather(self._class_weights, labels)) / self._batch_size
            scaled = self._optimizer.scale_loss(loss)
        self._optimizer.apply(tape.gradient(scaled, variables), variables)
        right = tf.reduce_sum(tf.cast((logits[:, 0] > 0) == (labels == 1), tf.float32))
        return tf.stack([loss, right / self._batch_size])


def _learning_rate(recipe: Recipe, steps: int) -> Any:
    if recipe.schedule is Schedule.CONSTANT:
        return recipe.learning_rate
    warm_up = math.ceil(_WARM_UP * steps)
    return keras.optimizers.schedules.CosineDecay(
        recipe.learning_rate / warm_up,
        max(1, steps - warm_up),
        warmup_target=recipe.learning_rate,
        warmup_steps=warm_up,
    )
