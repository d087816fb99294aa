"""From DATA to finished runs: find the faces, audit them, split them and train."""

from collections.abc import Sequence
from pathlib import Path

from common.datasets import read_data, require_both_classes
from common.errors import InputError
from common.face_cache import Prepared, Sample, prepare
from common.faces import Crop
from common.files import StrPath
from common.progress import say
from common.recipe import Recipe
from common.runs import Run
from common.splits import folds, split
from facesleuth.audit import audit
from facesleuth.compact.recipes import adapting
from facesleuth.model_file import ModelFile


def prepare_data(data: StrPath, crops: Sequence[Crop]) -> Prepared:
    """Fill the face cache from DATA, which must hold faces of both classes."""
    records = read_data(data)
    require_both_classes(records, data)
    prepared = prepare(records, crops)
    say(prepared.summary())
    require_both_classes((sample.record for sample in prepared.faces), data)
    return prepared


def audited_faces(data: StrPath, crops: Sequence[Crop]) -> list[Sample]:
    prepared = prepare_data(data, crops)
    say(str(audit(prepared)))
    return prepared.faces


def starting_from(recipe: Recipe, model: StrPath) -> Recipe:
    """The recipe that adapts a trained compact model, such as "bundled"."""
    file = ModelFile.named(model, keras=True)
    made_by = file.is_keras and file.card and file.card.training.get("recipe", {}).get("name")
    if not recipe.name == made_by == "compact":
        raise InputError(
            "--init takes the recipe compact, and 'bundled' or a .keras model of that recipe; "
            f"got {recipe.name} and {model}."
        )
    return adapting(recipe, str(file.path.resolve()))


def train_on(
    recipe: Recipe,
    data: StrPath,
    out: StrPath,
    *,
    seed: int = 0,
    fold_count: int = 1,
    terms: str = "",
) -> list[Run]:
    """One run in ``out`` or, for cross-validation, one in each of ``out/fold-N``."""
    faces = audited_faces(data, [recipe.crop])
    parts = folds(faces, fold_count) if fold_count > 1 else [split(faces)]

    from common.nn.training import train
    from common.plots import plot_curves

    out, name = Path(out), Path(data).resolve().name
    folders = [out / f"fold-{n + 1}" for n in range(fold_count)] if fold_count > 1 else [out]
    runs = [
        train(recipe, part, seed, folder, data=name, terms=terms)
        for part, folder in zip(parts, folders, strict=True)
    ]
    if fold_count > 1 and all(run.finished for run in runs):
        plot_curves({run.folder.name: run.history() for run in runs}, out / "folds.png")
    elif runs[0].finished:
        _ = ModelFile(runs[0].model_path).onnx_path  # while TensorFlow is loaded anyway
    return runs
