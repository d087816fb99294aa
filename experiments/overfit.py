"""``make overfit``: show that each paper's model can learn 64 photos, before spending hours."""

from dataclasses import replace
from pathlib import Path

from common.cpu import use_onednn
from common.datasets import read_data
from common.face_cache import prepare
from common.recipe import Augmentation, Recipe
from common.records import Label, Record, Split
from experiments.data import STYLEGAN
from facesleuth.cli.shell import run
from facesleuth.recipes import recipe_named


def overfit(recipe: Recipe, records: list[Record]) -> str:
    from common.nn.device import find_device
    from common.nn.layers import score_model
    from common.nn.pipeline import Inputs
    from common.nn.predictor import Predictor
    from common.nn.trainer import Trainer
    from common.nn.warm_start import warm_start

    device = find_device()
    inputs = Inputs.of_crops(prepare(records, [recipe.crop]).faces, recipe.crop)
    model = score_model(recipe.build())
    warm_start(model, recipe, inputs, 0, device)
    trainer = Trainer(model, recipe, inputs, 0, device)
    losses = [trainer.run_epoch(epoch + 1)[0] for epoch in range(recipe.epochs)]
    predictor = Predictor(model, device.policy, gpu=device.is_gpu)
    predictor.adopt(trainer.weights, inputs)
    right = ((predictor.scores(inputs) > 0) == inputs.labels).sum()
    return (
        f"{recipe.name}: loss {losses[0]:.3f} -> {losses[-1]:.3f}, {right} of {len(inputs)} right"
    )


def main(data: Path = STYLEGAN.folder, epochs: int = 15) -> None:
    """Train on 32 real and 32 fake faces of DATA, and score those same faces."""
    records = [record for record in read_data(data) if record.split in (None, Split.TRAIN)]
    chosen = [r for label in Label for r in [r for r in records if r.label is label][:32]]
    for name in ("tfid", "xception-hsc"):
        recipe = replace(recipe_named(name), epochs=epochs, augmentation=Augmentation.NONE)
        print(overfit(recipe, chosen), flush=True)


if __name__ == "__main__":
    use_onednn()
    run(main)
