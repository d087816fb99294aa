import io
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from common.images import PhotoError, decode, is_photo

PHOTO = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, PHOTO[:, ::-1]),
        (3, PHOTO[::-1, ::-1]),
        (6, np.rot90(PHOTO)),
        (8, np.rot90(PHOTO, -1)),
        (4, PHOTO[::-1]),
        (5, PHOTO.swapaxes(0, 1)),
        (7, PHOTO[::-1, ::-1].swapaxes(0, 1)),
    ],
)
def test_exif_turns_the_photo_upright(kind, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = encoded(stored, kind, exif=exif.tobytes(), lossless=True)
    assert np.array_equal(decode(file), PHOTO)
    assert np.array_equal(decode(Image.open(io.BytesIO(file))), PHOTO)


def test_a_fault_in_another_exif_tag_does_no_harm():
    orientation, resolution_as_text = (0x0112, 3, 1, b"\6\0\0\0"), (0x011A, 2, 3, b"72\0\0")
    tags = b"".join(struct.pack("<HHI4s", *tag) for tag in (orientation, resolution_as_text))
    file = encoded(np.rot90(PHOTO), exif=b"Exif\0\0II*\0\x08\0\0\0\2\0" + tags + bytes(4))
    assert np.array_equal(decode(file), PHOTO)
    assert np.array_equal(decode(Image.open(io.BytesIO(file))), PHOTO)


def test_cmyk_and_16_bit_grey_keep_their_values():
    assert np.array_equal(decode(encoded(Image.fromarray(PHOTO).convert("CMYK"), "TIFF")), PHOTO)
    grey = PHOTO[..., 0]
    assert np.array_equal(decode(encoded(grey.astype(np.uint16) * 257))[..., 1], grey)


def test_transparency_is_laid_on_white():
    assert (decode(encoded(np.dstack([PHOTO, np.zeros((20, 30), np.uint8)]))) == 255).all()


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    got = decode(encoded(PHOTO, icc_profile=swapped))
    assert np.abs(got.astype(int) - PHOTO[..., ::-1]).max() <= 2


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    file = encoded(PHOTO)
    return file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>", "web page"),
        (b"some notes", "not an image"),
        (encoded(PHOTO, "JPEG")[:-150], "truncated"),
        (png_claiming(16_000, 16_000), "too large"),
        (png_claiming(90_000, 90_000), "too large"),
        (np.zeros((8, 8, 3)), "uint8"),
    ],
    ids=range(7),
)
def test_a_bad_photo_names_its_cause(content, cause):
    with pytest.raises(PhotoError, match=cause):
        decode(content)


def test_a_pipe_is_refused_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(PhotoError, match="not a regular file"):
        decode(tmp_path / "pipe.jpg")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("no_suffix", encoded(PHOTO), True),
        ("broken.JPG", b"", True),
        ("notes.txt", b"hello", False),
        (".DS_Store", b"\0\0\0\1Bud1", False),
        ("._photo.jpg", b"\0\5\x16\7 resource fork", False),
    ],
    ids=range(5),
)
def test_what_counts_as_a_photo(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    assert is_photo(tmp_path / name) is expected
