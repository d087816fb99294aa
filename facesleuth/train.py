"""From DATA to finished runs: find the faces, audit them, split them and train."""

from dataclasses import replace
from pathlib import Path

from common.errors import InputError
from common.files import StrPath, cache_folder, write_atomically
from common.recipe import Recipe
from common.runs import Run
from common.splits import folds, split
from facesleuth.compact.recipes import adapting
from facesleuth.model_file import ModelFile
from facesleuth.prepare import audited_faces


def starting_from(recipe: Recipe, model: StrPath) -> Recipe:
    """The recipe that adapts a trained compact model, such as "bundled"."""
    file = ModelFile.named(model, keras=True)
    made_by = file.card.training.get("recipe", {}) if file.is_keras and file.card else {}
    if not recipe.name == made_by.get("name") == "compact":
        raise InputError(
            "--init takes the recipe compact, and 'bundled' or a .keras model of that recipe; "
            f"got {recipe.name} and {model}."
        )
    # The path is in the run's key, so it has to change whenever the weights do.
    copy = cache_folder() / "starts" / file.digest / file.path.name
    write_atomically(copy, file.path.read_bytes())
    return adapting(replace(recipe, arguments=made_by["arguments"]), str(copy))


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
