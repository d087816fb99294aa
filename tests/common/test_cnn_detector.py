import dlib
import numpy as np
import pytest

from common import detection
from common.faces import resize
from experiments.sample import scene


@pytest.fixture(scope="module")
def oracle():
    return dlib.cnn_face_detection_model_v1(detection._model_file("mmod_human_face_detector.dat"))


@pytest.mark.parametrize(("size", "count"), [(170, 1), (230, 1), (300, 1), (170, 2)])
def test_boxes_and_confidences_are_dlibs(oracle, size, count):
    picture = np.hstack([scene(seed, size=size) for seed in range(count)])
    expected, found = oracle(picture, 0), detection._cnn(picture)
    assert len(found) == len(expected) == count
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.box.tolist() == detection._corners(theirs.rect).tolist()
        assert ours.confidence == pytest.approx(theirs.confidence, abs=0.01)


@pytest.mark.parametrize("shape", [(40, 40), (39, 300), (41, 300), (300, 40)])
def test_a_narrow_picture_holds_no_face(shape):
    assert detection._cnn(resize(scene(0), 2)[: shape[0], : shape[1]]) == []
