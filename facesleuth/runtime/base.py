"""What every runtime offers, and the score in its outputs."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.errors import InputError
from common.images import Pixels

Outputs = dict[str, NDArray[Any]]

FLOAT32 = "facesleuth.float32"  # in the metadata of a model that rounding would derail


class Runtime(ABC):
    """A model file, opened. It may be called from many threads."""

    name: str
    metadata: dict[str, str]
    input_shapes: list[tuple[int | None, ...]]

    @abstractmethod
    def __call__(self, face: Pixels) -> Outputs:
        """Each output for one crop, by name, without the batch axis."""


def score_of(outputs: Outputs) -> float:
    """The logit. Keras's own ONNX export has only probabilities, which tie near 0 and 1."""
    if "score" in outputs:
        return float(outputs["score"][0])
    first = next(iter(outputs.values()))
    if first.shape not in ((1,), (2,)) or (first < 0).any() or (first > 1).any():
        raise InputError("Expected a facesleuth model, whose output is the probability of a fake.")
    real, fake = np.clip(first if len(first) == 2 else (1 - first[0], first[0]), 1e-30, 1)
    return float(np.log(fake) - np.log(real))
