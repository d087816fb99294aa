import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from common.nn.fast.fourier import correlate
from common.nn.fast.layers import ByteDropout, FusedAdam
from common.nn.fast.twin import make_twin, weights_as_used
from common.nn.layers import score_model
from tfid import TFID
from xception_hsc import XceptionHSC


@pytest.mark.parametrize(("side", "taps"), [(12, 5), (13, 7), (9, 9)])
def test_the_fourier_convolution_is_the_direct_one(side, taps):
    random = np.random.default_rng(0)
    x = random.normal(size=(2, side, side, 3)).astype("f")
    kernel = random.normal(size=(taps, taps, 3, 4)).astype("f")
    got = correlate(tf.transpose(x, (1, 2, 3, 0)), tf.constant(kernel))
    expected = tf.nn.conv2d(x, kernel, 1, "VALID")
    np.testing.assert_allclose(tf.transpose(got, (3, 0, 1, 2)), expected, atol=2e-4)


def scores_and_gradients(model, photos):
    with tf.GradientTape() as tape:
        scores = model(photos, training=True)[:, 0]
        loss = tf.reduce_mean(tf.nn.softplus(scores * (np.arange(len(photos)) % 2 * 2 - 1.0)))
    return scores.numpy(), [g.numpy() for g in tape.gradient(loss, model.trainable_weights)]


@pytest.mark.parametrize("build", [TFID, lambda: XceptionHSC(size=64)], ids=["tfid", "xception"])
def test_the_twin_has_the_stock_models_outputs_and_gradients(build):
    keras.utils.set_random_seed(0)
    model = score_model(build())
    for layer in model.layers:
        if isinstance(layer, layers.Dropout):
            layer.rate = 0.0
    photos = tf.random.uniform((16, *model.input.shape[1:]), 0, 255)
    scores, gradients = scores_and_gradients(model, photos)

    got, got_gradients = scores_and_gradients(make_twin(model, "float32"), photos)
    np.testing.assert_allclose(got, scores, atol=2e-3)
    for ours, theirs in zip(got_gradients, gradients, strict=True):
        stock_part = ours[tuple(map(slice, theirs.shape))]
        assert np.linalg.norm(stock_part - theirs) <= 0.05 * np.linalg.norm(theirs) + 1e-5
        assert np.count_nonzero(ours) == np.count_nonzero(stock_part)

    rounded = make_twin(model, "mixed_bfloat16")(photos, training=True)[:, 0]
    assert np.corrcoef(rounded, scores)[0, 1] > 0.9


def test_weights_from_a_bfloat16_twin_give_its_function_in_float32():
    photo = keras.Input((2,))
    model = keras.Model(photo, layers.Dense(1, use_bias=False)(photo))
    model.set_weights([np.array([[1001.0], [-1000.0]])])  # bfloat16 takes both for 1000
    twin = make_twin(model, "mixed_bfloat16")
    model.set_weights(weights_as_used(twin))
    assert float(model(np.ones((1, 2)))[0, 0]) == float(twin(np.ones((1, 2)))[0, 0]) == 0


def test_byte_dropout_drops_its_rate_and_keeps_the_mean():
    layer = ByteDropout(0.2, seed=0)
    out = np.array([layer(tf.ones((101, 99)), training=True) for _ in range(40)])
    assert ((out == 0).mean(), out.mean()) == pytest.approx((0.2, 1), abs=0.003)
    assert not np.array_equal(out[0], out[1])


def test_fused_adam_takes_the_steps_of_keras_adam():
    ends = []
    for optimizer in (keras.optimizers.Adam(0.1), FusedAdam(0.1)):
        weight = keras.Variable([1.0, -2.0, 0.5])
        for _ in range(5):
            optimizer.apply([weight**3], [weight])
        ends.append(weight.numpy())
    np.testing.assert_allclose(*ends, atol=1e-5)
