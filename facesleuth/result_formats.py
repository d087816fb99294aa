"""A result as one line of JSONL or CSV, and back."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from common.errors import InputError
from common.text import from_printable, path_cell, printable
from facesleuth.results import FORMAT, Result


class Layout(ABC):
    """Attributes:
    header: What a file starts with.
    opening: What its first line starts with, header or row.
    """

    header = b""
    opening: bytes

    @abstractmethod
    def write(self, result: Result) -> bytes: ...

    @abstractmethod
    def read(self, line: bytes) -> Result: ...


class JsonLines(Layout):
    opening = b'{"format": %d, "path": "' % FORMAT

    def write(self, result: Result) -> bytes:
        return json.dumps(result.as_json()).encode() + b"\n"

    def read(self, line: bytes) -> Result:
        return Result.from_json(json.loads(line))


class Csv(Layout):
    """Text is quoted, and no cell of it can start a formula. Lists are JSON."""

    _NAMES = (*(field.name for field in fields(Result)), "format")
    _JSON = ("faces", "unjudged_faces", "evidence", "size", "calibrated")
    _NUMBERS = ("p_fake", "p_generated", "p_tampered", "score", "format")
    header = opening = ",".join(_NAMES).encode() + b"\n"

    def write(self, result: Result) -> bytes:
        row = result.as_json()
        row |= {name: json.dumps(row[name]) for name in self._JSON}
        row |= {"path": path_cell(row["path"]), "reason": printable(row["reason"] or "")}
        line = io.StringIO()
        writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(row[name] for name in self._NAMES)
        return line.getvalue().encode()

    def read(self, line: bytes) -> Result:
        csv.field_size_limit(max(len(line), csv.field_size_limit()))  # a crowd has a long cell
        cells = next(csv.reader([line.decode()]))
        row: dict[str, Any] = {
            name: cell or None for name, cell in zip(self._NAMES, cells, strict=True)
        }
        row |= {name: json.loads(row[name] or "null") for name in (*self._JSON, *self._NUMBERS)}
        row["reason"] = row["reason"] and from_printable(row["reason"])
        return Result.from_json({**row, "path": str(Path(from_printable(row["path"])))})


def layout_of(path: Path) -> Layout:
    layouts = {".jsonl": JsonLines, ".csv": Csv}
    if path.suffix.lower() not in layouts:
        raise InputError(f"Expected results in a .jsonl or .csv file; got {path}.")
    return layouts[path.suffix.lower()]()


def read_rows(path: Path) -> Iterator[tuple[Result, int]]:
    """Each row of a scan's file, with the offset of its end. A torn last line is passed over."""
    layout = layout_of(path)
    with path.open("rb") as file:
        start = file.read(len(layout.opening))
        if not layout.opening.startswith(start):
            raise InputError(f"{path} is not a scan as facesleuth wrote it, so it is left alone.")
        file.seek(len(layout.header))
        for number, line in enumerate(file, start=2 if layout.header else 1):
            try:
                if line.endswith(b"\n"):
                    yield layout.read(line), file.tell()
            except (ValueError, KeyError, TypeError, csv.Error, StopIteration) as error:
                raise InputError(
                    f"{path}, line {number}, is not a row as facesleuth wrote it ({error}), "
                    "so the file is left alone."
                ) from error
