"""``make demo``: scan one real portrait, some forgeries of it, and files that cannot be judged."""

from pathlib import Path

import numpy as np
from PIL import Image

from common.detection import find_faces
from experiments.sample import portrait
from facesleuth.cli.analyse import scan
from facesleuth.cli.shell import run
from facesleuth.compact.forger import forge
from facesleuth.compact.portrait import Portrait

_FORGERIES = 5


def write_photos(folder: Path) -> None:
    original = Portrait(portrait(), find_faces(portrait())[0])
    photos = {"portrait": original.pixels, "sideways": np.rot90(original.pixels)}
    for seed in range(_FORGERIES):
        forgery = forge(original, None, np.random.default_rng(seed))
        photos[f"forged-{seed + 1}"] = forgery.fake.pixels
    photos |= {"grey": original.pixels[..., 1], "uniform": original.pixels[380:]}
    folder.mkdir(parents=True, exist_ok=True)
    for name, pixels in photos.items():
        Image.fromarray(pixels).save(folder / f"{name}.jpg", quality=92)
    (folder / "cut-short.jpg").write_bytes((folder / "portrait.jpg").read_bytes()[:9000])


def main(out: Path = Path("results/demo")) -> None:
    """Write the photos and their report into OUT."""
    write_photos(out / "photos")
    scan([out / "photos"], html=out / "report.html")
    print(f"Open {out / 'report.html'}, and press H for the heat maps.")


if __name__ == "__main__":
    run(main)
