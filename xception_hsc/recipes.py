"""Xception-HSC and its baselines. The paper gives no optimiser or epochs, so these are ours."""

from dataclasses import replace

from common.faces import Crop
from common.recipe import Augmentation, Profile, Recipe, Schedule, WarmStart

CROP = Crop(128)

# Each baseline's builder, and the last of the layers that a warm start trains.
_BASELINES = {
    "resnet152": ("ResNet152", "conv3_block1_out"),
    "vgg19": ("VGG19", "block2_pool"),
    "alexnet": ("AlexNet", "pool_2"),
    "mo-style": ("MoStyle", "pool_3"),
    "cgface-style": ("CGFaceStyle", "pool_5"),
}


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
    baselines = [
        replace(
            hsc,
            name=name,
            builder=f"xception_hsc.baselines:{builder}",
            learning_rate=1e-3 if name == "resnet152" else 1e-4,  # the others lack batch norm
            warm_start=hsc.warm_start and replace(hsc.warm_start, layer=layer),
        )
        for name, (builder, layer) in _BASELINES.items()
    ]
    return [
        hsc,
        replace(hsc, name="xception-hsc-64", crop=Crop(64)).with_arguments(size=64),
        replace(hsc, name="xception").with_arguments(channels="R,G,B", se=None),
        *baselines,
    ]
