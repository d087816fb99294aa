"""Two replicas must end where one does. The model has no batch norm, which is per replica."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from common.recipe import WarmStart
from common.runs import Run
from tests.tiny import RECIPE


def Plain():
    import keras

    from common.nn.layers import FEATURES, classify, photo_input

    photo = photo_input(64)
    x = keras.layers.Conv2D(4, 3, activation="tanh", name="early")(photo / 255)
    return keras.Model(photo, classify(keras.layers.GlobalMaxPooling2D(name=FEATURES)(x)))


def start(data, out, mode, **environment):
    environment = {**os.environ, "FACESLEUTH_FLOAT32": "1", **environment}
    return subprocess.Popen([sys.executable, __file__, data, out, mode], env=environment)


def finish(*processes):
    try:
        assert [process.wait(180) for process in processes] == [0] * len(processes)
    finally:
        for process in processes:
            process.kill()


@pytest.fixture(scope="module")
def alone(data, splits, tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    finish(start(data, out, "plain"))
    return Run(out).predictions()[1]


def test_two_devices(data, alone, tmp_path):
    finish(start(data, tmp_path, "two-devices"))
    assert "2 replicas" in Run(tmp_path).summary["device"]
    assert Run(tmp_path).predictions()[1] == pytest.approx(alone, abs=1e-3)
    assert Run(tmp_path / "warm").finished


def test_two_machines(data, alone, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{each.getsockname()[1]}" for each in (a, b)]}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": n}} for n in (0, 1)]
    finish(*(start(data, tmp_path, "two-machines", TF_CONFIG=json.dumps(c)) for c in configs))
    assert "2 replicas" in Run(tmp_path).summary["device"]
    assert Run(tmp_path).predictions()[1] == pytest.approx(alone, abs=1e-3)
    assert Run(tmp_path / "warm").finished


if __name__ == "__main__":
    import tensorflow as tf

    from common.datasets import read_data
    from common.face_cache import prepare
    from common.nn.training import train
    from common.splits import split

    _, data, out, mode = sys.argv
    if mode == "two-devices":
        (cpu,) = tf.config.list_physical_devices("CPU")
        tf.config.set_logical_device_configuration(
            cpu, [tf.config.LogicalDeviceConfiguration()] * 2
        )
    faces = split(prepare(read_data(data), [RECIPE.crop]).faces)
    plain = replace(RECIPE, builder="__main__:Plain", epochs=2)
    train(plain, faces, 0, Path(out))
    if mode != "plain":
        train(
            replace(RECIPE, epochs=1, warm_start=WarmStart("pool", 32, 1)),
            faces,
            0,
            Path(out, "warm"),
        )
