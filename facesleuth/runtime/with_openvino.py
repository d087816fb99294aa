"""OpenVINO: about twice as fast where the CPU has bfloat16."""

import math
import threading
from functools import cached_property
from pathlib import Path
from typing import Any

from common.cpu import use_bfloat16
from common.images import Pixels
from common.parallel import cores
from facesleuth.runtime.base import FLOAT32, Outputs, Runtime

_SMALL_KERNEL = 1000  # weights; a first convolution this small costs nothing in float32
_first_call = threading.Lock()


class OpenVino(Runtime):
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

    def __call__(self, face: Pixels) -> Outputs:
        if hasattr(self._local, "requests"):
            return self._infer(face)
        with _first_call:  # two threads deadlock if both reach OpenVINO's first use of NumPy
            self._local.requests = [stage.create_infer_request() for stage in self._stages]
            return self._infer(face)

    def _infer(self, face: Pixels) -> Outputs:
        values = face
        for request in self._local.requests:
            request.get_input_tensor().data[:] = values
            values = request.infer(share_outputs=True)[0]
        return {
            name: request.get_output_tensor(n).data[0].copy()
            for n, name in enumerate(self._outputs)
        }

    @cached_property
    def _stages(self) -> list[Any]:
        self._model.reshape([1, *self.input_shapes[0][1:]])
        stages = [(self._model, "f32")]
        if use_bfloat16() and FLOAT32 not in self.metadata:
            stages = _split_by_precision(self._model)
        threads = {
            "NUM_STREAMS": cores(),
            "INFERENCE_NUM_THREADS": cores(),
            "ENABLE_CPU_PINNING": False,
        }
        return [
            self._core.compile_model(
                part, "CPU", {**threads, "INFERENCE_PRECISION_HINT": precision}
            )
            for part, precision in stages
        ]


def _split_by_precision(model: Any) -> list[tuple[Any, str]]:
    """Keep the colour conversion and a small first convolution in float32.

    They find grain in small differences between large values, which bfloat16 rounds away.
    """
    import openvino
    from openvino import opset13

    first = next(
        (op for op in model.get_ordered_ops() if op.get_type_name() == "Convolution"), None
    )
    if first is None:
        return [(model, "f32")]
    small = math.prod(first.input_value(1).shape) < _SMALL_KERNEL
    seam = first.output(0) if small else first.input_value(0)
    entry = opset13.parameter(seam.partial_shape, seam.element_type)
    for reader in seam.get_target_inputs():
        reader.replace_source_output(entry.output(0))
    return [
        (openvino.Model([seam], model.get_parameters()), "f32"),
        (openvino.Model(model.get_results(), [entry]), "bf16"),
    ]
