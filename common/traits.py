"""What a photo shows besides its face. A model can learn these instead of forgery."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from common.faces import Face, downscale
from common.images import Pixels


@dataclass(frozen=True)
class Traits:
    """Attributes:
    jpeg_tables: A checksum of the quantisation tables, or 0 in another format.
    background: 8 x 8 RGB pixels in hex, with the face blanked out.
    """

    format: str
    width: int
    height: int
    jpeg_tables: int
    background: str


def traits_of(image: Image.Image, photo: Pixels, face: Face | None) -> Traits:
    height, width = photo.shape[:2]
    small = downscale(photo, 256)
    cells = cv2.resize(small, (8, 8), interpolation=cv2.INTER_AREA)
    if face is not None:
        left, top, right, bottom = np.array(face.box) * 8 / (width, height, width, height)
        cells[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))] = 128
    tables = getattr(image, "quantization", None)
    checksum = zlib.crc32(repr(tables).encode()) if tables else 0
    return Traits(image.format or "", width, height, checksum, cells.tobytes().hex())
