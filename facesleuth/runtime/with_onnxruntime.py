"""ONNX Runtime: portable, and always in float32."""

from pathlib import Path

import numpy as np

from common.images import Pixels
from facesleuth.runtime.base import Outputs, Runtime


class OnnxRuntime(Runtime):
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
