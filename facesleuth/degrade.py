"""What the web does to a photo: JPEG compression and downscaling."""

import io
from collections.abc import Callable, Sequence
from functools import partial

from PIL import Image

from common.errors import InputError
from common.faces import downscale
from common.images import Pixels, decode

Alteration = Callable[[Pixels], Pixels]


def jpeg(photo: Pixels, quality: int) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(photo).save(file, "JPEG", quality=quality, subsampling="4:2:0")
    return decode(file.getvalue())


def degradations(qualities: Sequence[int], sides: Sequence[int]) -> dict[str, Alteration]:
    if not all(1 <= quality <= 100 for quality in qualities) or any(side < 16 for side in sides):
        raise InputError("Expected JPEG qualities from 1 to 100, and sizes of 16 pixels or more.")
    return {
        **{f"jpeg {quality}": partial(jpeg, quality=quality) for quality in qualities},
        **{f"{side} px": partial(downscale, side=side) for side in sides},
    }
