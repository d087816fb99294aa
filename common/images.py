"""Any photo -> upright 8-bit sRGB, or an error that names the cause."""

import hashlib
import io
import math
import os
import stat
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, UnidentifiedImageError

from common.errors import InputError
from common.files import StrPath

Pixels = NDArray[np.uint8]  # (height, width, 3), RGB
Source = StrPath | bytes | Image.Image | NDArray[Any]

MAX_PIXELS = 250_000_000
# Ours is the limit that counts; Pillow's own would refuse a 200-megapixel phone's photos.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

# Photos above this are worked on one at a time, or many cores would exhaust the memory.
_HUGE = 60_000_000
_one_huge_photo = threading.RLock()

_COMMON_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM")
_RARE_FORMATS = ("WEBP", "TIFF", "AVIF", "JPEG2000")
_PHOTO_SUFFIXES = frozenset(
    [
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".mpo",
        ".png",
        ".bmp",
        ".gif",
        ".ppm",
        ".pgm",
        ".webp",
        ".tif",
        ".tiff",
        ".avif",
        ".heic",
        ".heif",
        ".jp2",
        ".jxl",
        ".cr2",
        ".cr3",
        ".nef",
        ".arw",
        ".dng",
        ".raf",
    ]
)
_HEIF_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")
_ORIENTATION = 0x0112
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_APPLE_DOUBLE = b"\0\5\x16\7"


class PhotoError(InputError):
    """A photo that cannot be read."""


def is_photo(path: Path) -> bool:
    """Whether a file is named like a photo or starts like one. It may still be broken."""
    named = path.suffix.lower() in _PHOTO_SUFFIXES
    if named and not path.name.startswith("._"):
        return True
    try:
        with _open_file(path) as file:
            head = file.read(12)
            if head.startswith(_APPLE_DOUBLE):
                return False
            return named or head[4:] in _HEIF_BRANDS or _identify(file) is not None
    except PhotoError:
        return True  # an error row is better than a photo that is left out unseen


def digest(source: Source) -> str:
    """The SHA-256 of a file's bytes or, for a picture in memory, of its pixels."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    if isinstance(source, Image.Image | np.ndarray):
        with _explained():
            return hashlib.sha256(source.tobytes()).hexdigest()
    with _open_file(source) as file, _explained():
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def decode(source: Source) -> Pixels:
    """The pixels of a path, a file's bytes, a Pillow image or an RGB array."""
    with opened(source) as image:
        return to_pixels(image)


@contextmanager
def opened(source: Source) -> Iterator[Image.Image]:
    """The photo with its metadata, refused before decoding if it is too large."""
    if isinstance(source, np.ndarray):
        yield _within_limit(_from_array(source))
    elif isinstance(source, Image.Image):
        with _explained():
            copy = _within_limit(source).copy()  # the caller's image is not ours to turn
            copy.getexif()[_ORIENTATION] = _orientation(source)
        yield copy
    else:
        with io.BytesIO(source) if isinstance(source, bytes) else _open_file(source) as file:
            image = _identify(file)
            if image is None:
                raise PhotoError(_why_unknown(file))
            huge = math.prod(_within_limit(image).size) > _HUGE
            with _one_huge_photo if huge else nullcontext():
                yield image


def to_pixels(image: Image.Image) -> Pixels:
    """Decode an image from ``opened``. Transparency is laid on white."""
    with _explained():
        image.load()
        if (turn := _TO_UPRIGHT.get(_orientation(image))) is not None:
            image = image.transpose(turn)
        profile = image.info.get("icc_profile")
        if image.mode.startswith(("I", "F")):
            image = _from_deep_grey(np.asarray(image))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        if image.mode not in ("RGB", "CMYK"):
            image = image.convert("RGB")
        if profile and (transform := _to_srgb(profile, image.mode)):
            image = transform.apply(image)
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _orientation(image: Image.Image) -> int:
    """Only this tag is read: ``exif_transpose`` fails on a fault in any of the others."""
    return image.getexif().get(_ORIENTATION, 1)


@contextmanager
def _explained() -> Iterator[None]:
    """Pillow's decoders meet a broken file with many kinds of exception."""
    try:
        yield
    except PhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise PhotoError(f"too large: over the limit of {MAX_PIXELS:,} pixels") from error
    except MemoryError as error:
        raise PhotoError("too large for the memory that is free") from error
    except Exception as error:
        raise PhotoError(f"damaged or truncated: {error}") from error


def _open_file(path: StrPath) -> IO[bytes]:
    try:
        mode = os.stat(path).st_mode
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise PhotoError("not a regular file")  # opening a pipe would block for ever
        return open(path, "rb")
    except OSError as error:
        if os.path.islink(path) and not os.path.exists(path):
            raise PhotoError("a broken link: its target is missing") from error
        raise PhotoError(f"cannot be opened: {error.strerror}") from error


def _identify(file: IO[bytes]) -> Image.Image | None:
    """Only formats that cameras and the web use: some of Pillow's others run programs."""
    with _explained():
        with suppress(UnidentifiedImageError):
            return Image.open(file, formats=_COMMON_FORMATS)
        with suppress(UnidentifiedImageError):
            return Image.open(file, formats=_RARE_FORMATS + _heif_format())
    return None


@cache
def _heif_format() -> tuple[str, ...]:
    try:
        import pillow_heif
    except ImportError:
        return ()
    pillow_heif.register_heif_opener()
    return ("HEIF",)


def _why_unknown(file: IO[bytes]) -> str:
    file.seek(0)
    head = file.read(64)
    if not head:
        return "the file is empty"
    if head[4:12] in _HEIF_BRANDS and not _heif_format():
        return "a HEIC photo, which needs the 'heic' extra: pip install pillow-heif"
    if head.lstrip().startswith(b"<"):
        return "a web page or other markup, not an image"
    return "not an image in a supported format, or its header is damaged"


def _within_limit(image: Image.Image) -> Image.Image:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise PhotoError(
            f"too large: {width} x {height} is over the limit of {MAX_PIXELS:,} pixels"
        )
    if not width * height:
        raise PhotoError("the image has no pixels")
    return image


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise PhotoError(
            "expected a uint8 RGB array of shape (height, width, 3); "
            f"got {array.dtype} of shape {array.shape}"
        )
    return Image.fromarray(array)


def _from_deep_grey(values: NDArray[Any]) -> Image.Image:
    """Pillow's own conversion clips 16-bit and floating-point greys, not scales them."""
    white = 1 if values.dtype.kind == "f" else 65535
    return Image.fromarray(np.rint(values.clip(0, white) * (255 / white)).astype(np.uint8))


@lru_cache(maxsize=16)
def _to_srgb(icc: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for sRGB itself, and for a profile that does not fit, as viewers treat those."""
    with suppress(OSError, ImageCms.PyCMSError):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(icc))
        if not ImageCms.getProfileDescription(profile).startswith("sRGB"):
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.buildTransform(profile, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    return None
