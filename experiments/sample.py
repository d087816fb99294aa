"""Photos made on the spot from one public-domain portrait. They show the pipeline, no more.

The portrait is the US Navy's of Grace Hopper, which matplotlib ships.
"""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image

from common.images import Pixels, decode
from common.records import Label

_CENTRE, _WIDTH = (262, 225), 215  # of the face in the portrait
_PARTS = ((222, 192), (302, 192), (262, 240), (262, 285))  # eyes, nose, mouth


@cache
def portrait() -> Pixels:
    return decode(Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg"))


def scene(seed: int, *, size: int = 256, face: Pixels | None = None) -> Pixels:
    """The portrait, moved, turned and tinted, on a background of its own."""
    random = np.random.default_rng(seed)
    face = portrait() if face is None else face
    blobs = random.uniform(0, 255, (12, 12, 3)).astype(np.float32)
    background = cv2.resize(blobs, (size, size), interpolation=cv2.INTER_CUBIC)
    scale = random.uniform(0.46, 0.56) * size / _WIDTH
    matrix = cv2.getRotationMatrix2D(_CENTRE, random.uniform(-8, 8), scale)
    matrix[:, 2] = matrix[:, 2] + size * random.uniform(0.42, 0.58, 2) - _CENTRE
    oval = cv2.ellipse(np.zeros(face.shape[:2], np.float32), (_CENTRE, (270, 330), 0), 1, -1)
    alpha = cv2.warpAffine(cv2.GaussianBlur(oval, (0, 0), 6), matrix, (size, size))[..., None]
    head = cv2.warpAffine(face, matrix, (size, size)) * random.uniform(0.85, 1.1, 3)
    return np.asarray((alpha * head + (1 - alpha) * background).clip(0, 255), np.uint8)


def generated(seed: int) -> Pixels:
    """A scene with a grid in its colours, as a generator's upsampling can leave."""
    grid = np.indices((256, 256)).sum(axis=0) // 3 % 2
    return np.asarray((scene(seed) + grid[..., None] * (-12, 0, 24)).clip(0, 255), np.uint8)


def tampered(seed: int) -> Pixels:
    """A scene in which an eye, the nose or the mouth is mirrored and off colour."""
    face, (x, y) = portrait().copy(), _PARTS[seed % len(_PARTS)]
    part = face[y - 22 : y + 22, x - 34 : x + 34]
    part[:] = part[:, ::-1] * (0.8, 1.0, 1.0)
    return scene(seed, face=face)


def write_sample(folder: Path, count: int, *, tamper: bool = False) -> Path:
    """Write ``count`` photos of each class under ``real/`` and ``fake/``."""
    for label, make in zip(Label, (scene, tampered if tamper else generated), strict=True):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            photo = make(label * count + number)
            Image.fromarray(photo).save(folder / str(label) / f"{number:04}.jpg", quality=92)
    return folder
