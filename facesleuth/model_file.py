"""A model's file, ``.keras`` or ``.onnx``: its card, and the ONNX graph that scores with it."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from common.card import KEY, Card, add_to_zip, read_from_zip
from common.errors import InputError
from common.files import StrPath, cache_folder, replacing, sha256_of
from common.heatmaps import Grid
from common.progress import say
from facesleuth.compact import BUNDLED, BUNDLED_KERAS, BUNDLED_ONNX
from facesleuth.runtime import Runtime, open_runtime

if TYPE_CHECKING:
    import keras

GRID = "facesleuth.grid"  # in ONNX metadata: where the cells of the output "cam" lie

_GRAPH_VERSION = 1  # raise it when conversion gives another graph


@dataclass(frozen=True)
class ModelFile:
    path: Path

    @classmethod
    def named(cls, name: StrPath, *, keras: bool = False) -> Self:
        """A file, or the bundled detector in the form that is needed."""
        if str(name) != BUNDLED:
            return cls(Path(name))
        return cls(BUNDLED_KERAS if keras else BUNDLED_ONNX)

    def __post_init__(self) -> None:
        if not self.path.is_file():
            inside = self.path / "model.keras"
            hint = f" Did you mean {inside}?" if inside.exists() else ""
            raise InputError(f"{self.path} is not a file. Expected a .keras or .onnx model.{hint}")
        with self.path.open("rb") as file:
            if file.read(8)[4:] == b"TFL3":
                raise InputError(f"{self.path} is a LiteRT file. Expected a .keras or .onnx model.")

    @cached_property
    def is_keras(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(2) == b"PK"

    @cached_property
    def digest(self) -> str:
        return sha256_of(self.path)

    @cached_property
    def card(self) -> Card | None:
        if self.is_keras:
            with self._archive():
                return read_from_zip(self.path)
        text = self.runtime.metadata.get(KEY)
        return Card.from_json(text) if text else None

    @cached_property
    def runtime(self) -> Runtime:
        return open_runtime(self.onnx_path)

    @cached_property
    def grid(self) -> Grid | None:
        text = self.runtime.metadata.get(GRID)
        return Grid(*json.loads(text)) if text else None

    @cached_property
    def onnx_path(self) -> Path:
        """The file itself, or its checked conversion, which is made once and cached."""
        if not self.is_keras:
            return self.path
        digest = hashlib.sha256()
        with self._archive() as archive:
            for name in ("config.json", "model.weights.h5"):
                with archive.open(name) as member:
                    while chunk := member.read(1 << 20):
                        digest.update(chunk)
        path = cache_folder() / f"models-{_GRAPH_VERSION}" / f"{digest.hexdigest()}.onnx"
        if not path.exists():
            say(f"Converting {self.path} for fast scoring. This is done once.")
            model = self.keras_model
            from facesleuth.export.to_onnx import write_onnx

            with replacing(path) as scratch:
                write_onnx(model, scratch)
        return path

    @cached_property
    def keras_model(self) -> "keras.Model":
        if self.path == BUNDLED_ONNX:
            return ModelFile(BUNDLED_KERAS).keras_model
        if not self.is_keras:
            raise InputError(f"This needs the .keras model, and {self.path} is not one.")
        from common.nn.loading import load_model

        return load_model(self.path)

    def copy_with(self, card: Card, out: Path) -> None:
        """Write the same model with another card."""
        if not self.is_keras:
            add_to_onnx(self.path, card, out)
            return
        with self._archive() as source, zipfile.ZipFile(out, "w") as copy:
            for member in source.infolist():
                if member.filename != KEY:
                    copy.writestr(member, source.read(member))
        add_to_zip(out, card)

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
            raise InputError(f"{self.path} is damaged, or is no Keras model: {error}.") from error


def add_to_onnx(path: Path, card: Card, out: Path, **more: str) -> None:
    """Put a card, and any more entries, into a graph's metadata."""
    import onnx

    graph = onnx.load_from_string(path.read_bytes())
    others = {entry.key: entry.value for entry in graph.metadata_props}
    onnx.helper.set_model_props(graph, {**others, **more, KEY: card.to_json()})
    out.write_bytes(graph.SerializeToString())
