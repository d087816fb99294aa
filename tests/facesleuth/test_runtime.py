import subprocess
import sys

import keras
import numpy as np
import pytest

from common.nn.color import to_channels
from common.nn.layers import FEATURES, classify, photo_input
from facesleuth.export.to_onnx import write_onnx
from facesleuth.runtime import open_runtime, score_of


def test_colour_is_converted_in_float32(tmp_path):
    photo = photo_input(16)
    x = keras.layers.Conv2D(1, 1, use_bias=False)(to_channels(photo, "H,S,Cb", low=-1))
    model = keras.Model(photo, classify(keras.layers.GlobalAveragePooling2D(name=FEATURES)(x)))
    model.set_weights([np.reshape([0, 0, 128], (1, 1, 3, 1)), np.ones((1, 1)), np.zeros(1)])
    write_onnx(model, tmp_path / "cb.onnx")
    outputs = open_runtime(tmp_path / "cb.onnx")(np.full((16, 16, 3), (200, 40, 120), np.uint8))
    assert score_of(outputs) == pytest.approx(128 * (139.44 / 127.5 - 1), abs=0.05)


def test_threads_that_start_together_do_not_deadlock(onnx_model):
    script = """
import sys, threading, numpy, facesleuth
detector, together = facesleuth.Detector(sys.argv[1]), threading.Barrier(8)
def score():
    together.wait()
    sys.stdout.write(f"{detector.score_crop(numpy.zeros((64, 64, 3), 'uint8'))[0]}\\n")
for _ in range(8):
    threading.Thread(target=score).start()
"""
    scores = subprocess.check_output([sys.executable, "-c", script, onnx_model], timeout=60).split()
    assert scores == [scores[0]] * 8
