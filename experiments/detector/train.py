"""``make detector``: train the compact detector on a folder of data sets."""

import tempfile
from dataclasses import replace
from pathlib import Path

from common.cpu import use_onednn
from common.errors import InputError
from common.files import replacing
from common.first_card import first_card
from common.progress import say
from common.recipe import Profile, Recipe
from common.records import Split
from common.splits import Splits, split
from experiments.detector.sets import (
    main_face_is_labelled,
    read_sets,
    scored_as_labelled,
    terms_of,
    write_manifest,
)
from facesleuth.cli.shell import run
from facesleuth.compact import BUNDLED_KERAS
from facesleuth.detector import Detector, card_of
from facesleuth.model_file import ModelFile
from facesleuth.prepare import audited_faces
from facesleuth.recipes import default_profile, recipe_named
from facesleuth.train import starting_from

_GOING_ON = 0.7  # of the learning rate from ImageNet weights


def pack(detector: Detector, recipe: Recipe, splits: Splits, out: Path) -> None:
    """Write a bundle, and calibrate its rounded weights through a scan."""
    from experiments.detector.bundle import write_bundle

    write_bundle(detector.file.keras_model, detector.card, out)
    rounded = Detector(out.with_suffix(".onnx"))
    val = scored_as_labelled(rounded, [sample.record for sample in splits.val])
    scored = replace(splits, val=val.samples)
    card = first_card(recipe, scored, val.scores, 0.5, detector.card.training, "")
    card = replace(card, terms=detector.card.terms)
    for path in (out, rounded.file.path):
        with replacing(path) as scratch:
            ModelFile(path).copy_with(card, scratch)


def main(
    data: Path | None = None,
    leave_out: str = "",
    profile: Profile | None = None,
    epochs: int | None = None,
    init: Path | None = None,
    runs: Path = Path("runs"),
) -> None:
    """Train on every set in DATA, but for those in LEAVE_OUT, going on from INIT if given."""
    if data is None:
        raise InputError("Give the folder of data sets: make detector DATA=folder")
    if init and leave_out:
        raise InputError("INIT may have seen the set that LEAVE_OUT names. Give only one of them.")
    records, unseen = read_sets(data), sorted(set(leave_out.replace(",", " ").split()))
    for name in set(unseen) - {record.source for record in records}:
        raise InputError(f"{data} has no set named '{name}'.")
    folder = runs / "-without-".join(["detector", *unseen])
    kept = [r for r in records if r.source not in unseen and r.split is not Split.TEST]
    terms = terms_of({record.source for record in kept})
    recipe = recipe_named("compact", profile or default_profile())
    recipe = replace(recipe, epochs=epochs or recipe.epochs)
    seed = 0
    if init:
        start = starting_from(recipe, init)
        earlier = card_of(ModelFile.named(init, keras=True), None)
        seed = earlier.training.get("seed", 0) + 1  # or it would see its examples again
        rate = _GOING_ON * recipe.learning_rate
        recipe = replace(recipe, init=start.init, arguments=start.arguments, learning_rate=rate)
    with tempfile.TemporaryDirectory() as scratch:
        write_manifest(kept, manifest := Path(scratch, "sets.csv"))
        faces = audited_faces(manifest, [recipe.crop])
    splits = split([sample for sample in faces if main_face_is_labelled(sample)])

    from common.nn.training import train

    trained = train(recipe, splits, seed, folder, data=data.resolve().name, terms=terms)
    bundle = folder / "weights" / BUNDLED_KERAS.name
    pack(Detector(trained.model_path), recipe, splits, bundle)
    say(f"Measure it with 'make scorecard DATA={data} MODEL={bundle.with_suffix('.onnx')}'.")
    say(f"To ship it, copy {bundle.parent} over facesleuth/compact/weights.")


if __name__ == "__main__":
    use_onednn()
    run(main)
