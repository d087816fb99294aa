"""The part of a photo around one face, with the face's place in it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from common.faces import MAX_STEP, Crop, Face, Points, resize
from common.images import Pixels

_BLOCK = 16  # a cut at a multiple of this leaves JPEG's blocks where they were


def moved(face: Face, matrix: Points) -> Face:
    """A face after its photo has gone through a 2 x 3 matrix."""
    points = np.array([*face.landmarks, face.box[:2], face.box[2:]]) @ matrix[:, :2].T
    *landmarks, (left, top), (right, bottom) = (points + matrix[:, 2]).tolist()
    return Face(
        (round(left), round(top), round(right), round(bottom)), tuple(map(tuple, landmarks))
    )


@dataclass(frozen=True)
class Portrait:
    pixels: Pixels
    face: Face

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def around(self, reach: float, *, block: int = _BLOCK) -> Self:
        """The square that reaches so many face widths from the face's middle."""
        middle = (self.face.eyes.mean(axis=0) * 2 + self.face.landmarks[4]) / 3
        middle = middle.clip(0, np.subtract(self.size, 1))
        left, top = (middle - reach * self.face.side).clip(0).astype(int) // block * block
        right, bottom = (middle + reach * self.face.side).astype(int) + 1
        shift = np.array([[1, 0, -left], [0, 1, -top]])
        return type(self)(self.pixels[top:bottom, left:right], moved(self.face, shift))

    def for_crop(self, crop: Crop) -> Self:
        """What training needs for a crop. A large face is reduced, as the crop would reduce it."""
        part, side = self.around(0.68 + crop.margin), crop.size / (1 + 2 * crop.margin)
        return part.at_most(side) if self.face.side > MAX_STEP * side else part

    def at_most(self, side: float) -> Self:
        """Reduced, if the face is wider than this."""
        return self.showing(resize(self.pixels, min(1, side / self.face.side)))

    def showing(self, pixels: Pixels) -> Self:
        """The same face, in pixels that have been changed or resized."""
        if pixels.shape[:2] == self.pixels.shape[:2]:
            return type(self)(pixels, self.face)
        scale = np.divide(pixels.shape[1::-1], self.size)
        matrix = np.column_stack([np.diag(scale), (scale - 1) / 2])
        return type(self)(pixels, moved(self.face, matrix))

    def warped(self, matrix: Points, size: tuple[int, int]) -> Self:
        pixels = cv2.warpAffine(
            self.pixels, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        return type(self)(np.asarray(pixels), moved(self.face, matrix))
