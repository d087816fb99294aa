"""The compact detector's examples and objective, in the form that ``train`` takes."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from common.errors import InputError
from common.face_cache import Sample, cache_path, read_face
from common.faces import Crop, Face
from common.files import replacing
from common.images import PhotoError, Pixels, decode
from common.parallel import cores, map_threads
from common.progress import track
from common.recipe import Augmentation
from common.records import Kind, Label, Record
from facesleuth.compact import objective
from facesleuth.compact.examples import Examples, Subject
from facesleuth.compact.parts import Part, filled, outline
from facesleuth.compact.portrait import Portrait


class Lesson:
    """An epoch has as many examples as there are faces, each drawn afresh."""

    network = staticmethod(objective.all_logits)
    losses = staticmethod(objective.losses)

    def __init__(self, samples: Sequence[Sample], crop: Crop) -> None:
        subjects = map_threads(partial(_subject, crop=crop), samples)
        self._examples = Examples(list(track(subjects, "Cutting portraits", len(samples))), crop)
        self._crop = crop
        self.labels = np.arange(len(samples)) % 2  # the examples are balanced

    def __len__(self) -> int:
        return len(self.labels)

    def batches(
        self, rows: NDArray[Any], augmentation: Augmentation = Augmentation.NONE, seed: int = 0
    ) -> tf.data.Dataset:
        count, side = rows.shape[1], self._crop.size

        def draw(seeds: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            crops, targets = tf.numpy_function(
                self._examples.batch, [seeds], (tf.uint8, tf.float32)
            )
            return (
                tf.ensure_shape(crops, (count, side, side, 3)),
                tf.ensure_shape(targets, (count, self._examples.width)),
            )

        seeds = np.random.default_rng(seed).integers(2**62, size=rows.shape)
        return tf.data.Dataset.from_tensor_slices(seeds).map(draw, cores()).prefetch(2)


class Adaptation(Lesson):
    """Batch norms stay as they are. One user's photos would shift every other photo's score."""

    @staticmethod
    def network(model: keras.Model) -> keras.Model:
        for layer in model.layers:
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.trainable = False
        return objective.all_logits(model)


def _subject(sample: Sample, crop: Crop) -> Subject:
    record, face = sample.record, read_face(sample)
    path = cache_path(f"portraits-{crop}", sample.sha256, ".npz")
    if not path.exists():
        portrait = Portrait(decode(record.path), face).for_crop(crop)
        with replacing(path) as scratch:
            np.savez(scratch, pixels=portrait.pixels, **asdict(portrait.face))
    with np.load(path) as stored:
        own = Face(tuple(stored["box"].tolist()), tuple(map(tuple, stored["landmarks"].tolist())))
    parts, mask_path = _parts(record), record.mask

    def load() -> tuple[Pixels, Pixels | None]:
        with np.load(path) as stored:
            pixels = stored["pixels"]
        if mask_path:
            return pixels, Portrait(decode(mask_path), face).for_crop(crop).pixels[..., 0].copy()
        return pixels, filled((outline(own, p) for p in parts), pixels.shape) if parts else None

    if mask_path:
        _check_mask(mask_path, record)
    kind = Kind.TAMPERED if parts or mask_path else record.kind
    return Subject(record.label, kind, record.source, own, load, _emphasis(record))


def _parts(record: Record) -> list[Part]:
    cell = (record.columns or {}).get("parts", "") if record.label is Label.FAKE else ""
    try:
        return [Part(name) for name in cell.lower().replace(",", " ").split()]
    except ValueError as error:
        raise InputError(
            f"The parts of {record.path}: {error}. Choose from: {', '.join(Part)}."
        ) from None


def _emphasis(record: Record) -> float:
    cell = (record.columns or {}).get("emphasis") or "1"
    with suppress(ValueError):
        if 0 < (emphasis := float(cell.replace(",", "."))) < math.inf:
            return emphasis
    raise InputError(f"Expected the emphasis of {record.path} to be above zero; got '{cell}'.")


def _check_mask(path: str, record: Record) -> None:
    try:
        same = decode(path).shape == decode(record.path).shape
    except PhotoError as error:
        raise InputError(f"The mask {path} cannot be read: {error}.") from None
    if not same:
        raise InputError(f"The mask {path} is not the size of {record.path}.")
