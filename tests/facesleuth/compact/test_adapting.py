import keras
import numpy as np
import pytest

from experiments.detector.bundle import write_bundle
from experiments.sample import scene
from facesleuth import Detector
from facesleuth.compact.model import Compact
from facesleuth.runtime import open_runtime

SHORT = ("--epochs", 1, "--batch-size", 8)
CROP = scene(0)[32:224, 32:224]


@pytest.fixture(scope="module")
def work(cli, data, tmp_path_factory):
    work = tmp_path_factory.mktemp("compact")
    cli("forge", data / "real", "--out", work / "forged")
    cli("train", "compact", work / "forged", "--weights", "none", *SHORT, "--out", work / "first")
    return work


def test_p_fake_is_split_between_the_two_kinds(work):
    result = Detector(work / "first/model.keras").scan(scene(0))
    assert min(result.p_generated, result.p_tampered) > 0
    assert result.p_generated + result.p_tampered == pytest.approx(result.p_fake)


def test_adapting_goes_on_from_the_model_and_remembers_its_photos(cli, data, work):
    options = ("--init", work / "first/model.keras", "--seed", 1, "--out", work / "second")
    cli("train", "compact", data, *SHORT, *options)
    first, second = (Detector(work / name / "model.keras") for name in ("first", "second"))
    before, after = (each.file.keras_model.get_layer("conv1").kernel for each in (first, second))
    assert 0 < np.abs(before - after).max() < 0.005
    assert second.card.trained_on.startswith(first.card.trained_on)


def test_only_compact_can_be_adapted(cli, data, work):
    options = ("--init", work / "first/model.keras", "--out", work / "no")
    assert (
        "--init takes the recipe compact" in cli("train", "tfid", data, *options, status=2).stderr
    )


def test_a_bundle_is_small_and_its_two_forms_agree(work, tmp_path):
    card = Detector(work / "first/model.keras").card
    write_bundle(Compact(weights=None), card, tmp_path / "detector.keras")
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 15e6
    expected = keras.saving.load_model(tmp_path / "detector.keras")(CROP[None].astype("f"))
    outputs = open_runtime(tmp_path / "detector.onnx", "onnxruntime")(CROP)
    for name, values in zip(("probabilities", "tampered", "mask"), expected, strict=True):
        np.testing.assert_allclose(outputs[name], values[0], atol=1e-3)
