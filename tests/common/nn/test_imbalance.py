import keras
import numpy as np
import pytest
import tensorflow as tf
import xgboost

from common.nn.augment import augment
from common.nn.imbalance import class_weights, epoch_batches
from common.nn.trees import compile_trees, fit_trees
from common.recipe import Augmentation, Imbalance
from experiments.sample import scene

LABELS = np.array([0] * 1000 + [1] * 10)


def test_class_weights_even_out_the_classes():
    assert class_weights(LABELS, Imbalance.CLASS_WEIGHTS) == (1, 100)
    assert class_weights(LABELS, Imbalance.NONE) == (1, 1)


def test_balanced_batches_are_half_and_half_and_drawn_anew():
    first, second = (
        epoch_batches(LABELS, Imbalance.BALANCED_BATCHES, 32, np.random.default_rng(n))
        for n in (1, 2)
    )
    assert set(LABELS[first].sum(axis=1)) == {16}
    assert set(first.ravel()) >= set(range(1000, 1010))
    assert set(first.ravel()) != set(second.ravel())


def test_a_plain_epoch_has_every_photo():
    rows = epoch_batches(LABELS, Imbalance.NONE, 32, np.random.default_rng(0))
    assert set(rows.ravel()) == set(range(1010))


def test_the_seven_augmentations_vary_each_face_by_the_seed_alone():
    faces = tf.constant(np.stack([scene(0, size=64)] * 8))
    a, b, c = (augment(faces, Augmentation.SEVEN, tf.constant([0, n])).numpy() for n in (1, 1, 2))
    assert np.array_equal(a, b)
    assert len({face.tobytes() for face in (*a, *c)}) == 16
    assert 0 <= a.min() < a.max() <= 255
    assert np.abs(a.mean(axis=(1, 2, 3)) - faces.numpy().mean()).max() < 80  # still a photo


def test_compiled_trees_are_xgboosts_even_on_their_training_rows(tmp_path):
    rows = np.random.default_rng(0).normal(size=(5000, 20)).clip(0).astype("f")
    labels = (rows[:, 0] * rows[:, 1] > rows[:, 2] + 0.2).astype(int)
    booster = fit_trees(np.array_split(rows[:2500], 7), labels[:2500], tmp_path)
    features = keras.Input((20,))
    got = keras.Model(features, compile_trees(features, booster))(rows).numpy()[:, 0]
    expected = booster.predict(xgboost.DMatrix(rows), output_margin=True)
    assert booster.num_boosted_rounds() == 100
    assert np.isclose(got, expected, atol=1e-4).mean() > 0.998
    assert ((got > 0) == labels)[2500:].mean() == pytest.approx(1, abs=0.04)


def test_each_of_the_seven_spans_its_documented_range():
    faces = np.full((300, 100, 100, 3), 100, np.uint8)
    faces[:, 48:52, 28:32, 0] = faces[:, 48:52, 68:72, 1] = 200  # a red dot left of a green one
    varied = augment(tf.constant(faces), Augmentation.SEVEN, tf.constant([0, 1])).numpy()
    places = np.arange(100) + 1j * np.arange(100)[:, None]
    dots = (varied[..., :2].astype(int) - varied[..., 2:] - 30).clip(0)
    red, green = ((dots * places[..., None]).sum(axis=(1, 2)) / dots.sum(axis=(1, 2))).T
    step, shift = green - red, (green + red) / 2 - (49.5 + 49.5j)
    assert (step.real < 0).mean() == pytest.approx(0.5, abs=0.1)
    for values, reach in (
        (np.degrees(np.arctan(step.imag / step.real)), 10),
        (abs(step) / 40 - 1, 0.1),
        (shift.real, 10),
        (shift.imag, 10),
        (varied[..., 2].mean(axis=(1, 2)) / 100 - 1, 0.2),
    ):
        assert (values.min(), values.max()) == pytest.approx((-reach, reach), rel=0.12)
    assert varied[..., 2].std(axis=(1, 2)).max() == pytest.approx(4, rel=0.05)


def test_flipping_mirrors_some_faces_and_leaves_the_rest():
    face = scene(0, size=64)
    faces = tf.constant(np.stack([face] * 16))
    varied = augment(faces, Augmentation.FLIP, tf.constant([0, 1])).numpy()
    assert {each.tobytes() for each in varied} == {face.tobytes(), face[:, ::-1].tobytes()}
