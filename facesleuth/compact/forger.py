"""One forgery: parts of a face, replaced from another photo or from a changed copy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from common.faces import Face, Points
from common.images import Pixels
from facesleuth.compact.parts import Part, centre, filled, frame, outline, pose
from facesleuth.compact.portrait import Portrait, moved
from facesleuth.compact.wear import grainy, recoloured, refocused
from facesleuth.degrade import jpeg

OWN_COPY = 0.35  # the share of forgeries that should have no donor
CANDIDATES = 6  # donors from which to take the closest
_WHOLE_FACE = 0.25

Plane = NDArray[np.float32]


@dataclass(frozen=True)
class Forgery:
    """Every pixel of both portraits has been resampled once, so that tells nothing.

    Attributes:
        real: The target. It equals ``fake`` away from the mask.
        mask: 255 where the donor outweighs the target.
    """

    real: Portrait
    fake: Portrait
    mask: Pixels
    parts: list[Part]


def closest(target: Face, donors: Sequence[Face]) -> int:
    """The position of the donor whose head is turned most like the target's."""
    own = pose(target)
    return int(np.argmin([math.dist(own, pose(donor)) for donor in donors]))


def resampled(portrait: Portrait, random: Generator) -> Portrait:
    """Turned and zoomed a little about its middle."""
    middle = (np.divide(portrait.size, 2) + random.uniform(-1, 1, 2)).tolist()
    matrix = cv2.getRotationMatrix2D(middle, random.uniform(-3, 3), random.uniform(1.0, 1.06))
    return portrait.warped(np.asarray(matrix, float), portrait.size)


def forge(target: Portrait, donor: Portrait | None, random: Generator) -> Forgery:
    """Replace some parts of the target. With no donor, they come from a changed copy of it."""
    real, parts = resampled(target, random), _some_parts(random)
    source = donor.at_most(1.4 * real.face.side) if donor else _changed(target, random)
    pixels, mask = real.pixels.copy(), np.zeros(real.pixels.shape[:2], np.uint8)
    # Neighbouring parts are sometimes cut out as one piece.
    pieces = [parts] if random.random() < 0.3 else [[part] for part in parts]
    for piece in pieces:
        corners = np.concatenate([outline(real.face, part, random) for part in piece])
        hull = cv2.convexHull(corners.astype(np.float32))[:, 0].astype(float)
        feather = real.face.side * math.exp(random.uniform(math.log(0.006), math.log(0.04)))
        low = (hull.min(axis=0) - 3 * feather).clip(0, np.subtract(real.size, 1)).astype(int)
        high = (hull.max(axis=0) + 3 * feather + 1).clip(low + 1, real.size).astype(int)
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        face = moved(real.face, np.column_stack([np.eye(2), -low]))
        matrix = _alignment(source.face, face, piece[0], random, loose=donor is None)
        patch = source.warped(matrix, tuple((high - low).tolist())).pixels
        inside = filled([hull - low], patch.shape)
        pixels[window] = _blend(pixels[window], patch, inside, feather, random, match=bool(donor))
        mask[window] |= inside
    return Forgery(real, real.showing(pixels), mask, parts)


def _some_parts(random: Generator) -> list[Part]:
    if random.random() < _WHOLE_FACE:
        return [Part.FACE]
    bits = random.integers(1, 16)
    return [part for n, part in enumerate(Part) if bits >> n & 1]


def _changed(portrait: Portrait, random: Generator) -> Portrait:
    pixels = recoloured(portrait.pixels, random, 0.7)
    if (draw := random.random()) < 0.55:
        pixels = refocused(pixels, random)
    elif draw < 0.7:
        pixels = grainy(pixels, random)
    elif draw < 0.85:
        pixels = jpeg(pixels, int(random.integers(20, 70)))
    else:
        return portrait.showing(pixels).at_most(portrait.face.side * random.uniform(0.35, 0.7))
    return portrait.showing(pixels)


def _alignment(source: Face, target: Face, part: Part, random: Generator, *, loose: bool) -> Points:
    """The matrix that lays the source's part on the target's, a little off."""
    error = 2 if loose else 1
    angle, zoom = random.normal(0, 0.02 * error), np.exp(random.normal(0, 0.035 * error, 2))
    linear = np.array([[1, -angle], [angle, 1]]) * zoom
    step = centre(target, part) - linear @ centre(source, part) + random.normal(0, 0.015 * error, 2)
    between = np.vstack([np.column_stack([linear, step]), (0, 0, 1)])
    return np.asarray((frame(target) @ between @ np.linalg.inv(frame(source)))[:2])


def _blend(
    under: Pixels, patch: Pixels, inside: Pixels, feather: float, random: Generator, *, match: bool
) -> Pixels:
    old, new = under.astype(np.float32), patch.astype(np.float32)
    alpha = _smooth(inside.astype(np.float32) / np.float32(255), feather)[..., None]
    if match and inside.any():
        new = _matched(new, old, inside, random)
    opacity = np.float32(min(1, random.uniform(0.8, 1.3)))
    return np.asarray((old + (new - old) * alpha * opacity + 0.5).clip(0, 255), np.uint8)


def _matched(new: Plane, old: Plane, inside: Pixels, random: Generator) -> Plane:
    """Match the mean colour, the contrast too, or the shading as a gradient blend would."""
    (mean, spread), (old_mean, old_spread) = (
        [moment.ravel().astype(np.float32) for moment in cv2.meanStdDev(each, mask=inside)]
        for each in (new, old)
    )
    contrast = ((old_spread + 2) / (spread + 2)) ** np.float32(random.choice((0, 0.5, 1)))
    new = (new - mean) * contrast + old_mean
    if random.random() < 0.45:
        return new + _smooth(old - new, min(inside.shape) * random.uniform(0.1, 0.25))
    return new + (mean - old_mean) * np.float32(max(0, random.uniform(-0.3, 0.4)))


def _smooth(plane: Plane, sigma: float) -> Plane:
    """Two box filters, which cost the same at any width."""
    box = (2 * round(1.2 * sigma) + 1,) * 2
    return np.asarray(cv2.blur(cv2.blur(plane, box), box))
