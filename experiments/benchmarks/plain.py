"""The baselines: what people write with the libraries alone, at their default settings."""

import importlib.util
import math
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import dlib
import numpy as np

BATCH = 32


def faces(folder: str, size: int) -> Iterator[tuple[Path, Any, Any]]:
    """Each photo that has a face, with the largest one's box and its levelled BGR crop."""
    spec = importlib.util.find_spec("face_recognition_models")
    assert spec
    models = Path(str(spec.origin)).parent / "models"
    detect = dlib.get_frontal_face_detector()
    place = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    for path in sorted(Path(folder).rglob("*.jpg")):
        photo: Any = cv2.imread(str(path))
        grey = cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY)
        if boxes := detect(grey):
            box = max(boxes, key=lambda box: box.area())
            marks, centre = place(grey, box), (box.center().x, box.center().y)
            eyes = marks.part(0) - marks.part(2)
            angle = math.degrees(math.atan2(eyes.y, eyes.x))
            matrix = cv2.getRotationMatrix2D(centre, angle, size / box.width() / 1.3)
            matrix[:, 2] += np.subtract(size / 2, centre)
            yield path, box, cv2.warpAffine(photo, matrix, (size, size))


def prepare(folder: str, out: str) -> dict[str, tuple[int, int]]:
    """Write the crops losslessly, and return each face's centre."""
    centres = {}
    for n, (path, box, crop) in enumerate(faces(folder, 256)):
        cv2.imwrite(f"{out}/{n}.png", crop)
        centres[str(path)] = box.center().x, box.center().y
    return centres


def scan(folder: str, model_path: str) -> dict[str, float]:
    import keras

    model = keras.saving.load_model(model_path)
    scores: dict[str, float] = {}
    found = faces(folder, model.input.shape[1])
    while batch := list(islice(found, BATCH)):
        outputs = model.predict(np.stack([crop[..., ::-1] for *_, crop in batch]), verbose=0)
        scores |= {str(path): float(p[-1]) for (path, *_), p in zip(batch, outputs, strict=True)}
    return scores


def evaluate(folder: str, model_path: str) -> float:
    from sklearn.metrics import roc_auc_score

    scores = scan(folder, model_path)
    return float(roc_auc_score([Path(p).parent.name == "fake" for p in scores], [*scores.values()]))


def cam(folder: str, model_path: str, out: str) -> None:
    """Grad-CAM on the crop."""
    import keras
    import tensorflow as tf

    model, size = keras.saving.load_model(model_path), 256
    probe = keras.Model(model.input, [model.get_layer("features").input, model.output])
    for n, (*_, crop) in enumerate(faces(folder, size)):
        with tf.GradientTape() as tape:
            maps, output = probe(crop[None, ..., ::-1].astype(np.float32))
            p_fake = output[0, -1]
        heat = (maps[0].numpy() @ tape.gradient(p_fake, maps)[0].numpy().mean(axis=(0, 1))).clip(0)
        heat = cv2.resize(heat / (heat.max() or 1) * 255, (size, size)).astype(np.uint8)
        cv2.imwrite(f"{out}/{n}.png", crop // 2 + cv2.applyColorMap(heat, cv2.COLORMAP_JET) // 2)


def export(model_path: str, out: str) -> None:
    import keras

    model = keras.saving.load_model(model_path)
    model(np.zeros((1, *model.input.shape[1:])))
    model.export(out, format="onnx", verbose=False)


def predict(model_path: str, count: int) -> float:
    """Faces a second."""
    import keras

    model = keras.saving.load_model(model_path)
    crops = noise(count, model.input.shape[1])
    model.predict(crops[: 2 * BATCH], BATCH, verbose=0)
    start = time.perf_counter()
    model.predict(crops, BATCH, verbose=0)
    return count / (time.perf_counter() - start)


def train(name: str, steps: int, onednn: bool) -> float:
    """Faces a second through ``fit``, from memory, with oneDNN on or as TensorFlow chooses."""
    from common.cpu import use_onednn
    from facesleuth.recipes import recipe_named

    if onednn:
        use_onednn()
    model = recipe_named(name).build()
    loss = (
        "binary_crossentropy" if model.output.shape[1] == 1 else "sparse_categorical_crossentropy"
    )
    model.compile("adam", loss)
    crops, labels = noise(steps * BATCH, model.input.shape[1]), np.arange(steps * BATCH) % 2
    model.fit(crops[: 2 * BATCH], labels[: 2 * BATCH], BATCH, verbose=0)
    start = time.perf_counter()
    model.fit(crops, labels, BATCH, verbose=0)
    return len(crops) / (time.perf_counter() - start)


def noise(count: int, size: int) -> Any:
    return np.random.default_rng(0).integers(0, 256, (count, size, size, 3), np.uint8)
