"""DATA, as a folder or a manifest -> records."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from common.errors import InputError
from common.files import StrPath, walk
from common.images import is_photo
from common.manifest import read_manifest
from common.records import Label, Record, Split, kind_named, label_named, split_named

MANIFEST, MASKS = "manifest.csv", "masks"  # a folder with both is read through its manifest


def read_data(
    data: StrPath, *, label: Label | None = None, default: Label | None = None
) -> list[Record]:
    """The labelled photos in a folder or a CSV manifest; docs/data.md has the layouts.

    Args:
        data: The folder or the manifest.
        label: The label of every photo, if the folder has no class folders.
        default: The same, but the folder's own name comes first.
    """
    path = Path(data)
    if not path.exists():
        raise InputError(f"{path} does not exist. Expected a folder of photos or a CSV manifest.")
    if (path / MASKS).is_dir() and (path / MANIFEST).is_file():
        path /= MANIFEST
    records = list(_read_root(path, label, default)) if path.is_dir() else read_manifest(path)
    if not records:
        raise InputError(f"{path} holds no photos.")
    return records


def require_both_classes(records: Iterable[Record], place: object) -> None:
    for label in set(Label) - {record.label for record in records}:
        raise InputError(f"{place} has no usable {label} photos. Both classes are needed.")


def _read_root(root: Path, given: Label | None, default: Label | None) -> Iterator[Record]:
    entries = _entries(root)
    folders = [entry for entry in entries if entry.is_dir()]
    known = [f for f in folders if split_named(f.name) or label_named(f.name) is not None]
    label = label_named(root.resolve().name) if given is None else given
    if not known and len(folders) == len(entries) == 1:  # as an archive unpacks
        yield from _read_root(folders[0], label, default)
    elif not known and (label := default if label is None else label) is not None:
        yield from _read_class(root, label, None)
    elif any(split_named(folder.name) for folder in known):
        for entry in entries:
            split = split_named(entry.name)
            if split is None:
                raise InputError(f"{entry} is in no split. Move it under train/, val/ or test/.")
            yield from _read_classes(_entries(entry), split)
    else:
        yield from _read_classes(entries, None)


def _read_classes(entries: list[Path], split: Split | None) -> Iterator[Record]:
    for entry in entries:
        label = label_named(entry.name) if entry.is_dir() else None
        if label is None:
            raise InputError(
                f"{entry} has an unknown label. Expected photos under real/ and fake/."
            )
        yield from _read_class(entry, label, split)


def _read_class(folder: Path, label: Label, split: Split | None) -> Iterator[Record]:
    for path in _photos(folder):
        source, *below = parts = path.relative_to(folder).parts
        if any(label_named(part) == 1 - label for part in parts[:-1]):
            raise InputError(f"{folder} was taken as all {label}, but it holds {path.parent}.")
        kind = kind_named(" ".join([folder.name, *parts[:-1]])) if label else None
        yield Record(str(path), label, split, source=source if below else "", kind=kind)


def _entries(folder: Path) -> list[Path]:
    """The photos in a folder, and its visible folders that hold any."""
    return [
        entry
        for entry in sorted(folder.iterdir())
        if not entry.name.startswith(".")
        and (any(_photos(entry)) if entry.is_dir() else is_photo(entry))
    ]


def _photos(folder: Path) -> Iterator[Path]:
    depth = len(folder.parts)
    for path in walk(folder):
        hidden = any(part.startswith(".") for part in path.parts[depth:-1])
        if not hidden and is_photo(path):
            yield path
