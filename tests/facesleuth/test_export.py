import keras
import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

from common.errors import InputError
from common.nn.layers import FEATURES, classify, photo_input
from common.nn.trees import fit_trees, with_trees
from experiments.sample import generated, scene
from facesleuth import Detector
from facesleuth.export import Format, quantize
from facesleuth.export.check import check_against, needs_float32
from facesleuth.export.write import export
from tests.tiny import Tiny

FACE = scene(0, size=64)[None].astype("f")


def run_export(kind, path):
    if kind is Format.ONNX:
        return onnxruntime.InferenceSession(path).run(None, {"photo": FACE})[0]
    if kind is Format.SAVED_MODEL:
        loaded = tf.saved_model.load(path)
        return loaded.serve(FACE)
    (output,) = Interpreter(str(path)).get_signature_runner()(photo=FACE).values()
    return output


@pytest.fixture(scope="module", params=["network", "trees"])
def saved(request, tmp_path_factory):
    keras.utils.set_random_seed(0)
    folder, model = tmp_path_factory.mktemp("saved"), Tiny(flatten=True)
    if request.param == "trees":
        rows = np.random.default_rng(0).random((200, 1024), np.float32)
        model = with_trees(model, fit_trees([rows], rows[:, 0] > 0.5, folder))
    model.save(folder / "model.keras")
    return folder / "model.keras", model(FACE).numpy()


@pytest.mark.parametrize("kind", Format)
def test_an_export_gives_the_output_of_keras(saved, kind, tmp_path):
    export(saved[0], kind, tmp_path / "out", crop="64")
    np.testing.assert_allclose(run_export(kind, tmp_path / "out"), saved[1], atol=1e-4)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_the_check_catches_a_wrong_export():
    model = Tiny()
    with pytest.raises(InputError, match="differs from Keras"):
        check_against(model, lambda batch: model(batch).numpy() + 0.02)


@pytest.mark.parametrize(("weight", "expected"), [(0.1001, False), (100.1, True)])
def test_a_model_that_rounding_would_derail_is_marked_for_float32(weight, expected):
    photo = keras.Input((8, 8, 3))
    x = keras.layers.Conv2D(1, 1)(keras.layers.Concatenate()([photo, photo]))
    model = keras.Model(photo, keras.layers.Dense(1)(keras.layers.GlobalAveragePooling2D()(x)))
    kernel = np.reshape([weight, 0, 0, -round(weight, 0), 0, 0], (1, 1, 6, 1))
    model.set_weights([kernel, np.zeros(1), np.ones((1, 1)), np.zeros(1)])
    assert needs_float32(model) is expected
    assert model.get_weights()[0].max() == np.float32(weight)


def test_the_card_travels(onnx_model, detector):
    assert Detector(onnx_model).card == detector.card


def test_nothing_is_destroyed(run, tmp_path):
    (tmp_path / "mine").write_text("notes")
    with pytest.raises(InputError, match="--force"):
        export(run.model_path, "onnx", tmp_path / "mine")
    with pytest.raises(InputError, match="would destroy"):
        export(run.model_path, "saved-model", tmp_path, force=True)
    with pytest.raises(InputError, match="the model itself"):
        export(run.model_path, "onnx", run.model_path, force=True)
    assert (tmp_path / "mine").read_text() == "notes"


def test_a_quantised_model_keeps_its_verdicts(run, data, tmp_path):
    export(run.model_path, "onnx", tmp_path / "small.onnx", quantize_on=data)
    assert b"QuantizeLinear" in (tmp_path / "small.onnx").read_bytes()
    results = Detector(tmp_path / "small.onnx").scan_many([scene(700), generated(701)])
    assert [result.verdict for result in results] == ["no_sign", "flagged"]


def test_quantising_that_loses_too_much_is_refused(run, data, tmp_path, monkeypatch):
    def write_inverted(source, faces, spared, out):
        graph = onnx.load(source)
        for tensor in graph.graph.initializer:
            if tensor.dims == [16, 8, 3, 3]:
                tensor.raw_data = (-onnx.numpy_helper.to_array(tensor)).tobytes()
        out.write_bytes(graph.SerializeToString())

    monkeypatch.setattr(quantize, "_write", write_inverted)
    with pytest.raises(InputError, match="costs this model too much"):
        export(run.model_path, "onnx", tmp_path / "small.onnx", quantize_on=data)
    assert list(tmp_path.iterdir()) == []


def test_a_model_with_keras_own_layer_names_exports_in_a_new_process(tmp_path):
    keras.backend.clear_session()
    photo = photo_input(16)
    maps = keras.layers.Add()([keras.layers.Conv2D(4, 3)(photo / 255) for _ in range(2)])
    features = keras.layers.GlobalAveragePooling2D(name=FEATURES)(maps)
    keras.Model(photo, classify(features)).save(tmp_path / "model.keras")
    keras.backend.clear_session()
    export(tmp_path / "model.keras", "onnx", tmp_path / "model.onnx", crop="16+0")
    assert Detector(tmp_path / "model.onnx").score_crop(scene(0, size=16)).cam.shape == (14, 14)
