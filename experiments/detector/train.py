"""``make detector``: train the compact detector on a folder of data sets."""

from dataclasses import replace
from pathlib import Path

from common.cpu import use_onednn
from common.errors import InputError
from common.first_card import first_card
from common.progress import say
from common.recipe import Profile, Recipe
from common.records import Split
from common.splits import Splits, split
from experiments.detector.sets import (
    TERMS,
    main_face_is_labelled,
    read_sets,
    scored_as_labelled,
    write_manifest,
)
from facesleuth.cli.shell import run
from facesleuth.detector import Detector
from facesleuth.recipes import default_profile, recipe_named
from facesleuth.train import audited_faces


def pack(detector: Detector, recipe: Recipe, splits: Splits, out: Path) -> None:
    """Calibrate again through a scan, where a photo takes its highest face, and write a bundle."""
    from experiments.detector.bundle import write_bundle

    val = scored_as_labelled(detector, [sample.record for sample in splits.val])
    card = first_card(
        recipe, replace(splits, val=val.samples), val.scores, 0.5, detector.card.training, TERMS
    )
    write_bundle(detector.file.keras_model, card, out)


def main(
    data: Path | None = None,
    leave_out: str = "",
    profile: Profile | None = None,
    epochs: int | None = None,
    runs: Path = Path("runs"),
) -> None:
    """Train on every set in DATA, or on all but LEAVE_OUT. A killed run resumes."""
    if data is None:
        raise InputError("Give the folder of data sets: make detector DATA=folder")
    records = read_sets(data)
    if leave_out and leave_out not in {record.source for record in records}:
        raise InputError(f"{data} has no set named '{leave_out}'.")
    folder = runs / (f"detector-without-{leave_out}" if leave_out else "detector")
    kept = [r for r in records if r.source != leave_out and r.split is not Split.TEST]
    write_manifest(kept, folder / "sets.csv")
    recipe = recipe_named("compact", profile or default_profile())
    recipe = replace(recipe, epochs=epochs or recipe.epochs)
    faces = audited_faces(folder / "sets.csv", [recipe.crop])
    splits = split([sample for sample in faces if main_face_is_labelled(sample)])

    from common.nn.training import train

    trained = train(recipe, splits, 0, folder, data=data.resolve().name, terms=TERMS)
    bundle = folder / "weights" / "detector.keras"
    pack(Detector(trained.model_path), recipe, splits, bundle)
    say(f"Measure it with 'make scorecard DATA={data} MODEL={bundle.with_suffix('.onnx')}'.")


if __name__ == "__main__":
    use_onednn()
    run(main)
