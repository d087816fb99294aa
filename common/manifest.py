"""A CSV manifest -> records."""

import csv
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from common.errors import InputError
from common.records import Record, kind_named, label_named, split_named
from common.text import from_printable

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50  # how far down the header may be


def read_manifest(manifest: Path) -> list[Record]:
    """One record a row. Paths are relative to the manifest's folder."""
    try:
        records = [_record(manifest, line, row) for line, row in _rows(manifest)]
    except csv.Error as error:
        raise InputError(f"{manifest} is not readable as CSV: {error}.") from error
    unsplit = [record.path for record in records if record.split is None]
    if 0 < len(unsplit) < len(records):
        raise InputError(f"{manifest}: {unsplit[0]} has no split, but other rows have one.")
    return records


def _rows(manifest: Path) -> Iterator[tuple[int, dict[str, str]]]:
    with manifest.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        start, separator, header = _header(manifest, file)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=separator != "\t")
        for row in reader:
            cells = [cell.strip() for cell in row]
            line = start + reader.line_num
            if any(cells[len(header) :]):
                raise InputError(
                    f"{manifest}, line {line}: more cells than the header has. "
                    f"Put quotes around a path that holds '{separator}'."
                )
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield line, dict(zip(header, cells + [""] * len(header), strict=False))


def _header(manifest: Path, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its names."""
    for number, line in zip(range(1, _TITLE_LINES + 1), lines, strict=False):
        for separator in _SEPARATORS:
            cells = next(
                csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"), []
            )
            names = [cell.strip().lower() for cell in cells]
            if {"path", "label"} <= set(names):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(
                        f"{manifest}, line {number}: two columns are named '{twice[0]}'."
                    )
                return number, separator, names
    raise InputError(
        f"{manifest} has no header with the columns 'path' and 'label'. "
        "Expected a folder of photos, or a manifest saved as CSV in UTF-8."
    )


def _record(manifest: Path, line: int, row: dict[str, str]) -> Record:
    place = f"{manifest}, line {line}"
    label = label_named(row["label"])
    if label is None:
        hint = " Data sets disagree on which is 1." if row["label"].isdigit() else ""
        raise InputError(f"{place}: unknown label '{row['label']}'. Write real or fake.{hint}")
    split = split_named(row.get("split", ""))
    if row.get("split") and split is None:
        raise InputError(f"{place}: unknown split '{row['split']}'. Write train, val or test.")
    if not row["path"]:
        raise InputError(f"{place}: the path is empty.")
    path, group = _file(manifest, place, row["path"]), row.get("group", "").casefold()
    record = Record(path, label, split, group, row.get("source", ""), row)
    if not label:
        return record
    mask = row.get("mask") and _file(manifest, place, row["mask"])
    return replace(record, kind=kind_named(f"{row['label']} {row.get('kind')}"), mask=mask or "")


def _file(manifest: Path, place: str, cell: str) -> str:
    name = os.path.expanduser(cell)
    spellings = [
        str(manifest.parent / p) for p in (name, from_printable(name), name.replace("\\", "/"))
    ]
    path = next(filter(os.path.lexists, spellings), None)
    if path is None:
        raise InputError(
            f"{place}: {spellings[0]} does not exist. Paths start at the manifest's folder, "
            "and the manifest must be saved in UTF-8."
        )
    return path
