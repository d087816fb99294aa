"""Another generator's photos, saved as the real photos were, so that no format gives them away."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image, JpegImagePlugin

from common import images
from common.datasets import read_data
from common.errors import InputError
from common.face_cache import Prepared, Sample, prepare, read_traits
from common.files import replacing
from common.parallel import map_threads
from common.records import Label, Record, Split
from experiments.photos import Photos
from facesleuth.degrade import downscale


def saved_like(reals: Sequence[Sample], generator: Photos, scratch: Path) -> Prepared:
    """The generator's test fakes, or else all, in the real photos' commonest size and format."""
    kinds = [replace(read_traits(sample), background="") for sample in reals]
    typical = reals[kinds.index(Counter(kinds).most_common(1)[0][0])]
    with Image.open(typical.record.path) as image:
        side, tables = max(image.size), getattr(image, "quantization", None)
        options = {"qtables": tables, "subsampling": JpegImagePlugin.get_sampling(image)}

    def rewrite(record: Record) -> Record:
        try:
            name = f"{images.digest(record.path)}.{'jpg' if tables else 'png'}"
            if not (path := scratch / f"like-{typical.sha256[:12]}" / name).exists():
                with replacing(path) as file:
                    photo = Image.fromarray(downscale(images.decode(record.path), side))
                    photo.save(file, **(options if tables else {}))
        except images.PhotoError:
            return record  # the search for its face reports it
        return replace(record, path=str(path))

    fakes = [r for r in read_data(generator.folder, label=Label.FAKE) if r.label is Label.FAKE]
    tests = [record for record in fakes if record.split is Split.TEST] or fakes
    prepared = prepare(list(map_threads(rewrite, tests)), [])
    if not prepared.faces:
        raise InputError(f"{generator.folder} has no usable fake photos.")
    return prepared
