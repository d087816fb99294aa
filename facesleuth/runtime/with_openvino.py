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
        values: Any = [face]
        for request in self._local.requests:
            for tensor, value in zip(request.input_tensors, values, strict=True):
                tensor.data[:] = value
            values = request.infer(share_outputs=True).to_tuple()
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

    # A seam is where a path from the photo meets its first convolution.
    early, seams = {op.name for op in model.get_parameters()}, []
    late: set[str] = set()
    for op in model.get_ordered_ops():
        sources = {value.node.name for value in op.input_values()}
        if op.get_type_name() == "Convolution" and sources & early and not sources & late:
            small = math.prod(op.input_value(1).shape) < _SMALL_KERNEL
            seams.append(op.output(0) if small else op.input_value(0))
            late.add(op.name)
        elif sources & late:
            if sources & early:
                return [(model, "f32")]  # a path goes round the convolutions
            late.add(op.name)
        elif sources & early:
            early.add(op.name)
    if not seams:
        return [(model, "f32")]
    entries = [opset13.parameter(seam.partial_shape, seam.element_type) for seam in seams]
    for seam, entry in zip(seams, entries, strict=True):
        for reader in seam.get_target_inputs():
            reader.replace_source_output(entry.output(0))
    return [
        (openvino.Model(seams, model.get_parameters()), "f32"),
        (openvino.Model(model.get_results(), entries), "bf16"),
    ]
