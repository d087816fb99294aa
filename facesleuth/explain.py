"""``cam``: where the evidence for a fake lies, drawn on the photo and on its crop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from common.errors import InputError
from common.faces import resize
from common.files import StrPath, replacing
from common.heatmaps import Grid, Heatmap, occlusion
from common.images import Pixels, decode
from common.progress import say, track
from common.records import Kind
from common.text import printable
from facesleuth.cam_method import Method
from facesleuth.detector import Detector
from facesleuth.photo_list import PhotoList
from facesleuth.results import Result, ScoredFace, Verdict

SUFFIX = ".cam.png"

_SIDE, _GAP, _CAPTION = 320, 8, 46
_MOST_FACES = 8  # in one picture, the highest first
_SHEET = 24  # panels on a contact sheet


@dataclass(frozen=True)
class Explainer:
    """Attributes:
    method: By default the mask of a tampered face, or else the exact CAM, or else occlusion.
    layer: The layer whose maps Grad-CAM weighs.
    """

    detector: Detector
    method: Method | None = None
    layer: str | None = None

    def __post_init__(self) -> None:
        if self.layer and self.method is not Method.GRAD:
            raise InputError("--layer belongs to --method grad.")

    def method_for(self, kind: Kind | None) -> Method:
        if self.method is None and kind is Kind.TAMPERED:
            return Method.MASK
        return self.method or (Method.EXACT if self.detector.file.grid else Method.OCCLUSION)

    def heatmap(self, crop: Pixels, kind: Kind | None = None) -> Heatmap:
        method = self.method_for(kind)
        if method is Method.GRAD:
            from common.nn.cam import grad_cam

            return grad_cam(self.detector.file.keras_model, crop, self.layer)
        if method is Method.OCCLUSION:
            return occlusion(lambda face: self.detector.score_crop(face).score, crop)
        reading, grid = self.detector.score_crop(crop), self.detector.file.grid
        if method is Method.MASK and reading.mask is not None:
            return Heatmap(reading.mask, Grid.tiling(len(crop), len(reading.mask)), hottest=1)
        if method is Method.EXACT and reading.cam is not None and grid:
            return Heatmap(reading.cam, grid)
        name = "mask" if method is Method.MASK else "exact CAM"
        raise InputError(f"This model has no {name}. Use --method grad or --method occlusion.")

    def panels(self, result: Result) -> list[Image.Image]:
        """For each face: the photo with its map, then the crop without and with it."""
        photo = decode(result.path or "")
        scale = _SIDE / max(photo.shape[:2])
        small = resize(photo, scale)
        return [
            self._panel(result, photo, small, scale, face) for face in result.faces[:_MOST_FACES]
        ]

    def _panel(
        self, result: Result, photo: Pixels, small: Pixels, scale: float, face: ScoredFace
    ) -> Image.Image:
        crop = self.detector.card.crop
        cut = crop.cut(photo, face.face)
        heat = self.heatmap(cut, face.kind)
        to_small = crop.to_photo(face.face) * scale + np.array([0, 0, (scale - 1) / 2])
        whole = Image.fromarray(heat.draw(small, to_small))
        colour = "red" if face.verdict is Verdict.FLAGGED else "white"
        ImageDraw.Draw(whole).rectangle(
            [edge * scale for edge in face.box], outline=colour, width=2
        )
        crops = [Image.fromarray(resize(each, _SIDE / crop.size)) for each in (cut, heat.draw(cut))]

        panel = Image.new("RGB", (3 * _SIDE + 4 * _GAP, _SIDE + _GAP + _CAPTION), "white")
        for n, tile in enumerate((whole, *crops)):
            left = _GAP + n * (_SIDE + _GAP) + (_SIDE - tile.width) // 2
            panel.paste(tile, (left, _GAP + (_SIDE - tile.height) // 2))
        scores = f"{face.finding}    p_fake {face.p_fake:.3f}    score {face.score:+.2f}"
        scores += f"    map: {self.method_for(face.kind)}"
        scores += "" if result.calibrated else "    uncalibrated"
        caption = f"{scores}\n{printable(result.path or '')[-110:]}"
        ImageDraw.Draw(panel).text((_GAP, _SIDE + _GAP + 5), caption, "black", _font())
        return panel


def write_cams(
    paths: Sequence[StrPath], explainer: Explainer, out: Path, *, sheet: bool = False
) -> list[Path]:
    """Write a picture for each photo, or contact sheets of all, and return the files."""
    photos = [path for path in PhotoList(paths) if not path.endswith(SUFFIX)]
    written: list[Path] = []
    taken: set[str] = set()

    def save(picture: Image.Image, stem: str) -> None:
        names = (f"{stem[:60]}{f'-{n}' if n > 1 else ''}{SUFFIX}" for n in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        written.append(out / name)
        with replacing(written[-1]) as scratch:
            picture.save(scratch, compress_level=1)

    waiting: list[Image.Image] = []
    for result in _judged(explainer.detector, photos):
        waiting += explainer.panels(result)
        if not sheet or len(waiting) >= _SHEET:
            save(
                contact_sheet(waiting, 2 if sheet else 1),
                "sheet" if sheet else Path(result.path or "").stem,
            )
            waiting = []
    if waiting:
        save(contact_sheet(waiting, 2), "sheet")
    if not written:
        raise InputError("No photo has a face that can be judged, so nothing was drawn.")
    return written


def contact_sheet(panels: Sequence[Image.Image], columns: int) -> Image.Image:
    width, height = panels[0].size
    columns = min(columns, len(panels))
    sheet = Image.new("RGB", (columns * width, -(-len(panels) // columns) * height), "white")
    for n, panel in enumerate(panels):
        sheet.paste(panel, (n % columns * width, n // columns * height))
    return sheet


def _judged(detector: Detector, photos: Sequence[str]) -> Iterator[Result]:
    for result in track(detector.scan_many(photos), "Drawing", len(photos)):
        if result.faces:
            yield result
        else:
            say(printable(f"{result.path}: {result.reason}"))


@cache
def _font() -> ImageFont.FreeTypeFont:
    """Pillow's own font has few letters beyond English."""
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 14)
