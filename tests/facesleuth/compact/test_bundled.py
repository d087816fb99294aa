import json
import subprocess
import sys

import numpy as np
import pytest

from common.detection import find_faces
from common.heatmaps import Grid, Heatmap
from experiments import demo
from experiments.detector.bundle import write_bundle
from experiments.sample import generated, portrait, scene, tampered
from facesleuth import Detector
from facesleuth.compact import BUNDLED_KERAS, forger
from facesleuth.compact.portrait import Portrait
from facesleuth.model_file import ModelFile
from facesleuth.runtime import open_runtime

PINNED = ((scene, -3.059), (generated, -2.123), (tampered, -2.878))


@pytest.fixture(scope="module")
def bundled():
    return Detector()


def centre_of(photo):
    return photo[32:224, 32:224]


def test_the_weights_fit_in_15_mb():
    assert sum(file.stat().st_size for file in BUNDLED_KERAS.parent.iterdir()) <= 15e6


@pytest.mark.parametrize(("draw", "score"), PINNED)
def test_scores_are_pinned(bundled, draw, score):
    assert bundled.score_crop(centre_of(draw(1))).score == pytest.approx(score, abs=0.02)


def test_the_keras_and_onnx_forms_agree(bundled):
    import keras

    crops = np.stack([centre_of(draw(2)) for draw, _ in PINNED])
    expected = keras.saving.load_model(BUNDLED_KERAS).predict(crops, verbose=0)
    runtime = open_runtime(bundled.file.path, "onnxruntime")
    for name, values in zip(("probabilities", "tampered", "mask"), expected, strict=True):
        np.testing.assert_allclose([runtime(crop)[name] for crop in crops], values, atol=2e-3)
    assert ModelFile(BUNDLED_KERAS).card == bundled.card


def test_bundling_the_bundle_again_changes_no_score(bundled, tmp_path):
    write_bundle(bundled.file.keras_model, bundled.card, tmp_path / "again.keras")
    again, crop = Detector(tmp_path / "again.onnx"), centre_of(scene(3))
    assert again.score_crop(crop).score == pytest.approx(bundled.score_crop(crop).score, abs=1e-3)


def test_a_scan_needs_no_model_and_no_tensorflow(fresh):
    command = [sys.executable, "-X", "importtime", "-m", "facesleuth", "scan", fresh("real")]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "dlib" in imported
    assert not imported & {"tensorflow", "keras"}
    row = json.loads(done.stdout)
    assert row["calibrated"]
    assert row["p_generated"] + row["p_tampered"] == pytest.approx(row["p_fake"])


def test_the_mask_finds_forgeries_of_a_portrait_that_it_never_saw(bundled):
    original, crop = Portrait(portrait(), find_faces(portrait())[0]), bundled.card.crop
    assert bundled.scan(original.pixels).verdict == "no_sign"
    flagged = []
    for seed in range(10):
        made = forger.forge(original, None, np.random.default_rng(seed))
        face = bundled.scan(made.fake.pixels).faces[0]
        if face.verdict == "flagged":
            heat = Heatmap(np.array(face.mask), Grid.tiling(crop.size, len(face.mask)))
            peak = heat.spread(made.mask.shape, crop.to_photo(face.face)).argmax()
            flagged.append((face.kind, bool(made.mask.flat[peak])))
    assert len(flagged) >= 5
    assert set(flagged) == {("tampered", True)}


def test_real_photos_alone_adapt_it(bundled, cli, fresh, tmp_path):
    cli("forge", fresh("real", 12), "--out", tmp_path / "forged")
    options = ("--init", "bundled", "--epochs", 1, "--batch-size", 8, "--out", tmp_path / "run")
    cli("train", "compact", tmp_path / "forged", *options)
    adapted = Detector(tmp_path / "run/model.keras")
    assert adapted.card.terms.startswith(bundled.card.terms)
    assert adapted.card.trained_on.startswith(bundled.card.trained_on)
    assert adapted.card.training["recipe"]["init"] == BUNDLED_KERAS.name
    crop = bundled.card.crop.cut(portrait(), find_faces(portrait())[0])
    before, after = (each.score_crop(crop).cam.ravel() for each in (bundled, adapted))
    assert not np.allclose(before, after, atol=1e-4)
    assert np.corrcoef(before, after)[0, 1] > 0.9


def test_only_compact_can_start_from_it(cli, data, tmp_path):
    options = ("--init", "bundled", "--profile", "cpu", "--out", tmp_path)
    done = cli("train", "tfid", data, *options, status=2)
    assert "--init takes the recipe compact" in done.stderr


def test_the_demo_has_every_kind_of_row(tmp_path, capsys):
    demo.main(tmp_path)
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()[:-1]]
    assert {row["status"] for row in rows} == {"scored", "greyscale", "no_face", "error"}
    assert {row["verdict"] for row in rows} == {"flagged", "no_sign", None}
    assert (tmp_path / "report.html").exists()
