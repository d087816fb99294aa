"""ONNX Runtime: portable, and always in float32."""

from pathlib import Path

import numpy as np

from common.images import Pixels
from common.onnx_session import open_session
from facesleuth.runtime.base import Outputs, Runtime


class OnnxRuntime(Runtime):
    name = "onnxruntime"

    def __init__(self, path: Path) -> None:
        self._session = open_session(path.read_bytes())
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
