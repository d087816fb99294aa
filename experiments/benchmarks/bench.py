"""What the cases share: photos, models and scratch folders, each made when first needed."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from experiments.benchmarks.harness import call, command


@dataclass(frozen=True)
class Bench:
    """Attributes:
    data: Real faces, in place of the sample's.
    models: A folder with a run for each recipe, under the recipe's name.
    """

    work: Path
    data: Path | None
    models: Path

    def scratch(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work))

    def empty_cache(self) -> None:
        os.environ["FACESLEUTH_CACHE"] = str(self.scratch())

    def photos(self, count: int, *, large: bool = False) -> Path:
        folder = self.work / f"photos-{count}-{large}"
        if not folder.exists():
            call("photos:write", self.data, folder, count, large)
        return folder

    def model(self, name: str) -> Path:
        path = self.models / name / "model.keras"
        if not path.exists():
            command("train", name, self.photos(200), "--out", path.parent, "--epochs", 2)
        return path

    def onnx(self, name: str, *, quantised: bool = False) -> Path:
        path = self.model(name).with_name("int8.onnx" if quantised else "model.onnx")
        if not path.exists():
            options = ("--quantize", self.data or self.photos(200)) if quantised else ()
            command("export", self.model(name), "--format", "onnx", "--out", path, *options)
        return path
