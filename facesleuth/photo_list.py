"""The photos under the paths that a user names, in a stable order and each once."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from common.errors import InputError
from common.files import StrPath, walk
from common.images import is_photo


class PhotoList:
    """Lists the folders anew for each pass, so that memory does not grow with them.

    Args:
        paths: Files and folders. One that lies inside another is dropped.
        ignore: Our own outputs, which may lie among the photos.
    """

    def __init__(self, paths: Sequence[StrPath], ignore: Sequence[StrPath] = ()) -> None:
        for path in paths:
            if not os.path.lexists(path):
                raise InputError(f"{path} does not exist.")
        self._places: dict[Path, Path] = {}
        for path in paths:
            self._places.setdefault(_absolute(path), Path(path))
        self._ignored = set(map(_absolute, ignore))
        self.not_photos = 0
        self._count = sum(1 for _ in self)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        others = 0
        for place, root in self._places.items():
            if any(parent in self._places for parent in place.parents):
                continue
            for path in walk(root) if root.is_dir() else [root]:
                if is_photo(path):
                    yield str(path)
                elif _absolute(path) not in self._ignored:
                    others += 1
        self.not_photos = others

    def covers(self, path: StrPath) -> bool:
        """Whether a file would be listed, if it were there."""
        place = _absolute(path)
        return any(each in self._places for each in (place, *place.parents))


def _absolute(path: StrPath) -> Path:
    return Path(os.path.abspath(path))
