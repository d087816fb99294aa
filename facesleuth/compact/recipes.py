"""The recipe of the bundled detector, and how it changes to go on from a trained one."""

from dataclasses import replace

from common.faces import Crop
from common.recipe import Profile, Recipe, Schedule

CROP = Crop(192, margin=0.125)  # a 256 px avatar's face keeps its scale


def recipes(profile: Profile) -> list[Recipe]:
    compact = Recipe(
        "compact",
        "facesleuth.compact.model:Compact",
        CROP,
        epochs=50,
        learning_rate=1.5e-3,
        schedule=Schedule.COSINE,
        batch_size=128,
        lesson="facesleuth.compact.lesson:Lesson",
        false_alarms=0.01,
    )
    if profile is Profile.CPU:
        return [replace(compact, epochs=4, batch_size=32).with_arguments(train_early=False)]
    return [compact]


def adapting(recipe: Recipe, model: str) -> Recipe:
    """Short and gentle, so that the model keeps what it knows."""
    lesson = "facesleuth.compact.lesson:Adaptation"
    return replace(recipe, epochs=3, batch_size=32, learning_rate=1e-4, init=model, lesson=lesson)
