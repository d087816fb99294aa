"""Digests, atomic writes and the cache folder."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs

from common.errors import InputError

StrPath = str | os.PathLike[str]


def cache_folder() -> Path:
    """Where everything that can be made again is kept."""
    return _cache_folder(os.environ.get("FACESLEUTH_CACHE"))


@cache
def _cache_folder(given: str | None) -> Path:
    return Path(given or platformdirs.user_cache_dir("facesleuth"))


def sha256_of(path: StrPath) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of ``path`` if the block ends well."""
    refuse_special(path)
    path = path.resolve() if path.is_symlink() else path
    if not os.path.isdir(os.path.dirname(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise


def refuse_special(path: Path) -> None:
    """Reading a pipe would hang, and a rename would destroy a device."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is not a regular file, so it is left alone.")


def refuse_existing(path: Path, force: bool) -> None:
    refuse_special(path)
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists. Choose another --out, or replace it with --force.")


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def walk(folder: Path) -> Iterator[Path]:
    """Every file below a folder in a stable order, following links without looping."""
    visited = {folder.resolve()}

    def below(parent: Path) -> Iterator[Path]:
        for name in sorted(os.listdir(parent)):
            path = parent / name
            if not os.path.isdir(path) or not os.access(path, os.R_OK | os.X_OK):
                yield path  # whoever opens a locked folder reports it
            elif (target := path.resolve()) not in visited:
                visited.add(target)
                yield from below(path)

    return below(folder)
