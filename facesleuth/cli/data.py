"""The commands that look at a data set."""

import json
from typing import Annotated

from typer import Option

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
    from facesleuth.recipes import crop_named
    from facesleuth.train import prepare_data

    prepared = prepare_data(data, [crop_named(name) for name in crop or ("tfid", "xception-hsc")])
    print(f"{len(prepared.faces):,} faces are cached in {cache_folder()}")


def audit(data: Data, as_json: AsJson = False) -> None:
    """Look for shortcuts that separate the classes, and for duplicates across splits."""
    from facesleuth.audit import audit
    from facesleuth.train import prepare_data

    found = audit(prepare_data(data, []))
    print(json.dumps(found.as_json(), indent=2) if as_json else found)
    if found.leaked and not as_json:
        say(f"The first duplicate is {printable(found.leaked[0].record.path)}; --json lists all.")
