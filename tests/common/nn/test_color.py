import colorsys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.channels import Channel, parse_channels
from common.errors import InputError
from common.nn.color import channel

TABLE = {  # R, G, B: H, S, V, Y, Cb, Cr
    (255, 0, 0): (0, 255, 255, 81.53, 90.26, 239.94),
    (0, 255, 0): (120, 255, 255, 144.52, 53.80, 34.16),
    (0, 0, 255): (240, 255, 255, 40.99, 239.94, 109.90),
    (255, 255, 255): (0, 0, 255, 235.05, 128, 128),
    (0, 0, 0): (0, 0, 0, 16, 128, 128),
    (224, 172, 138): (23.72, 97.90, 224, 173.78, 105.38, 153.24),
    (200, 40, 120): (330, 204, 200, 99.32, 139.44, 192.56),
}


def all_channels(rgb):
    return [float(channel(name, *np.float32(rgb))) for name in Channel]


@pytest.mark.parametrize(("rgb", "expected"), TABLE.items())
def test_the_colour_table(rgb, expected):
    assert all_channels(rgb) == pytest.approx([*rgb, *expected], abs=0.011)


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_hsv_is_the_standard_librarys(rgb):
    h, s, v = colorsys.rgb_to_hsv(*rgb)
    assert all_channels(rgb)[3:6] == pytest.approx([360 * h, 255 * s, v], abs=1e-3)


@pytest.mark.parametrize("names", ["H,S", "H,H,S", "H,S,X"])
def test_three_different_channels_are_needed(names):
    with pytest.raises(InputError, match="three different"):
        parse_channels(names)
