import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from common.errors import InputError
from common.face_cache import read_crop
from common.nn import epochs
from common.nn.device import find_device, gpu_policy
from common.nn.layers import score_model
from common.nn.pipeline import Inputs
from common.nn.trainer import Trainer
from common.nn.training import train
from common.recipe import Augmentation, Imbalance
from common.records import Split
from common.runs import best_epoch
from tests.tiny import RECIPE


def scores_of(run, samples):
    faces = np.stack([read_crop(sample, RECIPE.crop) for sample in samples])
    return score_model(keras.saving.load_model(run.model_path))(faces).numpy()[:, 0]


def test_a_run_learns_and_leaves_its_files(run):
    assert run.metrics().auc.value > 0.9
    names = "curves.png history.csv model.keras predictions.csv run.json tensorboard"
    assert sorted(path.name for path in run.folder.iterdir()) == names.split()


def test_the_saved_model_is_the_best_epochs(run, splits):
    labels, stored = run.predictions(Split.VAL)
    assert scores_of(run, splits.val) == pytest.approx(stored, abs=0.15)
    loss = np.logaddexp(0, stored * (1 - 2 * labels)).mean()
    assert loss == pytest.approx(best_epoch(run.history()).val_loss)


def test_a_killed_run_resumes_to_the_same_weights(run, splits, tmp_path, monkeypatch):
    def die(epoch, _):
        if epoch.epoch == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(epochs, "_log", die)
    with pytest.raises(KeyboardInterrupt):
        train(RECIPE, splits, 0, tmp_path)
    resumed = train(RECIPE, splits, 0, tmp_path)
    assert resumed.predictions()[1] == pytest.approx(run.predictions()[1], abs=1e-4)


def test_a_best_epoch_from_before_the_kill_is_kept(splits, tmp_path, monkeypatch):
    def die(epoch, _):
        if epoch.epoch == 1:
            monkeypatch.setattr(epochs.Predictor, "scores", worse)
            raise KeyboardInterrupt
        monkeypatch.undo()

    def worse(_, inputs):
        return -1.0 * inputs.labels

    recipe = replace(RECIPE, epochs=2)
    monkeypatch.setattr(epochs, "_log", die)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, splits, 0, tmp_path)
    run = train(recipe, splits, 0, tmp_path)
    labels, scores = run.predictions(Split.VAL)
    loss = np.logaddexp(0, scores * (1 - 2 * labels)).mean()
    assert loss == pytest.approx(run.history()[0].val_loss)


def test_a_finished_run_is_reused_and_never_overwritten(run, splits):
    before = run.model_path.stat().st_mtime_ns
    train(RECIPE, splits, 0, run.folder)
    with pytest.raises(InputError, match="another recipe, data or seed"):
        train(RECIPE, splits, 1, run.folder)
    assert run.model_path.stat().st_mtime_ns == before


@pytest.mark.parametrize("method", [m for m in Imbalance if m is not Imbalance.NONE])
def test_each_imbalance_method_trains_and_saves_what_it_scored(method, splits, tmp_path):
    run = train(RECIPE.against_imbalance(method), splits, 0, tmp_path)
    assert run.metrics().auc.value > 0.7
    assert scores_of(run, splits.test) == pytest.approx(run.predictions()[1], abs=0.15)
    if method is Imbalance.XGBOOST:
        script = (
            "import sys, keras, numpy; model = keras.saving.load_model(sys.argv[1]);"
            "model(numpy.zeros((1, 64, 64, 3))); assert not {'common', 'xgboost'} & {*sys.modules}"
        )
        subprocess.run([sys.executable, "-I", "-c", script, run.model_path], check=True)


def test_class_weights_count_each_of_2_fakes_7_times_among_14_real_faces(splits):
    reals, fakes = ([s for s in splits.train if s.record.label == label] for label in (0, 1))
    inputs = Inputs.of_crops(reals[:14] + fakes[:2], RECIPE.crop)
    model = score_model(RECIPE.build())
    kernel, _ = model.get_layer("logits").get_weights()
    model.get_layer("logits").set_weights([0 * kernel, np.array([-2.0])])
    recipe = replace(RECIPE, batch_size=16).against_imbalance(Imbalance.CLASS_WEIGHTS)
    loss, _ = Trainer(model, recipe, inputs, 0, find_device()).run_epoch(1)
    assert loss == pytest.approx(np.logaddexp(0, [-2, 2]) @ [14, 2 * 7] / 16, rel=0.01)


def test_a_network_that_trains_on_patches_scores_whole_faces(splits, tmp_path):
    faces = Inputs.of_crops(splits.train, RECIPE.crop)
    patch = next(iter(faces.batches(np.array([[0]]), Augmentation.PATCH)))[0].numpy()[0]
    windows = sliding_window_view(read_crop(splits.train[0], RECIPE.crop), (32, 32, 3))
    assert any((windows == p).all(axis=(3, 4, 5)).any() for p in (patch, patch[:, ::-1]))
    run = train(replace(RECIPE, augmentation=Augmentation.PATCH), splits, 0, tmp_path)
    assert run.metrics().auc.value > 0.9
    assert scores_of(run, splits.test) == pytest.approx(run.predictions()[1], abs=0.15)


def test_a_frozen_backbone_stays_as_it_was(splits, tmp_path):
    run = train(replace(RECIPE, frozen=True), splits, 0, tmp_path)
    keras.utils.set_random_seed(0)
    pairs = zip(
        RECIPE.build().weights, keras.saving.load_model(run.model_path).weights, strict=True
    )
    assert [np.array_equal(*pair) for pair in pairs] == [True] * 8 + [False] * 2
    assert scores_of(run, splits.test) == pytest.approx(run.predictions()[1], abs=0.05)


def test_trees_go_on_a_frozen_backbone_too(splits, tmp_path):
    run = train(replace(RECIPE, frozen=True, imbalance=Imbalance.XGBOOST), splits, 0, tmp_path)
    assert scores_of(run, splits.test) == pytest.approx(run.predictions()[1], abs=1e-3)


def test_gpus_get_the_mixed_precision_that_they_have():
    assert list(map(gpu_policy, (6, 7, 9))) == ["float32", "mixed_float16", "mixed_bfloat16"]
