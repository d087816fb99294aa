import keras
import numpy as np
import pytest

from common.heatmaps import Grid, Heatmap, occlusion
from common.nn.cam import exact_cam, grad_cam
from common.nn.layers import LOGITS, fake_logit, score_model
from tests.tiny import Tiny
from tfid import TFID
from xception_hsc import XceptionHSC


@pytest.mark.parametrize("build", [TFID, lambda: XceptionHSC(size=64)], ids=["tfid", "xception"])
def test_the_cam_plus_the_bias_is_the_logit(build):
    model, random = build(), np.random.default_rng(0)
    head = model.get_layer(LOGITS)
    head.set_weights([random.normal(size=weight.shape) for weight in head.weights])
    shares, _, bias = exact_cam(model)
    photos = random.uniform(0, 255, (2, *model.input.shape[1:]))
    cam, score = keras.Model(model.input, [shares, fake_logit(model)])(photos, training=True)
    assert np.abs(cam).sum() > 1
    np.testing.assert_allclose(np.sum(cam, (1, 2)) + bias, score[:, 0], rtol=1e-3, atol=1e-3)


def test_tfids_cells_lie_where_their_receptive_fields_do():
    assert exact_cam(TFID())[1] == Grid(first=90.5, step=32)


@pytest.fixture(scope="module")
def patch_finder():
    keras.utils.set_random_seed(0)
    random, labels = np.random.default_rng(0), np.arange(128) % 2
    photos = random.normal(128, 5, (128, 64, 64, 3))
    for photo, (top, left) in zip(photos[1::2], random.integers(0, 48, (64, 2)), strict=True):
        photo[top : top + 16, left : left + 16] = (30, 30, 230)
    model = Tiny()
    scorer = score_model(model)
    scorer.compile(keras.optimizers.Adam(0.02), keras.losses.BinaryCrossentropy(from_logits=True))
    scorer.fit(photos, labels, batch_size=8, epochs=20, verbose=0)
    return model


@pytest.mark.parametrize(("top", "left"), [(6, 40), (42, 10)])
def test_every_kind_of_map_lands_on_a_planted_patch(patch_finder, top, left):
    face = np.random.default_rng(1).normal(128, 5, (64, 64, 3)).astype(np.uint8)
    face[top : top + 16, left : left + 16] = (30, 30, 230)
    shares, grid, _ = exact_cam(patch_finder)
    exact = Heatmap(keras.Model(patch_finder.input, shares)(face[None]).numpy()[0], grid)
    scorer = score_model(patch_finder)
    covered = occlusion(lambda photo: float(scorer(photo[None])[0, 0]), face)
    for heat in (exact, grad_cam(patch_finder, face), covered):
        peak = np.unravel_index(heat.spread(face.shape).argmax(), (64, 64))
        assert peak == pytest.approx((top + 8, left + 8), abs=11)
