"""Running an ONNX file on the CPU: with OpenVINO where it is installed, else ONNX Runtime.

Each thread runs one face at a time on one core. That is as fast as batches are, and a
face's score then never depends on its neighbours.
"""

import importlib.util
import os
import threading
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.cpu import use_bfloat16
from common.errors import InputError
from common.images import Pixels
from common.parallel import cores

Outputs = dict[str, NDArray[Any]]

FLOAT32 = "facesleuth.float32"  # in the metadata of a model that rounding would derail

_first_call = threading.Lock()

# Photos never leave the machine, and neither does anything else.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"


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


def open_runtime(path: Path, name: str | None = None) -> Runtime:
    """Open a file with the named runtime, that in ``FACESLEUTH_RUNTIME``, or the fastest."""
    fastest = _OpenVino if importlib.util.find_spec("openvino") else _OnnxRuntime
    name = name or os.environ.get("FACESLEUTH_RUNTIME") or fastest.name
    if name not in _RUNTIMES:
        raise InputError(f"Expected the runtime {' or '.join(_RUNTIMES)}; got '{name}'.")
    try:
        return _RUNTIMES[name](path)
    except Exception as error:  # neither runtime's errors share a base class
        cause = str(error).strip().splitlines()[-1]
        raise InputError(
            f"{path} is not a .keras or .onnx model that {name} reads: {cause}"
        ) from error


class _OnnxRuntime(Runtime):
    name = "onnxruntime"

    def __init__(self, path: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(
            path.read_bytes(), options, ["CPUExecutionProvider"]
        )
        self.metadata = self._session.get_modelmeta().custom_metadata_map
        self.input_shapes = [
            tuple(n if isinstance(n, int) else None for n in each.shape)
            for each in self._session.get_inputs()
        ]
        self._input = self._session.get_inputs()[0].name
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, face: Pixels) -> Outputs:
        values = self._session.run(None, {self._input: face[None].astype(np.float32)})
        return {name: value[0] for name, value in zip(self._outputs, values, strict=True)}


class _OpenVino(Runtime):
    name = "openvino"

    def __init__(self, path: Path) -> None:
        import openvino

        self._core = openvino.Core()
        self._model = self._core.read_model(path.read_bytes())
        self._local = threading.local()
        known = self._model.has_rt_info("framework")
        self.metadata = self._model.get_rt_info("framework").value if known else {}
        self.input_shapes = [
            tuple(n.get_length() if n.is_static else None for n in each.partial_shape)
            for each in self._model.inputs
        ]
        self._outputs = [output.any_name for output in self._model.outputs]

    @cached_property
    def _compiled(self) -> Any:
        self._model.reshape([1, *self.input_shapes[0][1:]])
        settings = {
            "INFERENCE_PRECISION_HINT": "bf16"
            if use_bfloat16() and FLOAT32 not in self.metadata
            else "f32",
            "NUM_STREAMS": cores(),
            "INFERENCE_NUM_THREADS": cores(),
            "ENABLE_CPU_PINNING": False,
        }
        return self._core.compile_model(self._model, "CPU", settings)

    def __call__(self, face: Pixels) -> Outputs:
        if hasattr(self._local, "request"):
            return self._infer(self._local.request, face)
        with _first_call:  # two threads deadlock if both reach OpenVINO's first use of NumPy
            self._local.request = self._compiled.create_infer_request()
            return self._infer(self._local.request, face)

    def _infer(self, request: Any, face: Pixels) -> Outputs:
        request.get_input_tensor().data[0] = face
        request.infer(share_outputs=True)
        return {
            name: request.get_output_tensor(n).data[0].copy()
            for n, name in enumerate(self._outputs)
        }


_RUNTIMES = {kind.name: kind for kind in (_OpenVino, _OnnxRuntime)}
