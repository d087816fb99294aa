"""A face in a photo, and the aligned crop of it that a model reads."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from common.errors import InputError
from common.images import Pixels

Box = tuple[int, int, int, int]  # left, top, right, bottom
Points = NDArray[np.float64]

MIN_FACE = 48  # pixels across; below it, enlarging invents most of what a model sees
MAX_STEP = 1.5  # photo pixels to one of a crop; past it, a warp alone would alias
_GREY_CHROMA = 3  # JPEG rounding leaves this much colour in a grey photo

# Of the side of dlib's face box, on average: the eyes' distance plus the nose's length,
# and how far below the eyes its centre is.
_SPAN, _DROP = 0.725, 0.187


class Status(StrEnum):
    """Whether a photo or a face can be judged and, if not, why."""

    SCORED = "scored"
    NO_FACE = "no_face"
    TOO_SMALL = "too_small"
    GREYSCALE = "greyscale"
    ERROR = "error"


REASONS = {
    Status.NO_FACE: "no face was found",
    Status.TOO_SMALL: f"the face is under {MIN_FACE} pixels across",
    Status.GREYSCALE: "the face has no colour",
}


@dataclass(frozen=True, slots=True)
class Face:
    """dlib's box and five landmarks, in the upright photo's pixels.

    The landmarks are the outer and inner corner of the face's own left eye, the same of
    its right eye, and the base of the nose.
    """

    box: Box
    landmarks: tuple[tuple[float, float], ...]

    @property
    def eyes(self) -> Points:
        """The eyes' centres; in an upright face, the one on the picture's left first."""
        a, b, c, d = self.landmarks[:4]
        return np.add((c, a), (d, b)) / 2

    @property
    def side(self) -> float:
        """The face's width, from the landmarks: the detectors' boxes jump by a fifth."""
        eyes = self.eyes
        nose = math.dist((eyes[0] + eyes[1]) / 2, self.landmarks[4])
        return max(1.0, (math.dist(*eyes) + nose) / _SPAN)


def assess(photo: Pixels, face: Face) -> Status:
    """``SCORED`` if a model can judge this face, else what is in the way."""
    if face.side < MIN_FACE:
        return Status.TOO_SMALL
    left, top, right, bottom = face.box
    step = max(1, (right - left) // 24)
    r, g, b = photo[top:bottom:step, left:right:step].reshape(-1, 3).T.astype(np.int16)
    coloured = np.maximum(abs(r - g), abs(b - g)) > _GREY_CHROMA
    return Status.SCORED if coloured.mean() > 0.1 else Status.GREYSCALE


@dataclass(frozen=True, slots=True)
class Crop:
    """A square around a face with the eyes level.

    Attributes:
        size: Its side in pixels.
        margin: What is added on each side of the face's box, as a share of that box.
    """

    size: int
    margin: float = 0.0

    def __post_init__(self) -> None:
        if not (16 <= self.size <= 2048 and 0 <= self.margin <= 2):
            raise InputError(
                f"Expected a crop of 16 to 2048 px with a margin of 0 to 2; got {self}."
            )

    def __str__(self) -> str:
        return f"{self.size}+{self.margin:g}"

    @classmethod
    def parse(cls, text: str) -> Self:
        """The crop written as ``SIZE+MARGIN``."""
        try:
            size, margin = text.split("+")
            numbers = int(size), float(margin)
        except ValueError:
            raise InputError(f"Expected a crop such as 256+0.15; got '{text}'.") from None
        return cls(*numbers)

    def to_photo(self, face: Face) -> Points:
        """The 2 x 3 matrix from the crop's pixels to the photo's."""
        first, second = face.eyes
        angle = math.atan2(second[1] - first[1], second[0] - first[0])
        turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        side = face.side
        centre = (first + second) / 2 + turn[:, 1] * _DROP * side
        linear = turn * side * (1 + 2 * self.margin) / self.size
        return np.column_stack([linear, centre - linear.sum(axis=1) * (self.size - 1) / 2])

    def cut(self, photo: Pixels, face: Face) -> Pixels:
        """The crop itself. Past the photo's edge, the edge is repeated."""
        matrix = self.to_photo(face)
        step = math.hypot(*matrix[:, 0])
        if step > MAX_STEP:
            photo, matrix = self._reduced(photo, matrix, step)
        return cv2.warpAffine(  # type: ignore[return-value]
            photo,
            matrix,
            (self.size, self.size),
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def _reduced(self, photo: Pixels, matrix: Points, step: float) -> tuple[Pixels, Points]:
        """The part of the photo under the crop at the crop's scale, and the matrix into it."""
        corners = matrix @ np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1 / self.size] * 4]) * self.size
        limit = np.array(photo.shape[1::-1])
        low = np.clip(corners.min(axis=1) - 2 * step, 0, limit - 1).astype(int)
        high = np.clip(corners.max(axis=1) + 2 * step, low + 1, limit).astype(int)
        part = resize(photo[low[1] : high[1], low[0] : high[0]], 1 / step)
        scale = np.array(part.shape[1::-1]) / (high - low)
        shift = (matrix[:, 2] - low + 0.5) * scale - 0.5
        return part, np.column_stack([matrix[:, :2] * scale[:, None], shift])


def resize(photo: Pixels, scale: float) -> Pixels:
    """The photo at another scale, averaged over areas where that is smaller."""
    if scale == 1:
        return photo
    size = [max(1, round(side * scale)) for side in photo.shape[1::-1]]
    while photo.shape[1] >= 4 * size[0] and photo.shape[0] >= 4 * size[1]:
        photo = cv2.resize(photo, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)  # type: ignore[assignment]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(photo, size, interpolation=method)  # type: ignore[return-value]


def downscale(photo: Pixels, side: int) -> Pixels:
    """The photo with its longer side cut to ``side`` pixels. It is never enlarged."""
    return resize(photo, min(1.0, side / max(photo.shape[:2])))
