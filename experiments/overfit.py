"""Show that each paper's model can learn 64 photos by heart, before spending hours on it."""

from dataclasses import replace

import typer

import tfid.recipes
import xception_hsc.recipes
from common.datasets import read_data
from common.face_cache import prepare
from common.nn.device import find_device
from common.nn.layers import score_model
from common.nn.pipeline import Inputs
from common.nn.predictor import Predictor
from common.nn.trainer import Trainer
from common.recipe import Augmentation, Profile
from common.records import Label, Split


def main(data: str, epochs: int = 25) -> None:
    """Train on 32 real and 32 fake faces of DATA, and score those same faces."""
    device = find_device()
    records = [record for record in read_data(data) if record.split in (None, Split.TRAIN)]
    chosen = [r for label in Label for r in [r for r in records if r.label is label][:32]]
    for paper in (tfid.recipes, xception_hsc.recipes):
        recipe = replace(
            paper.recipes(Profile.CPU)[0], epochs=epochs, augmentation=Augmentation.NONE
        )
        inputs = Inputs.of_crops(prepare(chosen, [recipe.crop]).faces, recipe.crop)
        model = score_model(recipe.build())
        trainer = Trainer(model, recipe, inputs, 0, device)
        losses = [trainer.run_epoch(epoch + 1)[0] for epoch in range(epochs)]
        predictor = Predictor(model, device.policy, gpu=device.is_gpu)
        predictor.adopt(trainer.weights, inputs)
        right = ((predictor.scores(inputs) > 0) == inputs.labels).sum()
        print(
            f"{recipe.name}: loss {losses[0]:.3f} -> {losses[-1]:.3f}, {right} of {len(inputs)} right",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
