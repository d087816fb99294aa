"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[Path, Argument(help="A folder with real/ and fake/, or a CSV manifest.")]
Photos = Annotated[list[Path], Argument(help="Photos, or folders of them.", readable=False)]
Model = Annotated[
    str, Option(metavar="PATH", help="A .keras or .onnx model.", envvar="FACESLEUTH_MODEL")
]
CropName = Annotated[
    str | None, Option("--crop", help="For a model with no card: a recipe's name, or SIZE+MARGIN.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[bool, Option("--force", help="Replace what is at --out.")]
