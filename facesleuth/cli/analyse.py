"""The commands that read unlabelled photos."""

import heapq
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from common.progress import say
from common.text import printable
from facesleuth.cam_method import Method
from facesleuth.cli.options import CropName, Model, Photos
from facesleuth.cli.shell import print_table
from facesleuth.compact import BUNDLED

if TYPE_CHECKING:
    from facesleuth.results import Result

_SHOWN = 20


def scan(
    paths: Photos,
    model: Model = BUNDLED,
    out: Annotated[
        Path | None, Option(help="A .jsonl or .csv file. A scan resumes from it.")
    ] = None,
    html: Annotated[Path | None, Option(help="A report in which to review the photos.")] = None,
    crop: CropName = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
) -> None:
    """Score every face in some photos, and rank them.

    Without --out, a pipe gets the rows as JSONL, and a terminal the highest of them.
    """
    from facesleuth.detector import Detector
    from facesleuth.result_formats import JsonLines
    from facesleuth.scan import scan

    highest: list[Result] = []
    terminal = sys.stdout.isatty()

    def show(result: "Result") -> None:
        if terminal and result.faces:
            highest[:] = heapq.nlargest(_SHOWN, [*highest, result], key=lambda r: r.faces[0].score)
        elif not terminal and not out:
            sys.stdout.buffer.write(JsonLines().write(result))
            sys.stdout.flush()

    detector = Detector(model, crop=crop)
    summary = scan(paths, detector, out=out, html=html, scheduler=scheduler, on_result=show)
    if highest:
        rows = [
            (r.faces[0].finding, f"{r.p_fake:.3f}", f"{r.score:+.2f}", f"{r.path}") for r in highest
        ]
        print_table(("verdict", "p_fake", "score", "path"), rows)
    say(str(summary))


def cam(
    paths: Photos,
    out: Annotated[Path, Option(help="The folder for the pictures.")],
    model: Model = BUNDLED,
    method: Annotated[
        Method | None, Option(help="By default the mask of a tampered face, or else exact.")
    ] = None,
    layer: Annotated[str | None, Option(help="The layer for --method grad.")] = None,
    sheet: Annotated[bool, Option("--sheet", help="Draw contact sheets.")] = False,
    crop: CropName = None,
) -> None:
    """Draw where a model sees a fake."""
    from facesleuth.detector import Detector
    from facesleuth.explain import Explainer, write_cams

    explainer = Explainer(Detector(model, crop=crop), method, layer)
    for path in write_cams(paths, explainer, out, sheet=sheet):
        print(printable(str(path)))
