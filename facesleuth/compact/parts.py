"""Where the parts of a face lie, estimated from its five landmarks."""

from collections.abc import Iterable
from enum import StrEnum

import cv2
import numpy as np

from common.faces import Face, Points
from common.images import Pixels

_CORNERS = np.linspace(0, 2 * np.pi, 14, endpoint=False)


class Part(StrEnum):
    """Left and right are the picture's."""

    LEFT_EYE = "left_eye"
    RIGHT_EYE = "right_eye"
    NOSE = "nose"
    MOUTH = "mouth"
    FACE = "face"


# An ellipse's centre, as a share of the way to the nose plus a step, and then its radii.
_ELLIPSES = {
    Part.LEFT_EYE: (0.0, (-0.53, -0.06), (0.4, 0.32)),
    Part.RIGHT_EYE: (0.0, (0.53, -0.06), (0.4, 0.32)),
    Part.NOSE: (0.7, (0.0, 0.0), (0.35, 0.42)),
    Part.MOUTH: (0.9, (0.0, 0.46), (0.58, 0.33)),
    Part.FACE: (0.6, (0.0, 0.12), (0.88, 1.02)),
}


def frame(face: Face) -> Points:
    """The 3 x 3 matrix to the photo from axes on which the eyes are at (-0.5, 0) and (0.5, 0)."""
    left, right = face.eyes
    (x, y), (across, down) = (left + right) / 2, right - left
    across = across or 1e-3  # keeps the matrix invertible when the landmarks have collapsed
    return np.array([[across, -down, x], [down, across, y], [0, 0, 1]])


def pose(face: Face) -> Points:
    """The nose's place on those axes, which moves as the head turns."""
    return np.asarray(np.linalg.solve(frame(face), [*face.landmarks[4], 1])[:2], float)


def centre(face: Face, part: Part) -> Points:
    """On the face's own axes."""
    share, step, _ = _ELLIPSES[part]
    return np.asarray(share * pose(face) + step)


def outline(face: Face, part: Part, random: np.random.Generator | None = None) -> Points:
    """A polygon around a part, in the photo. With ``random``, as a hand might draw it."""
    spokes = np.column_stack([np.cos(_CORNERS), np.sin(_CORNERS)]) * _ELLIPSES[part][2]
    if random:
        spread = 0.12 if part is Part.FACE else 0.25
        spokes *= random.uniform(1 - spread, 1 + spread, 2) * random.normal(1, 0.06, (14, 1))
    matrix = frame(face)
    return np.asarray((centre(face, part) + spokes) @ matrix[:2, :2].T + matrix[:2, 2])


def filled(outlines: Iterable[Points], shape: tuple[int, ...]) -> Pixels:
    """A mask that is 255 inside any of the outlines."""
    mask = np.zeros(shape[:2], np.uint8)
    for polygon in outlines:
        cv2.fillPoly(mask, [polygon.round().astype(np.int32)], 255)
    return mask
