from dataclasses import replace

import keras
import numpy as np
import pytest

from common.metrics import auc
from common.nn.device import find_device
from common.nn.layers import score_model
from common.nn.muon import orthogonalise
from common.nn.patch_model import PatchModel
from common.nn.pipeline import Inputs
from common.nn.warm_start import warm_start
from common.recipe import WarmStart
from tests.tiny import RECIPE, Tiny
from tfid import TFID


def test_orthogonalising_keeps_the_singular_vectors_and_levels_the_values():
    matrix = np.random.default_rng(0).normal(size=(40, 8)) * np.geomspace(1, 30, 8)
    u, _, v = np.linalg.svd(matrix, full_matrices=False)
    got = u.T @ orthogonalise(matrix.astype("f")).numpy() @ v.T
    assert got == pytest.approx(np.diag(np.diag(got)), abs=1e-3)
    assert np.diag(got) == pytest.approx(1, abs=0.35)


def test_handing_back_keeps_the_function():
    model, random = TFID(), np.random.default_rng(0)
    small = PatchModel(model, "maxpool_2", 256)
    weights = [
        w if w.ndim > 1 else random.uniform(0.1, 1, w.shape) for w in small.model.get_weights()
    ]
    small.hand_back(weights)
    photo = random.uniform(0, 255, (1, 256, 256, 3))
    expected = keras.Model(small.model.input, small.model.layers[-2].input)(photo)
    got = keras.Model(model.input, model.get_layer("maxpool_2").output)(photo)
    assert np.max(expected) > 0
    np.testing.assert_allclose(got, expected, atol=1e-4)


def test_a_warm_start_leaves_a_filter_that_sees_the_fakes(splits):
    model, inputs = score_model(Tiny()), Inputs.of_crops(splits.train, RECIPE.crop)
    warm_start(
        model, replace(RECIPE, warm_start=WarmStart("pool", 32, 4)), inputs, 0, find_device()
    )
    ((faces, _),) = inputs.batches(np.arange(len(inputs))[None])
    maps = keras.Model(model.input, model.get_layer("pool").output)(faces).numpy()
    assert max(auc(inputs.labels, response).value for response in maps.mean(axis=(1, 2)).T) > 0.95
