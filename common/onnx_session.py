"""ONNX Runtime on the calling thread alone, and with its telemetry off."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import onnxruntime

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def open_session(graph: bytes) -> "onnxruntime.InferenceSession":
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
