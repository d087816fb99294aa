"""What cameras, editors and web sites do to a photo, drawn at random.

Real and fake faces get the same wear. Data sets differ in size, sharpness and compression,
and a network would otherwise learn those.
"""

import io
import math

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from common.images import Pixels, decode
from facesleuth.compact.portrait import Portrait, moved
from facesleuth.degrade import jpeg

_SPARED = 0.25  # the share of photos whose grain is left as it is
_FACE_SIDES = (52, 170)  # pixels
_METHODS = (cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4)


def worn(portrait: Portrait, random: Generator) -> Portrait:
    if random.random() < 0.12:
        portrait = _as_avatar(portrait, random)
    elif random.random() < 0.06:
        portrait = _at_an_edge(portrait, random)
    if random.random() < 0.35:
        portrait = portrait.showing(recoloured(portrait.pixels, random))
    if random.random() < 0.2:
        portrait = portrait.showing(_covered(portrait.pixels, random))
    if random.random() < _SPARED:
        return portrait
    if random.random() < 0.5:
        side = math.exp(random.uniform(*np.log(_FACE_SIDES)))
        portrait = portrait.showing(_resized(portrait.pixels, side / portrait.face.side, random))
    pixels = portrait.pixels
    if random.random() < 0.2:
        pixels = refocused(pixels, random)
    if random.random() < 0.12:
        pixels = grainy(pixels, random)
    if random.random() < 0.7:
        compress = _webp if random.random() < 0.08 else jpeg
        pixels = compress(pixels, int(random.triangular(30, 85, 100)))
    return portrait.showing(pixels)


def recoloured(pixels: Pixels, random: Generator, strength: float = 1.0) -> Pixels:
    """With another saturation, white balance, exposure and contrast."""
    saturation, gain, contrast = np.exp(random.normal(0, (0.2, 0.1, 0.1)) * strength)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    mix *= gain * contrast * random.normal(1, 0.03 * strength, (3, 1))
    return np.asarray(cv2.transform(pixels, np.column_stack([mix, [110 * (1 - contrast)] * 3])))


def refocused(pixels: Pixels, random: Generator) -> Pixels:
    """Blurred or sharpened."""
    soft = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.4, 1.3))
    amount = -1 if random.random() < 0.6 else random.uniform(0.3, 1.5)
    return np.asarray(cv2.addWeighted(pixels, 1 + amount, soft, -amount, 0))


def grainy(pixels: Pixels, random: Generator) -> Pixels:
    shape = (*pixels.shape[:2], random.choice((1, 3)))
    noise = random.standard_normal(shape, np.float32) * np.float32(random.uniform(1, 8))
    return np.asarray((pixels + noise + 0.5).clip(0, 255), np.uint8)


def _resized(pixels: Pixels, scale: float, random: Generator) -> Pixels:
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    method = _METHODS[random.integers(len(_METHODS))] if scale > 0.5 else cv2.INTER_AREA
    return np.asarray(cv2.resize(pixels, size, interpolation=method))


def _webp(pixels: Pixels, quality: int) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "WEBP", quality=max(quality, 60), method=0)
    return decode(file.getvalue())


def _at_an_edge(portrait: Portrait, random: Generator) -> Portrait:
    """Cut off on one side, as a bystander's face often is."""
    size, axis = np.array(portrait.size), random.integers(2)
    middle = np.mean(portrait.face.landmarks, axis=0).clip(1, size - 1)[axis]
    low, reach = np.zeros(2), random.uniform(0.35, 0.6) * portrait.face.side
    if random.random() < 0.5:
        low[axis] = int(max(0, middle - reach))
    else:
        size[axis] = min(size[axis], middle + reach + 1)
    left, top = low.astype(int)
    face = moved(portrait.face, np.column_stack([np.eye(2), -low]))
    return Portrait(portrait.pixels[top : size[1], left : size[0]], face)


def _as_avatar(portrait: Portrait, random: Generator) -> Portrait:
    """Cropped tight, and sometimes round."""
    portrait = portrait.around(random.uniform(0.55, 0.85), block=1)
    if random.random() < 0.6:
        return portrait
    width, height = portrait.size
    disc = np.zeros((height, width), np.uint8)
    cv2.circle(disc, (width // 2, height // 2), max(width, height) // 2, 1, -1)
    ground = np.uint8(random.choice((0, 128, 255, 255)))
    return portrait.showing(np.where(disc[..., None], portrait.pixels, ground))


def _covered(pixels: Pixels, random: Generator) -> Pixels:
    """With a caption or a sticker on it, which is no forgery."""
    size = np.array(pixels.shape[:2])
    extent = (size * random.uniform(0.05, 0.25, 2)).astype(int)
    top, left = random.integers(size - extent)
    pixels = pixels.copy()
    pixels[top : top + extent[0], left : left + extent[1]] = random.integers(256, size=3)
    return pixels
