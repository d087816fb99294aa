"""A scan's output file, which is also all that the scan needs in order to resume.

New rows are appended as they come, so a kill loses none. Where the file had rows before,
a second copy is written in order, and takes its place at the end.
"""

import errno
import os
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from common.errors import InputError
from common.files import replacing
from facesleuth.detector import Detector
from facesleuth.photo_list import PhotoList
from facesleuth.result_formats import Layout, layout_of, read_rows
from facesleuth.results import Result


@dataclass(frozen=True)
class ResultFile:
    gone: int  # earlier rows whose files no longer exist
    _layout: Layout
    _earlier: sqlite3.Connection
    _log: IO[bytes]
    _ordered: IO[bytes] | None

    def earlier(self, path: str) -> Result | None:
        """The last row that an earlier scan wrote for this file."""
        found = self._earlier.execute(
            "SELECT line FROM rows WHERE path = ?", [_key(path)]
        ).fetchone()
        return replace(self._layout.read(found[0]), path=path) if found else None

    def add(self, result: Result, *, is_new: bool) -> None:
        line = self._layout.write(result)
        if is_new:
            self._log.write(line)
            self._log.flush()
        if self._ordered:
            self._ordered.write(line)


@contextmanager
def open_results(path: Path, detector: Detector, photos: PhotoList) -> Iterator[ResultFile]:
    """Refuses a file that holds anything but this model's rows for these photos."""
    layout = layout_of(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. To pipe the rows, leave out --out.")
    with ExitStack() as stack:
        earlier = stack.enter_context(_temporary_table())
        whole = 0
        for row, whole in read_rows(path) if path.exists() else ():  # noqa: B007
            _check(row, path, detector, photos)
            earlier.execute(
                "REPLACE INTO rows VALUES (?, ?)", [_key(row.path or ""), layout.write(row)]
            )
        gone = _count_gone(earlier, path)
        ordered = None
        if whole:
            ordered = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
            ordered.write(layout.header)
        path.parent.mkdir(parents=True, exist_ok=True)
        log = stack.enter_context(path.open("ab"))
        log.truncate(whole)
        log.write(b"" if whole else layout.header)
        yield ResultFile(gone, layout, earlier, log, ordered)


@contextmanager
def _temporary_table() -> Iterator[sqlite3.Connection]:
    """On disk, so that memory does not grow with the rows."""
    try:
        with closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE rows (path BLOB PRIMARY KEY, line BLOB)")
            yield database
    except sqlite3.OperationalError as error:
        raise OSError(errno.ENOSPC, str(error), tempfile.gettempdir()) from error


def _count_gone(earlier: sqlite3.Connection, path: Path) -> int:
    found = Counter(os.path.lexists(key) for (key,) in earlier.execute("SELECT path FROM rows"))
    if found[False] > found[True]:
        raise InputError(
            f"Most photos that {path} lists are not there, and this scan would drop their rows. "
            "Run it from the folder in which it began, or choose another --out."
        )
    return found[False]


def _check(row: Result, path: Path, detector: Detector, photos: PhotoList) -> None:
    advice = "Choose another --out, or delete that file."
    if (row.model, row.crop) != (detector.file.digest, str(detector.card.crop)):
        raise InputError(f"{path} holds the scores of another model or crop. {advice}")
    if not photos.covers(row.path or ""):
        raise InputError(f"{path} has a row for {row.path}, which this scan would drop. {advice}")


def _key(path: str) -> bytes:
    return os.fsencode(os.path.abspath(path))
