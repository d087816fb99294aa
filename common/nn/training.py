"""``train``: a recipe, splits and a seed -> a finished run."""

import pkgutil
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import keras

from common.card import add_to_zip
from common.face_cache import Sample
from common.files import replacing
from common.first_card import first_card
from common.nn import imbalance
from common.nn.device import Device, find_device
from common.nn.epochs import resume, run_epochs
from common.nn.fast.twin import assign
from common.nn.frozen import FrozenBackbone
from common.nn.layers import FEATURES, score_model
from common.nn.loading import load_model
from common.nn.pipeline import Inputs, Lesson
from common.nn.predictor import Predictor
from common.nn.trainer import Trainer
from common.nn.warm_start import warm_start
from common.plots import plot_curves
from common.progress import say
from common.recipe import Imbalance, Recipe
from common.records import Split
from common.runs import Run, best_epoch, run_key
from common.splits import Splits

ToInputs = Callable[[Sequence[Sample]], Inputs]


def train(
    recipe: Recipe,
    splits: Splits,
    seed: int,
    folder: Path,
    *,
    data: str = "",
    terms: str = "",
    plain: Run | None = None,
) -> Run:
    """Train a model into a folder. A finished run is reused, and an interrupted one resumed.

    Args:
        recipe: What to train, and how.
        splits: Faces that are in the cache at the recipe's crop.
        seed: Decides the first weights, the batches, the augmentation and the dropout.
        folder: Where the run goes.
        data: The data's name, for the card.
        terms: The data's terms of use, for the card.
        plain: For a recipe with XGBoost, its finished run without, whose network is reused.
    """
    run, key = Run(folder), run_key(recipe, splits, seed)
    run.check(key)
    if run.finished:
        say(f"{folder} is already finished.")
        return run
    device = find_device()
    say(f"Training {recipe.name} on {device}: {splits}.")
    keras.utils.set_random_seed(seed)
    model = load_model(plain.model_path) if plain else recipe.build()
    if device.is_chief:
        run.claim(key)
    network, to_inputs = _trainable_part(model, recipe, device)
    training: Lesson = (faces := to_inputs(splits.train))
    val = to_inputs(splits.val)
    if recipe.lesson:
        lesson = pkgutil.resolve_name(recipe.lesson)(splits.train, recipe.crop)
        training, network = lesson, lesson.network(model)
    if plain and device.is_chief:
        run.write_history(plain.history())
    elif not plain:
        predictor = _fit(network, recipe, faces, training, val, run, seed, device)
    if not device.is_chief:
        return run

    if recipe.imbalance is Imbalance.XGBOOST:
        to_inputs = partial(Inputs.of_crops, crop=recipe.crop)
        model = _boost(model, to_inputs(splits.train), run, seed, device)
        predictor = Predictor(score_model(model), "float32", gpu=device.is_gpu)
        val = to_inputs(splits.val)

    val_scores, test_scores = predictor.scores(val), predictor.scores(to_inputs(splits.test))
    run.write_predictions(
        (side, sample, score)
        for side, part, scores in (
            (Split.VAL, splits.val, val_scores),
            (Split.TEST, splits.test, test_scores),
        )
        for sample, score in zip(part, scores.tolist(), strict=True)
    )
    about = {
        "recipe": recipe.without_folders().as_json(),
        "seed": seed,
        "data": data,
        "faces": {side: len(getattr(splits, side)) for side in Split},
        "device": str(device),
        "best_epoch": best_epoch(run.history()).epoch,
    }
    share = imbalance.fake_share(training.labels, recipe.imbalance)
    card = first_card(recipe, splits, val_scores, share, about, terms)
    with replacing(run.model_path) as scratch:
        model.save(scratch)
        add_to_zip(scratch, card)
    plot_curves({recipe.name: run.history()}, folder / "curves.png")
    run.finish(
        {"key": key, **about, "threshold": card.threshold, "calibration": asdict(card.calibration)}
    )
    shutil.rmtree(run.work)
    return run


def _fit(
    network: keras.Model,
    recipe: Recipe,
    faces: Inputs,
    training: Lesson,
    val: Inputs,
    run: Run,
    seed: int,
    device: Device,
) -> Predictor:
    """Leave the chief's network, and the predictor, with the best epoch's weights."""
    if is_new := not run.state_path.exists():
        warm_start(network, recipe, faces, seed, device)
    trainer = Trainer(network, recipe, training, seed, device)
    predictor = Predictor(network, device.policy, gpu=device.is_gpu)
    if not device.is_chief:
        for epoch in range(len(resume(trainer, run)), recipe.epochs):
            trainer.run_epoch(epoch + 1)
        return predictor
    if is_new and recipe.warm_start:
        trainer.save(run.state_path, "[]")
    best = run_epochs(trainer, predictor, training, val, run, recipe.epochs)
    assign(network, best)
    predictor.load(best)
    return predictor


def _trainable_part(
    model: keras.Model, recipe: Recipe, device: Device
) -> tuple[keras.Model, ToInputs]:
    """What takes gradients, ending at the logit, and how faces become its inputs."""
    if recipe.frozen:
        backbone = FrozenBackbone(model, recipe.crop, device)
        return backbone.head, backbone.inputs
    return score_model(model), partial(Inputs.of_crops, crop=recipe.crop)


def _boost(
    model: keras.Model, training: Inputs, run: Run, seed: int, device: Device
) -> keras.Model:
    """Put trees on the features, in float32: a rounded feature would cross their splits."""
    from common.nn.trees import fit_trees, with_trees

    say("Fitting XGBoost on the network's features.")
    features = keras.Model(model.input, model.get_layer(FEATURES).output)
    batches = Predictor(features, "float32", gpu=device.is_gpu).outputs(training)
    return with_trees(model, fit_trees(batches, training.labels, run.work, seed))
