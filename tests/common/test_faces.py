import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.detection import find_faces
from common.faces import Crop, Face, Status, assess, resize
from experiments.sample import portrait, scene

EYES = np.array([[222, 192], [302, 190]])  # in the portrait


@given(st.floats(-3.1, 3.1), st.floats(25, 150), st.sampled_from([Crop(64), Crop(256, 0.15)]))
def test_the_crop_levels_the_eyes_at_any_angle_and_size(angle, gap, crop):
    along = np.array([np.cos(angle), np.sin(angle)])
    first, second = 400 - along * gap / 2, 400 + along * gap / 2
    nose = 400 + np.array([-along[1], along[0]]) * gap * 0.7
    face = Face((0, 0, 800, 800), tuple(map(tuple, (second, second, first, first, nose))))
    photo = np.zeros((800, 800, 3), np.uint8)
    for eye, colour in ((first, (255, 0, 0)), (second, (0, 255, 0))):
        cv2.circle(photo, (eye * 16).astype(int), int(gap * 2), colour, -1, cv2.LINE_AA, shift=4)
    cut = crop.cut(photo, face)
    left, right = (np.argwhere(cut[..., n] > 127).mean(axis=0)[::-1] for n in (0, 1))
    assert left[0] < right[0]
    assert left[1] == pytest.approx(right[1], abs=0.015 * crop.size)
    assert crop.to_photo(face) @ [*left, 1] == pytest.approx(first, abs=0.04 * gap)


@pytest.mark.parametrize("scale", [0.4, 1, 5])
def test_the_eyes_are_found_at_any_size(scale):
    (face,) = find_faces(resize(portrait(), scale))
    assert face.eyes / scale == pytest.approx(EYES, abs=8)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_sideways_photo_gives_the_upright_crop(turns):
    upright, turned = scene(1), np.ascontiguousarray(np.rot90(scene(1), turns))
    crops = [Crop(64).cut(photo, find_faces(photo)[0]).astype(int) for photo in (upright, turned)]
    assert np.abs(crops[0] - crops[1]).mean() < 1


def test_a_tight_round_avatar_is_found():
    avatar = portrait()[135:325, 167:357].copy()
    avatar[np.hypot(*(np.indices((190, 190)) - 95)) > 95] = 255
    (face,) = find_faces(avatar)
    assert face.eyes + np.array([167, 135]) == pytest.approx(EYES, abs=10)


def test_small_faces_in_a_large_photo_are_all_found():
    photo = np.full((1800, 2400, 3), 120, np.uint8)
    corners = [(100, 100), (700, 1200), (1500, 400), (2100, 1500)]
    for seed, (left, top) in enumerate(corners):
        photo[top : top + 150, left : left + 150] = scene(seed, size=150)
    found = sorted(face.box[:2] for face in find_faces(photo))
    assert np.array(found) == pytest.approx(np.array(corners) + 40, abs=35)


def test_noise_and_slivers_hold_no_face():
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    assert [find_faces(photo) for photo in (noise, noise[:1, :1], noise[:2])] == [[], [], []]


def test_grey_and_tiny_faces_are_not_judged():
    colour = scene(0)
    photos = colour, np.repeat(colour[..., 1:2], 3, axis=2), resize(colour, 0.25)
    statuses = [assess(photo, find_faces(photo)[0]) for photo in photos]
    assert statuses == [Status.SCORED, Status.GREYSCALE, Status.TOO_SMALL]
