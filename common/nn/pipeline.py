"""``tf.data`` over the face cache. Only file names are held in memory."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from common.face_cache import Sample, crop_path
from common.faces import Crop
from common.nn.augment import augment
from common.recipe import Augmentation

_PREFETCH = 2  # batches; a bound, where autotuning would take half the memory


class Lesson(Protocol):
    """What a trainer learns from. A target is a label, or a row that starts with one."""

    @property
    def labels(self) -> NDArray[Any]: ...

    def __len__(self) -> int: ...

    def batches(
        self, rows: NDArray[Any], augmentation: Augmentation = ..., seed: int = ...
    ) -> tf.data.Dataset: ...

    def losses(self, targets: tf.Tensor, logits: tf.Tensor) -> tf.Tensor: ...


@dataclass(frozen=True)
class Inputs:
    """Labelled arrays of one shape, each at the end of a file: crops, or cached features.

    Attributes:
        patch: If given, each crop yields only a square of this side, at a random place.
    """

    paths: tf.Tensor
    labels: NDArray[np.int64]
    shape: tuple[int, ...]
    dtype: tf.DType
    patch: int | None = None

    @classmethod
    def of_files(
        cls, paths: Iterable[Path], labels: Sequence[int], shape: tuple[int, ...], dtype: tf.DType
    ) -> Self:
        names = tf.constant([os.fsencode(path) for path in paths], tf.string)
        return cls(names, np.array(labels, np.int64), shape, dtype)

    @classmethod
    def of_crops(cls, samples: Sequence[Sample], crop: Crop) -> Self:
        paths = (crop_path(sample, crop) for sample in samples)
        labels = [sample.record.label for sample in samples]
        return cls.of_files(paths, labels, (crop.size, crop.size, 3), tf.uint8)

    def __len__(self) -> int:
        return len(self.labels)

    def losses(self, targets: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.sigmoid_cross_entropy_with_logits(tf.cast(targets, tf.float32), logits[:, 0])

    def batches(
        self, rows: NDArray[Any], augmentation: Augmentation = Augmentation.NONE, seed: int = 0
    ) -> tf.data.Dataset:
        """Pairs of inputs and labels: one batch for each row of a matrix of positions."""
        size = math.prod(self.shape) * self.dtype.size
        side = self.patch or augmentation.patch(self.shape[0])

        def read(path: tf.Tensor, label: tf.Tensor, n: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            data = tf.io.decode_raw(
                tf.strings.substr(tf.io.read_file(path), -size, size), self.dtype
            )
            data = tf.reshape(data, self.shape)
            if side:
                place = tf.stack([tf.constant(~seed, tf.int64), n])
                data = tf.image.stateless_random_crop(data, (side, side, 3), place)
            return data, label

        def vary(
            step: tf.Tensor, batch: tuple[tf.Tensor, tf.Tensor]
        ) -> tuple[tf.Tensor, tf.Tensor]:
            return augment(
                batch[0], augmentation, tf.stack([tf.constant(seed, tf.int64), step])
            ), batch[1]

        order = rows.ravel()
        columns = tf.gather(self.paths, order), self.labels[order], np.arange(len(order))
        return (
            tf.data.Dataset.from_tensor_slices(columns)
            .map(read, num_parallel_calls=8)
            .batch(rows.shape[1], drop_remainder=True)
            .enumerate()
            .map(vary, num_parallel_calls=_PREFETCH)
            .prefetch(_PREFETCH)
        )


def in_batches(order: NDArray[Any], batch_size: int) -> NDArray[Any]:
    """Positions as whole batches. The last is filled up from the first, so shapes are static."""
    return np.resize(order, (math.ceil(len(order) / batch_size), batch_size))
