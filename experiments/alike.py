"""Photos saved again at one size and compression, so that no format gives their class away."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_low
from typing import Any

import cv2
from PIL import Image, JpegImagePlugin

from common import images
from common.face_cache import Prepared, Sample, prepare, read_face, read_traits
from common.faces import Crop, downscale
from common.files import replacing
from common.images import Pixels
from common.parallel import map_threads
from common.records import Label, Record

_QUALITY = 85


def saved_like(reals: Sequence[Sample], records: Sequence[Record], scratch: Path) -> Prepared:
    """The records in the commonest size and format of the real photos."""
    kinds = [replace(read_traits(sample), background="") for sample in reals]
    typical = reals[kinds.index(Counter(kinds).most_common(1)[0][0])]
    with Image.open(typical.record.path) as image:
        side, jpeg = max(image.size), _jpeg_options(image)
    return _saved(records, side, jpeg, scratch / f"like-{typical.sha256[:12]}")


def photographed(face: Pixels, crop: Crop, real: Sample) -> Pixels:
    """A drawn crop, put where a real photo has its face, saved as that was, and cut again."""
    place, traits, file = read_face(real), read_traits(real), io.BytesIO()
    photo = cv2.warpAffine(
        face,
        crop.to_photo(place),
        (traits.width, traits.height),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    with Image.open(real.record.path) as image:
        jpeg = _jpeg_options(image)
    Image.fromarray(photo).save(file, "JPEG" if jpeg else "PNG", **jpeg)
    return crop.cut(images.decode(file.getvalue()), place)


def evened(prepared: Prepared, scratch: Path) -> Prepared:
    """Both classes as one kind of JPEG, at the size of the class with the smaller photos."""
    classes = ([read_traits(s) for s in prepared.faces if s.record.label is c] for c in Label)
    side = min(median_low(max(t.width, t.height) for t in traits) for traits in classes)
    records = [sample.record for sample in prepared.samples]
    return _saved(records, side, {"quality": _QUALITY}, scratch / f"even-{side}")


def _jpeg_options(image: Image.Image) -> dict[str, Any]:
    """What saves another photo with this one's compression, if it is a JPEG."""
    tables = getattr(image, "quantization", None)
    return {"qtables": tables, "subsampling": JpegImagePlugin.get_sampling(image)} if tables else {}


def _saved(records: Sequence[Record], side: int, jpeg: dict[str, Any], folder: Path) -> Prepared:
    """As PNG if there are no JPEG options. A smaller photo is not enlarged."""

    def rewrite(record: Record) -> Record:
        try:
            path = folder / f"{images.digest(record.path)}.{'jpg' if jpeg else 'png'}"
            if not path.exists():
                with replacing(path) as file:
                    Image.fromarray(downscale(images.decode(record.path), side)).save(file, **jpeg)
        except images.PhotoError:
            return record  # the search for its face reports it
        return replace(record, path=str(path), mask="")

    return prepare(list(map_threads(rewrite, records)), [])
