"""The commands that make, measure and convert models."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from common.cpu import use_onednn
from common.errors import InputError
from common.progress import say
from common.recipe import Profile
from common.records import Split, label_named
from facesleuth.cli import printing
from facesleuth.cli.options import AsJson, CropName, Data, Force, Model
from facesleuth.compact import BUNDLED
from facesleuth.export import Format


def train(
    recipe: Annotated[
        str, Argument(help="Such as compact, tfid or xception-hsc; 'info' lists them.")
    ],
    data: Data,
    out: Annotated[Path, Option(help="The run's folder. A killed run resumes from it.")],
    epochs: Annotated[int | None, Option(min=1)] = None,
    profile: Annotated[
        Profile | None, Option(help="By default, paper on a GPU and else cpu.")
    ] = None,
    folds: Annotated[int, Option(min=1, help="Cross-validate over this many folds.")] = 1,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    batch_size: Annotated[int | None, Option(min=2)] = None,
    learning_rate: float | None = None,
    miss_cost: Annotated[
        float | None, Option(help="A missed fake's cost, in false alarms.")
    ] = None,
    channels: Annotated[str | None, Option(help="Any three of R,G,B,H,S,V,Y,Cb,Cr.")] = None,
    se: Annotated[
        Literal["entry", "middle", "exit", "none"] | None,
        Option(help="Xception's attention block."),
    ] = None,
    weights: Annotated[str | None, Option(help="A backbone's .safetensors file, or none.")] = None,
    init: Annotated[
        Path | None, Option(help="Adapt a compact model: 'bundled', or a .keras file.")
    ] = None,
    terms: Annotated[str, Option(help="The data's terms of use, for the model's card.")] = "",
) -> None:
    """Train a recipe, and write OUT/model.keras."""
    from facesleuth.recipes import default_profile, recipe_named
    from facesleuth.train import starting_from, train_on

    recipe_named(recipe)  # a slip of the keys should not wait for TensorFlow
    use_onednn()
    settings = {
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
        "miss_cost": miss_cost,
    }
    arguments = {"channels": channels, "se": se, "weights": weights}
    if init and any(arguments.values()):
        raise InputError("--init brings its own network. Leave out --channels, --se and --weights.")
    base = recipe_named(recipe, profile or default_profile())
    if miss_cost is not None:
        base = replace(base, false_alarms=None)
    chosen = replace(
        starting_from(base, init) if init else base,
        **{name: value for name, value in settings.items() if value is not None},  # type: ignore[arg-type]
    ).with_arguments(**{name: None if v == "none" else v for name, v in arguments.items() if v})
    runs = train_on(chosen, data, out, seed=seed, fold_count=folds, terms=terms)
    printing.print_runs([run for run in runs if run.finished])


def evaluate(
    data: Data,
    model: Model = BUNDLED,
    as_json: AsJson = False,
    plots: Annotated[Path | None, Option(help="A folder for ROC and other plots.")] = None,
    by: Annotated[
        list[str] | None, Option(help="Break down by source, or a manifest's column.")
    ] = None,
    jpeg: Annotated[list[int] | None, Option(help="Also measure at this JPEG quality.")] = None,
    downscale: Annotated[list[int] | None, Option(help="Also measure at this longer side.")] = None,
    split: Annotated[Split | None, Option(help="By default test, if DATA has one.")] = None,
    label: Annotated[
        Literal["real", "fake"] | None, Option(help="For a folder of one class.")
    ] = None,
    include_seen: Annotated[
        bool, Option("--include-seen", help="Count training photos too.")
    ] = False,
    crop: CropName = None,
) -> None:
    """Measure a model on labelled photos."""
    from facesleuth.degrade import degradations
    from facesleuth.detector import Detector
    from facesleuth.evaluate import evaluate

    found = evaluate(
        data,
        Detector(model, crop=crop),
        split=split,
        label=label_named(label or ""),
        by=by or (),
        degradations=degradations(jpeg or (), downscale or ()),
        include_seen=include_seen,
    )
    if as_json:
        print(json.dumps(found.as_json(), indent=2))
    else:
        printing.print_evaluation(found)
    for note in found.notes:
        say(note)
    if plots and found.metrics.auc:
        from common.plots import plot_evaluation

        plot_evaluation(found.scored.labels, found.scored.scores, found.metrics, plots)
    elif plots:
        say("No plots were drawn, since they need both classes.")


def calibrate(
    model: Annotated[Path, Argument(help="A .keras or .onnx model, or 'bundled'.")],
    real_photos: Annotated[Path, Argument(help="A folder of real photos, or DATA with fakes too.")],
    out: Annotated[Path, Option(help="The calibrated model.")],
    false_alarms: Annotated[float, Option(help="The share of real photos to flag.")] = 0.01,
    fake_share: Annotated[
        float | None, Option(help="The share of fakes that p_fake assumes.")
    ] = None,
    crop: CropName = None,
    force: Force = False,
) -> None:
    """Set a model's threshold from photos like those that you will scan."""
    from facesleuth.calibrate import calibrate
    from facesleuth.detector import Detector
    from facesleuth.model_file import ModelFile

    detector = Detector(ModelFile.named(model, keras=out.suffix == ".keras").path, crop=crop)
    card = calibrate(
        detector, real_photos, out, false_alarms=false_alarms, fake_share=fake_share, force=force
    )
    printing.print_card(out, card)


def export(
    model: Annotated[Path, Argument(help="A .keras model, or 'bundled'.")],
    kind: Annotated[Format, Option("--format")],
    out: Annotated[Path, Option(help="The file or, for a SavedModel, the folder.")],
    quantize: Annotated[
        Path | None, Option(metavar="DATA", help="Quantise ONNX to 8 bits, on these faces.")
    ] = None,
    crop: CropName = None,
    force: Force = False,
) -> None:
    """Convert a model, and check the result against Keras."""
    from facesleuth.export.write import export

    print(f"Wrote {out}: {export(model, kind, out, crop=crop, quantize_on=quantize, force=force)}.")


def info(
    model: Annotated[Path | None, Argument(help="A .keras or .onnx model, or 'bundled'.")] = None,
) -> None:
    """Show a model's card or, with no model, the versions, the device and the recipes."""
    if model is None:
        printing.print_installation()
    else:
        from facesleuth.model_file import ModelFile

        file = ModelFile.named(model)
        printing.print_card(model, file.card)
        print(f"digest: {file.digest}")
