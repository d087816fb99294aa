"""A frozen backbone's output, computed once for each face and kept in the face cache."""

import hashlib
from collections.abc import Sequence
from itertools import chain

import keras
import tensorflow as tf

from common.face_cache import Sample, cache_path
from common.faces import Crop
from common.files import write_atomically
from common.nn.device import Device
from common.nn.layers import fake_logit
from common.nn.pipeline import Inputs
from common.nn.predictor import Predictor
from common.progress import track


class FrozenBackbone:
    """Splits a model where its maps become a vector. The head shares the model's weights."""

    def __init__(self, model: keras.Model, crop: Crop, device: Device) -> None:
        seam = next(layer.output for layer in model.layers if len(layer.output.shape) == 2)
        self.head = keras.Model(seam, fake_logit(model))
        self._backbone = keras.Model(model.input, seam)
        self._crop, self._device = crop, device
        self._predictor: Predictor | None = None
        digest = hashlib.sha256(f"{crop} {device.policy}".encode())
        for weight in self._backbone.get_weights():
            digest.update(weight.tobytes())
        self._kind = f"{model.name}-{digest.hexdigest()[:12]}"

    def inputs(self, samples: Sequence[Sample]) -> Inputs:
        paths = [cache_path(self._kind, sample.sha256, ".f32") for sample in samples]
        missing = {path: s for path, s in zip(paths, samples, strict=True) if not path.exists()}
        if missing:
            self._predictor = self._predictor or Predictor(
                self._backbone, self._device.policy, gpu=self._device.is_gpu
            )
            crops = Inputs.of_crops(list(missing.values()), self._crop)
            outputs = track(
                chain.from_iterable(self._predictor.outputs(crops)), "Frozen backbone", len(missing)
            )
            for path, output in zip(missing, outputs, strict=True):
                write_atomically(path, output.tobytes())
        labels = [sample.record.label for sample in samples]
        return Inputs.of_files(paths, labels, self._backbone.output.shape[1:], tf.float32)
