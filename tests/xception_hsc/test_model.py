import keras
import numpy as np
import pytest

from xception_hsc import XceptionHSC


def test_without_attention_it_is_the_xception_of_keras():
    theirs = keras.applications.Xception(False, None, input_shape=(80, 80, 3), pooling="avg")
    whole = XceptionHSC(channels="R,G,B", se=None, size=80)
    ours = keras.Model(whole.input, whole.get_layer("features").output)
    assert ours.count_params() == 20_861_480
    ours.set_weights(theirs.get_weights())
    photos = np.random.default_rng(0).uniform(0, 255, (4, 80, 80, 3))
    expected = theirs(photos / 127.5 - 1, training=True)
    assert np.std(expected) > 0.03
    np.testing.assert_allclose(ours(photos, training=True), expected, atol=1e-3)


@pytest.mark.parametrize(("flow", "width"), [("entry", 64), ("middle", 728), ("exit", 2048)])
def test_attention_sits_in_the_flow_asked_for(flow, width):
    model = XceptionHSC(se=flow, size=64)
    assert model.get_layer(f"{flow}_se_reduce").kernel.shape == (width, width // 16)


def test_by_default_it_reads_h_s_and_cb_from_minus_one_to_one():
    model = XceptionHSC()
    seen = keras.Model(model.input, model.get_layer("scale").output)
    got = seen(np.full((1, 128, 128, 3), (200, 40, 120))).numpy()[0, 0, 0]
    assert got == pytest.approx(np.array([330 / 360, 204 / 255, 139.44 / 255]) * 2 - 1, abs=1e-4)
    assert model.get_layer("entry_se_gate").units == 64
