"""Which folder plays each part: one that the user names, a downloaded one, or a sample."""

from collections.abc import Sequence
from pathlib import Path

from common.errors import InputError
from experiments.data import PHOTOSHOP, STYLEGAN, KaggleSet
from experiments.photos import Photos
from experiments.sample import write_sample

SWAPPED, GENERATORS = "face-swap", ("stylegan2", "studio-gan")
_SAMPLE_SIZE = 20  # photos of each class


def choose(
    data: Path | None,
    generated: Path | None,
    tampered: Path | None,
    imbalanced: Path | None,
    generators: Sequence[Path],
    scratch: Path,
    *,
    even: bool = True,
) -> tuple[Photos, Photos, Photos, list[Photos]]:
    """DATA is a folder of the public sets under their names, or one set that plays every part."""
    copies = scratch / "photos" if even else None
    for path in filter(None, (data, generated, tampered, imbalanced, *generators)):
        if not path.exists():
            raise InputError(f"{path} does not exist. Expected a folder of photos or a manifest.")
    names = (STYLEGAN.name, PHOTOSHOP.name, SWAPPED, *GENERATORS)
    inside = {name: data / name for name in names if data and (data / name).is_dir()}

    def photos(given: Path | None, public: KaggleSet) -> Photos:
        if folder := given or (inside.get(public.name) if inside else data):
            return Photos(folder, scratch=copies)
        if public.folder.exists():
            return Photos(public.folder, public.terms, scratch=copies)
        tamper = public is PHOTOSHOP
        folder = scratch / ("sample-tampered" if tamper else "sample-generated")
        return Photos(write_sample(folder, _SAMPLE_SIZE, tamper=tamper), is_sample=True)

    spliced, swapped = photos(tampered, PHOTOSHOP), imbalanced or inside.get(SWAPPED)
    others = generators or [inside[name] for name in GENERATORS if name in inside]
    return (
        photos(generated, STYLEGAN),
        spliced,
        Photos(swapped, scratch=copies) if swapped else spliced,
        list(map(Photos, others)),
    )
