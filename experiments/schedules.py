"""``QUICK=1``: shorter schedules than the cpu profile's. No network is changed."""

from dataclasses import replace
from typing import Any

from common.recipe import Augmentation, Recipe, WarmStart

# Small patches through few layers teach the most in a given time, so the warm start stays long.
_ON_PATCHES = {"epochs": 1, "augmentation": Augmentation.PATCH}
_CHANGES: dict[str, dict[str, Any]] = {
    "XceptionHSC": {**_ON_PATCHES, "warm_start": WarmStart("block2_add", patch=32, passes=14)},
    "ResNet152": _ON_PATCHES,
    "VGG19": {"epochs": 1},
    "AlexNet": {"epochs": 2},
    "MoStyle": {"epochs": 2},
    "CGFaceStyle": {"epochs": 3},
    "Compact": {"epochs": 1},
}


def shortened(recipe: Recipe) -> Recipe:
    return replace(recipe, **_CHANGES.get(recipe.network, {}))
