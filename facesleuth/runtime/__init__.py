"""Running an ONNX file on the CPU: with OpenVINO where it is installed, else ONNX Runtime.

Each thread runs one face at a time on one core. That is as fast as batches are, and a
face's score then never depends on its neighbours.
"""

import importlib.util
import os
from pathlib import Path

from common.errors import InputError
from facesleuth.runtime.base import FLOAT32, Runtime, score_of
from facesleuth.runtime.with_onnxruntime import OnnxRuntime
from facesleuth.runtime.with_openvino import OpenVino

__all__ = ["FLOAT32", "Runtime", "open_runtime", "score_of"]

_RUNTIMES = {kind.name: kind for kind in (OpenVino, OnnxRuntime)}

# Photos never leave the machine, and neither does anything else.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"


def open_runtime(path: Path, name: str | None = None) -> Runtime:
    """Open a file with the named runtime, that in ``FACESLEUTH_RUNTIME``, or the fastest."""
    fastest = OpenVino if importlib.util.find_spec("openvino") else OnnxRuntime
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
