"""Our side of each benchmark, through the Python interface."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from common.cpu import use_onednn
from common.datasets import read_data
from common.faces import Crop
from common.parallel import map_threads
from common.recipe import Augmentation, Profile
from facesleuth.recipes import recipe_named

if TYPE_CHECKING:
    from common.nn.pipeline import Inputs


def prepare(folder: str) -> None:
    from facesleuth.prepare import prepare_data

    prepare_data(folder, [recipe_named("tfid").crop])


def same_faces(centres: dict[str, tuple[int, int]]) -> int:
    """On how many photos our main face is the one that the plain loop found."""
    from common.detection import find_faces
    from common.images import decode

    def agrees(path: str) -> bool:
        (x, y), faces = centres[path], find_faces(decode(path), every=False)
        return any(f.box[0] < x < f.box[2] and f.box[1] < y < f.box[3] for f in faces)

    return sum(map_threads(agrees, centres))


def scan(folder: str, model: str) -> int:
    from facesleuth import Detector

    return sum(bool(r.faces) for r in Detector(model).scan_many(Path(folder).rglob("*.jpg")))


def predict(model: str, count: int) -> float:
    """Faces a second."""
    from experiments.benchmarks.plain import noise
    from facesleuth import Detector

    detector = Detector(model)
    crops = noise(count, detector.card.crop.size)
    list(map_threads(detector.score_crop, crops[:64]))
    start = time.perf_counter()
    list(map_threads(detector.score_crop, crops))
    return count / (time.perf_counter() - start)


def train(name: str, steps: int, folder: str) -> float:
    """Faces a second, read from the face cache."""
    use_onednn()
    from common.nn.device import find_device
    from common.nn.layers import score_model
    from common.nn.trainer import Trainer

    device, recipe = find_device(), recipe_named(name, Profile.PAPER)
    inputs = _inputs(folder, recipe.crop, steps * recipe.batch_size)
    trainer = Trainer(score_model(recipe.build()), recipe, inputs, 0, device)
    trainer.run_epoch(1)
    start = time.perf_counter()
    trainer.run_epoch(2)
    return len(inputs) / (time.perf_counter() - start)


def pipeline(folder: str, augmentation: str) -> float:
    """Faces of 256 px a second."""
    import numpy as np

    inputs = _inputs(folder, recipe_named("tfid").crop, 6400)
    start = time.perf_counter()
    for _ in inputs.batches(np.arange(len(inputs)).reshape(-1, 32), Augmentation(augmentation)):
        pass
    return len(inputs) / (time.perf_counter() - start)


def _inputs(folder: str, crop: Crop, count: int) -> "Inputs":
    from common.face_cache import prepare
    from common.nn.pipeline import Inputs

    faces = prepare(read_data(folder), [crop]).faces
    return Inputs.of_crops([faces[n * 7 % len(faces)] for n in range(count)], crop)
