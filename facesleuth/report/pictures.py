"""A photo's thumbnails: all of it and, where its face is small, a close-up."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from common import images
from common.faces import Box, downscale
from facesleuth.results import Result

_CLOSE_UP = 2  # its side, in face widths


def pictures_of(result: Result, side: int) -> list[dict[str, Any]]:
    """Each as a JPEG, with the region of the photo that it shows. The closest is last."""
    if not (side and result.size and result.path):
        return []
    regions: list[Box] = [(0, 0, *result.size)]
    if result.faces:
        box = np.array(result.faces[0].box).reshape(2, 2)
        reach = _CLOSE_UP * np.ptp(box, axis=0).max() / 2
        if 3 * reach < max(result.size):
            corners = np.add(box.mean(axis=0), [[-reach], [reach]]).clip(0, result.size)
            left, top, right, bottom = corners.astype(int).ravel().tolist()
            regions.append((left, top, right, bottom))
    needed = side / max(np.subtract(regions[-1][2:], regions[-1][:2]))
    try:
        with images.opened(result.path) as image:
            image.draft(None, (int(image.width * needed) + 1, int(image.height * needed) + 1))
            photo = images.to_pixels(image)
    except images.PhotoError:
        return []
    scale = photo.shape[1] / result.size[0]
    return [
        {"region": region, "jpeg": _jpeg(photo, np.multiply(region, scale), side)}
        for region in regions
    ]


def _jpeg(photo: images.Pixels, region: Any, side: int) -> str:
    left, top, right, bottom = np.ceil(region).astype(int)
    part = photo[top:bottom, left:right]
    file = io.BytesIO()
    small = downscale(part, side)
    Image.fromarray(small).save(file, "JPEG", quality=75, optimize=True)
    return base64.b64encode(file.getvalue()).decode()
