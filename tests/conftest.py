import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image

from common.datasets import read_data
from common.face_cache import prepare
from common.splits import split
from experiments.sample import generated, scene, write_sample
from facesleuth import Detector
from tests.tiny import RECIPE

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    os.environ["FACESLEUTH_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    os.environ.pop("FACESLEUTH_MODEL", None)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("data"), 30)


@pytest.fixture(scope="session")
def splits(data):
    return split(prepare(read_data(data), [RECIPE.crop]).faces)


@pytest.fixture(scope="session")
def run(splits, tmp_path_factory):
    from common.nn.training import train

    return train(RECIPE, splits, 0, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def detector(run):
    return Detector(run.model_path)


@pytest.fixture(scope="session")
def onnx_model(run, tmp_path_factory):
    from facesleuth.export.write import export

    path = tmp_path_factory.mktemp("onnx") / "model.onnx"
    export(run.model_path, "onnx", path)
    return path


@pytest.fixture
def fresh(tmp_path):
    """Writes photos that no model has seen: fresh("real", 3)."""
    seeds = iter(range(1000, 9999))

    def write(folder, count=1):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for _, seed in zip(range(count), seeds, strict=False):
            photo = generated(seed) if "fake" in folder else scene(seed)
            Image.fromarray(photo).save(tmp_path / folder / f"{seed}.jpg", quality=92)
        return tmp_path / folder

    return write


@pytest.fixture(scope="session")
def cli():
    def call(*arguments, status=0, **options):
        command = [sys.executable, "-m", "facesleuth", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=180, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return call
