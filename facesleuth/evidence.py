"""The cheap signs that analysts check by hand. None of them enters a score."""

import re
from collections.abc import Sequence

import numpy as np
from PIL import Image

from common.faces import Face

STYLEGAN_EYES = "eyes at StyleGAN's position"

# As shares of the side. Real photos from FFHQ, on which StyleGAN trains, have them too.
_EYES, _EYE_TOLERANCE = ((0.375, 0.4785), (0.623, 0.4785)), 0.025

_SOURCE_TYPE = re.compile(
    rb"digitalsourcetype/(trainedAlgorithmicMedia|compositeWithTrainedAlgorithmicMedia"
    rb"|algorithmicMedia|compositeSynthetic)|DigitalSourceType(?:=.|>)(trainedAlgorithmicMedia)"
)
_PNG_KEYS = ("parameters", "prompt", "workflow", "invokeai_metadata", "sd-metadata", "Dream")
_SETTINGS = re.compile(rb"Steps: \d+, Sampler: ")


def generator_tags(image: Image.Image) -> list[str]:
    """What a decoded photo's XMP, C2PA, EXIF or PNG text says of a generator."""
    segments = (*getattr(image, "applist", ()), *getattr(image, "private_chunks", ()))
    blocks = [*image.info.values(), *(segment[1] for segment in segments)]
    # Without its zero bytes, the UTF-16 of an EXIF comment reads as ASCII.
    raw = b" ".join(block for block in blocks if isinstance(block, bytes)).replace(b"\0", b"")
    kinds = {(uri or bare).decode() for uri, bare in _SOURCE_TYPE.findall(raw)}
    tags = [f"IPTC source type: {kind}" for kind in sorted(kinds)]
    tags += [f"PNG text: {key}" for key in _PNG_KEYS if key in image.info]
    return [*tags, "diffusion settings in a comment"] if _SETTINGS.search(raw) else tags


def eye_position(faces: Sequence[Face], width: int, height: int) -> list[str]:
    square = abs(width - height) <= 0.01 * width
    fixed = (np.abs(face.eyes / width - _EYES).max() <= _EYE_TOLERANCE for face in faces)
    return [STYLEGAN_EYES] if square and any(fixed) else []
