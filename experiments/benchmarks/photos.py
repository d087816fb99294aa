"""Folders of photos to time, made from DATA or, without it, from the sample."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from common.datasets import read_data
from common.images import Pixels, decode
from common.records import Label, Split
from experiments.sample import generated, scene


def write(data: str | None, folder: str, count: int, large: bool) -> None:
    """Write 256 px avatars or 12-megapixel photos, half of each class. Test photos come first."""
    records = sorted(read_data(data), key=lambda r: r.split is not Split.TEST) if data else []
    for label, draw in zip(Label, (scene, generated), strict=True):
        sources = [record.path for record in records if record.label is label]
        target = Path(folder, str(label))
        target.mkdir(parents=True)
        for n in range(count // 2):
            seed = 2 * n + label
            face = decode(sources[n]) if n < len(sources) else draw(seed)
            photo = _in_a_scene(face, seed) if large else cv2.resize(face, (256, 256))
            Image.fromarray(photo).save(target / f"{n:06}.jpg", quality=90)


def _in_a_scene(face: Pixels, seed: int) -> Pixels:
    """With a sensor's noise, so that the file is as large as a phone's."""
    random = np.random.default_rng(seed)
    photo = cv2.resize(random.integers(0, 256, (30, 40, 3), np.uint8), (4000, 3000))
    side = int(random.integers(600, 2400))
    top, left = random.integers(3000 - side), random.integers(4000 - side)
    photo[top : top + side, left : left + side] = cv2.resize(face, (side, side))
    return np.asarray(cv2.add(photo, random.integers(0, 12, photo.shape, np.uint8)))
