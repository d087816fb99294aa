"""What all commands share: a quiet start, errors without tracebacks, and tables."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import typer

from common.errors import InputError
from common.progress import say
from common.text import printable

FAILED, BAD_INPUT = 1, 2


def new_app(**options: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, **options)


def launch(app: typer.Typer) -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except InputError as error:
        _fail(str(error), BAD_INPUT)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            advice = "Make room and run the same command: finished work is kept."
            _fail(f"{place}The disk is full ({error.strerror}). {advice}", FAILED)
        _fail(f"{place}{error.strerror or error}.", FAILED)


def run(function: Callable[..., None]) -> None:
    """Run one function as a command."""
    app = new_app()
    app.command()(function)
    launch(app)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        *(Column(name, overflow="fold") for name in header), box=box.SIMPLE_HEAD, pad_edge=False
    )
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else 400
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _fail(message: str, status: int) -> None:
    say(f"Error: {printable(message)}")
    sys.exit(status)
