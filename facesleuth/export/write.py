"""``export``: nothing appears at the target until the export has passed its check."""

import shutil
import tempfile
from pathlib import Path

from common.errors import InputError
from common.files import StrPath, refuse_existing
from common.splits import split
from facesleuth.detector import card_of
from facesleuth.export import Format
from facesleuth.model_file import ModelFile, add_to_onnx
from facesleuth.prepare import prepare_data

_SAVED_MODEL = {"saved_model.pb", "fingerprint.pb", "variables", "assets", "assets.extra"}


def export(
    model: StrPath,
    kind: Format | str,
    out: StrPath,
    *,
    crop: str | None = None,
    quantize_on: StrPath | None = None,
    force: bool = False,
) -> str:
    """Write a ``.keras`` model in another format, and say what its check found.

    Args:
        model: The ``.keras`` file.
        kind: "onnx", "saved-model" or "litert".
        out: The file or, for a SavedModel, the folder.
        crop: For a model without a card; the export then gets one.
        quantize_on: DATA on which to calibrate and check an 8-bit ONNX model.
        force: Replace what is at ``out``.
    """
    file, kind, out = ModelFile.named(model, keras=True), Format(kind), Path(out)
    if quantize_on and kind is not Format.ONNX:
        raise InputError(f"Only ONNX exports can be quantised; got {kind}.")
    if not file.is_keras:
        raise InputError(f"Exports are made from a .keras model, and {model} is not one.")
    _check_target(out, file, kind, force)
    card = card_of(file, crop) if crop or quantize_on else file.card
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out.parent) as folder:
        scratch = Path(folder, "export")
        if quantize_on and card:
            from facesleuth.export.quantize import quantize

            splits = split(prepare_data(quantize_on, [card.crop]).faces)
            found = str(quantize(file.onnx_path, card, splits, scratch))
        else:
            loaded = file.keras_model
            from facesleuth.export import to_onnx, to_tensorflow

            if kind is Format.ONNX:
                difference = to_onnx.write_onnx(loaded, scratch)
            elif kind is Format.LITERT:
                difference = to_tensorflow.write_litert(loaded, card, scratch)
            else:
                difference = to_tensorflow.write_saved_model(loaded, card, scratch)
            found = f"it differs from Keras by at most {difference:.1g}"
        if card and kind is Format.ONNX:
            add_to_onnx(scratch, card, scratch)
        if out.is_dir():
            shutil.rmtree(out)
        scratch.replace(out)
    return found


def _check_target(out: Path, file: ModelFile, kind: Format, force: bool) -> None:
    if out.exists() and out.samefile(file.path):
        raise InputError(f"{out} is the model itself. Choose another --out.")
    if out.is_dir():
        names = {entry.name for entry in out.iterdir()}
        if (
            kind is not Format.SAVED_MODEL
            or not names <= _SAVED_MODEL
            or (names and "saved_model.pb" not in names)
        ):
            raise InputError(
                f"{out} is a folder that the export would destroy. Choose another --out."
            )
        force = force or not names
    refuse_existing(out, force)
