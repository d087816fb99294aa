"""A map of the evidence for a fake, and how it is drawn on a crop or on its photo."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from common.faces import Points
from common.images import Pixels

_OCCLUSION_CELLS = 6
_OPACITY = 0.65


@dataclass(frozen=True)
class Grid:
    """Cell ``n`` of a map is centred on pixel ``first + n * step`` of the crop, both ways."""

    first: float
    step: float

    @classmethod
    def tiling(cls, side: int, cells: int) -> Self:
        """Cells that cover a crop edge to edge."""
        return cls((side / cells - 1) / 2, side / cells)


@dataclass(frozen=True)
class Heatmap:
    """Positive values speak for a fake.

    Attributes:
        hottest: The value that is drawn yellow. By default it is the largest of either sign,
            so a face whose cells speak against a fake stays clear.
    """

    values: NDArray[Any]
    grid: Grid
    hottest: float | None = None

    def spread(self, shape: tuple[int, ...], from_crop: Points | None = None) -> NDArray[Any]:
        """The map at every pixel of the crop, or of a picture that ``from_crop`` leads to."""
        # A ring of zeros lets the map fade out beyond its last cells.
        step, origin = self.grid.step, self.grid.first - self.grid.step
        matrix = np.array([[step, 0, origin], [0, step, origin], [0, 0, 1]])
        matrix = matrix[:2] if from_crop is None else from_crop @ matrix
        cells = np.pad(self.values.astype(np.float32), 1)
        return cv2.warpAffine(cells, matrix, (shape[1], shape[0]), flags=cv2.INTER_LINEAR)

    def draw(self, picture: Pixels, from_crop: Points | None = None) -> Pixels:
        """Tint from red to yellow."""
        hottest = self.hottest or np.abs(self.values).max() or 1
        heat = (self.spread(picture.shape, from_crop) / hottest).clip(0, 1)
        colour = np.stack([np.ones_like(heat), heat**2 * 0.9, np.zeros_like(heat)], axis=-1) * 255
        alpha = _OPACITY * heat[..., None]
        return np.asarray(picture * (1 - alpha) + colour * alpha + 0.5, np.uint8)


def occlusion(score: Callable[[Pixels], float], face: Pixels) -> Heatmap:
    """How far the score falls when each cell is covered with the mean colour. For any model."""
    edges = np.linspace(0, len(face), _OCCLUSION_CELLS + 1).round().astype(int)
    values = np.full((_OCCLUSION_CELLS, _OCCLUSION_CELLS), score(face))
    mean = face.mean(axis=(0, 1))
    for row, column in product(range(_OCCLUSION_CELLS), repeat=2):
        covered = face.copy()
        covered[edges[row] : edges[row + 1], edges[column] : edges[column + 1]] = mean
        values[row, column] -= score(covered)
    return Heatmap(values, Grid.tiling(len(face), _OCCLUSION_CELLS))
