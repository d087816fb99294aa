"""Keras -> ONNX, with the model's outputs, its ``score`` and, where it is exact, its ``cam``."""

import json
import os
from dataclasses import astuple
from pathlib import Path

import keras
import onnx
import tensorflow as tf

from common.nn.cam import exact_cam, has_exact_cam
from common.nn.layers import MASK, PROBABILITIES, SCORE, TAMPERED, fake_logit, score_model
from facesleuth.export.check import check_against, needs_float32
from facesleuth.model_file import GRID
from facesleuth.runtime import FLOAT32, open_runtime

# Or else tf2onnx copies all the weights before each of its passes, to be able to undo it.
os.environ.setdefault("TF2ONNX_CATCH_ERRORS", "FALSE")

_OPSET = 17


def write_onnx(model: keras.Model, path: Path) -> float:
    """Write the graph, and return how far its score is from Keras's."""
    import tf2onnx

    outputs = {PROBABILITIES: model.outputs[0], SCORE: fake_logit(model)}
    outputs |= {each.name: each.output for each in model.layers if each.name in (TAMPERED, MASK)}
    metadata = {FLOAT32: "true"} if needs_float32(score_model(model)) else {}
    if has_exact_cam(model):
        outputs["cam"], grid, bias = exact_cam(model)
        # The same logit. OpenVINO keeps this sum in float32, but rounds a dense layer's
        # output to bfloat16, in which scores would tie.
        outputs[SCORE] = keras.ops.sum(outputs["cam"], axis=(1, 2))[:, None] + bias
        metadata[GRID] = json.dumps(astuple(grid))
    whole = keras.Model(model.input, outputs)
    signature = [tf.TensorSpec(model.input.shape, tf.float32, "photo")]
    function = tf.function(lambda photo: whole(photo, training=False), signature, autograph=False)
    graph, _ = tf2onnx.convert.from_function(function, signature, _OPSET)
    graph.graph.output.sort(key=lambda output: list(outputs).index(output.name))
    onnx.helper.set_model_props(graph, metadata)
    path.write_bytes(graph.SerializeToString())
    runtime = open_runtime(path, "onnxruntime")
    return check_against(score_model(model), lambda batch: runtime(batch[0])[SCORE][None])
