"""The commands that make and look at data sets."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from common.progress import say
from common.text import printable
from facesleuth.cli.options import AsJson, Data


def prepare(
    data: Data,
    crop: Annotated[
        list[str] | None,
        Option(help="A recipe's name, or SIZE+MARGIN. By default, tfid and xception-hsc."),
    ] = None,
) -> None:
    """Find, align and cache the faces of a data set. 'train' does this itself."""
    from common.files import cache_folder
    from facesleuth.prepare import prepare_data
    from facesleuth.recipes import crop_named

    prepared = prepare_data(data, [crop_named(name) for name in crop or ("tfid", "xception-hsc")])
    print(f"{len(prepared.faces):,} faces are cached in {cache_folder()}")


def forge(
    real_photos: Annotated[Path, Argument(help="A folder of real photos, or DATA.")],
    out: Annotated[Path, Option(help="A new folder, which 'train' takes as DATA.")],
    copies: Annotated[int, Option(min=1, max=100, help="Forgeries of each face.")] = 1,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Make tampered faces from real ones, with their masks and a manifest."""
    from facesleuth.forge import forge

    count = forge(real_photos, out, copies=copies, seed=seed)
    print(printable(f"Wrote {count:,} forgeries, each with its mask and its original, to {out}"))


def audit(data: Data, as_json: AsJson = False) -> None:
    """Look for shortcuts that separate the classes, and for duplicates across splits."""
    from facesleuth.audit import audit
    from facesleuth.prepare import prepare_data

    found = audit(prepare_data(data, []))
    print(json.dumps(found.as_json(), indent=2) if as_json else found)
    if found.leaked and not as_json:
        say(f"The first duplicate is {printable(found.leaked[0].record.path)}; --json lists all.")
