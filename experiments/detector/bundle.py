"""A trained compact model -> the two small files that the package ships."""

import tempfile
import zipfile
from pathlib import Path

import keras
import numpy as np
import onnx
from onnx import helper, numpy_helper

from common.card import Card, add_to_zip
from common.nn.layers import SCORE, score_model
from facesleuth.export.check import check_against
from facesleuth.export.to_onnx import write_onnx
from facesleuth.model_file import add_to_onnx
from facesleuth.runtime import FLOAT32, open_runtime

_LARGE = 1_000  # weights in a kernel that is worth storing in 16 bits


def write_bundle(model: keras.Model, card: Card, keras_path: Path) -> None:
    """Write the ``.keras`` file, and the ``.onnx`` file beside it."""
    for weight in model.weights:  # the zeros that this leaves compress
        if np.prod(weight.shape) > _LARGE:
            weight.assign(weight.numpy().astype("bfloat16").astype("float32"))
    keras_path.parent.mkdir(parents=True, exist_ok=True)
    onnx_path = keras_path.with_suffix(".onnx")
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "model.keras")
        model.save(plain)
        with zipfile.ZipFile(plain) as source, zipfile.ZipFile(keras_path, "w") as copy:
            for member in source.infolist():
                copy.writestr(member, source.read(member), zipfile.ZIP_DEFLATED, 9)
    add_to_zip(keras_path, card)
    write_onnx(model, onnx_path)
    _halve(onnx_path)
    # In float32, so that the threshold means the same on a CPU with bfloat16.
    add_to_onnx(onnx_path, card, onnx_path, **{FLOAT32: "true"})
    runtime = open_runtime(onnx_path, "onnxruntime")
    check_against(score_model(model), lambda batch: runtime(batch[0])[SCORE][None], slack=10)


def _halve(path: Path) -> None:
    """Store large kernels as float16. Runtimes widen them once, as they load."""
    whole = onnx.load(path)
    casts = []
    for tensor in whole.graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.size > _LARGE:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}/half"))
            casts.append(helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    for cast in casts:
        whole.graph.node.insert(0, cast)
    onnx.save(whole, path)
