"""Xception-HSC. Its paper gives no optimiser, batch size or epochs, so these are ours."""

from dataclasses import replace

from common.faces import Crop
from common.recipe import Augmentation, Profile, Recipe, Schedule, WarmStart

CROP = Crop(128)


def recipes(profile: Profile) -> list[Recipe]:
    hsc = Recipe("xception-hsc", "xception_hsc.model:XceptionHSC", CROP, epochs=30)
    if profile is Profile.CPU:
        hsc = replace(
            hsc,
            epochs=4,
            warm_start=WarmStart("block3_add", patch=64, passes=6),
            schedule=Schedule.COSINE,
            augmentation=Augmentation.FLIP,
        )
    return [hsc, replace(hsc, name="xception-hsc-64", crop=Crop(64)).with_arguments(size=64)]
