"""An ONNX graph in 8 bits: calibrated on the user's faces, and kept only if it is as good."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from common.card import Card
from common.errors import InputError
from common.face_cache import Sample, read_crop
from common.faces import Crop
from common.metrics import auc
from common.parallel import map_threads
from common.progress import say, track
from common.splits import Splits
from facesleuth.runtime import open_runtime, score_of

MAX_AUC_LOSS, MAX_CHANGED = 0.005, 0.01

_CALIBRATION_FACES, _CHECK_FACES = 128, 2000
# The first convolution reads grain that 8 bits cannot hold, so it is never quantised.
_SPARED = (1, 2, 16)


@dataclass(frozen=True)
class Loss:
    """What quantising cost, on faces that did not calibrate it."""

    auc: float
    changed: float
    faces: int

    @property
    def acceptable(self) -> bool:
        return self.auc <= MAX_AUC_LOSS and self.changed <= MAX_CHANGED

    def __str__(self) -> str:
        return f"AUC {-self.auc:+.4f}, and {self.changed:.1%} of {self.faces:,} verdicts changed"


def quantize(source: Path, card: Card, splits: Splits, out: Path) -> Loss:
    """Quantise the convolutions, sparing more and more of the first until the loss is small."""
    calibration, check = _some(splits.train, _CALIBRATION_FACES), _some(splits.val, _CHECK_FACES)
    labels = np.array([sample.record.label for sample in check])
    before = _scores(source, check, card.crop, "onnxruntime")  # in float32, as Keras is
    for spared in _SPARED:
        _write(source, _Faces(calibration, card.crop), spared, out)
        after = _scores(out, check, card.crop)
        changed = (before > card.threshold) != (after > card.threshold)
        loss = Loss(
            auc(labels, before).value - auc(labels, after).value, changed.mean(), len(check)
        )
        say(f"With {spared} convolutions spared: {loss}.")
        if loss.acceptable:
            return loss
    raise InputError(
        f"Quantising costs this model too much ({loss}), so nothing was written. The limits "
        f"are {MAX_AUC_LOSS} and {MAX_CHANGED:.0%}. Export it without --quantize."
    )


def _some(samples: Sequence[Sample], most: int) -> list[Sample]:
    return sorted(samples, key=lambda sample: sample.sha256)[:most]


def _scores(
    path: Path, samples: Sequence[Sample], crop: Crop, name: str | None = None
) -> NDArray[Any]:
    runtime = open_runtime(path, name)
    scores = map_threads(lambda sample: score_of(runtime(read_crop(sample, crop))), samples)
    return np.array(list(track(scores, "Checking", len(samples))))


def _write(source: Path, faces: "_Faces", spared: int, out: Path) -> None:
    from onnxruntime import quantization

    graph = onnx.load_from_string(source.read_bytes())
    # With its ReLU, a convolution's output spends no bits on negative values.
    nodes = [node for node in graph.graph.node if node.op_type in ("Conv", "Relu", "MaxPool")]
    starts = [n for n, node in enumerate(nodes) if node.op_type == "Conv"]
    first = starts[min(spared, len(starts) - 1)]
    logging.disable(logging.WARNING)
    try:
        quantization.quantize_static(
            graph,
            out,
            faces,
            nodes_to_quantize=[node.name for node in nodes[first:]],
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
    finally:
        logging.disable(logging.NOTSET)


class _Faces:
    """The reader that ONNX Runtime calibrates from."""

    def __init__(self, samples: Sequence[Sample], crop: Crop) -> None:
        self._batches: Iterator[dict[str, NDArray[np.float32]]] = (
            {"photo": read_crop(sample, crop)[None].astype(np.float32)} for sample in samples
        )

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return next(self._batches, None)
