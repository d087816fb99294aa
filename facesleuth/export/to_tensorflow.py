"""Keras -> SavedModel and LiteRT. Both give the probabilities, the model's first output."""

import tempfile
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from numpy.typing import NDArray

from common.card import KEY, Card, add_to_zip
from common.nn.layers import SCORE, score_model
from facesleuth.export.check import check_against


def write_saved_model(model: keras.Model, card: Card | None, path: Path) -> float:
    """The endpoint ``serve`` gives the probabilities, and ``score`` the logit."""
    first = keras.Model(model.input, model.outputs[0])
    archive = keras.export.ExportArchive()
    archive.track(model)
    signature = [tf.TensorSpec(model.input.shape, tf.float32, "photo")]
    archive.add_endpoint("serve", first.__call__, signature)
    archive.add_endpoint(SCORE, score_model(model).__call__, signature)
    archive.write_out(str(path), verbose=False)
    if card:
        (path / "assets.extra").mkdir()
        (path / "assets.extra" / KEY).write_text(card.to_json(), encoding="utf-8")
    loaded = tf.saved_model.load(str(path))
    return max(check_against(first, loaded.serve), check_against(score_model(model), loaded.score))


def write_litert(model: keras.Model, card: Card | None, path: Path) -> float:
    from ai_edge_litert.interpreter import Interpreter

    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        write_saved_model(model, None, Path(folder))
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, ["serving_default"])
        path.write_bytes(converter.convert())
    if card:
        add_to_zip(path, card)
    interpreter = Interpreter(model_content=path.read_bytes())
    interpreter.allocate_tensors()

    def run(batch: NDArray[Any]) -> Any:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], batch)
        interpreter.invoke()
        return logarithm(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]))

    def logarithm(probabilities: Any) -> Any:
        """Probabilities near zero would agree, however wrong they were."""
        return keras.ops.log(keras.ops.maximum(probabilities, 1e-20))

    return check_against(keras.Model(model.input, logarithm(model.outputs[0])), run)
