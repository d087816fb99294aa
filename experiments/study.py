"""What every table needs: its data, its runs, and the time that they will take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from common.cpu import use_bfloat16
from common.datasets import read_data
from common.face_cache import Sample
from common.parallel import cores
from common.recipe import Profile, Recipe
from common.runs import Run, run_key
from common.splits import Splits
from common.text import printable
from facesleuth.recipes import recipe_named
from facesleuth.train import audited_faces

SEED = 0

# Faces a second in training, on two cores with bfloat16.
_SPEEDS = {"TFID": 35, "XceptionHSC": 35, "VGG16": 5, "SEResNet50": 12}
_FROZEN_SPEED, _SECONDS_TO_START = 400, 12
_PATCH_COST = 1 / 7  # of a face


@dataclass(frozen=True)
class Study:
    """One data set under one profile. Runs are shared through the folder ``runs``."""

    data: Path
    profile: Profile
    runs: Path
    terms: str = ""
    is_sample: bool = False

    def recipe(self, name: str) -> Recipe:
        recipe = recipe_named(name, self.profile)
        if self.is_sample:
            recipe = replace(recipe, epochs=2, batch_size=8)
            return recipe.with_arguments(weights=None) if recipe.frozen else recipe
        return recipe

    def faces(self, recipes: Sequence[Recipe]) -> list[Sample]:
        return audited_faces(self.data, list(dict.fromkeys(recipe.crop for recipe in recipes)))

    def run(self, recipe: Recipe, splits: Splits) -> Run:
        from common.nn.training import train

        folder = self.runs / f"{recipe.name}-{run_key(recipe, splits, SEED)}"
        return train(recipe, splits, SEED, folder, data=self.data.resolve().name, terms=self.terms)

    def seconds(self, recipes: Sequence[Recipe], *, gpu: bool) -> float:
        """A rough time for one run of each recipe, on two thirds of the photos."""
        faces = len(read_data(self.data)) * 2 / 3
        pace = 30 if gpu else (cores() / 2) ** 0.7 * (1 if use_bfloat16() else 0.55)
        total = 0.0
        for recipe in recipes:
            speed = _SPEEDS[recipe.builder.partition(":")[2]]
            each = recipe.epochs / speed
            if recipe.warm_start:
                each *= 1 + recipe.warm_start.passes * _PATCH_COST
            if recipe.frozen:
                each = recipe.epochs / _FROZEN_SPEED + 0.1 / speed  # the backbone's is shared
            total += _SECONDS_TO_START + faces * each / pace
        return total

    def caption(self, faces: int) -> str:
        if self.is_sample:
            return (
                f"Data: a sample of {faces} faces made from one portrait, with two epochs and "
                "random backbones. These figures show that the pipeline runs, and are no result. "
                "For real ones, run 'make data' or pass DATA=folder."
            )
        return f"Data: {printable(str(self.data))}, {faces:,} faces. Profile: {self.profile}."
