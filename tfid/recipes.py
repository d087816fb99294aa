"""TFID, the two networks that its paper compares, and their variants for rare fakes."""

from dataclasses import replace

from common.faces import Crop
from common.recipe import Augmentation, Imbalance, Profile, Recipe, Schedule, WarmStart

CROP = Crop(256, margin=0.15)
_IMAGENET_CROP = replace(CROP, size=224)


def recipes(profile: Profile) -> list[Recipe]:
    tfid = Recipe("tfid", "tfid.model:TFID", CROP, epochs=50)  # section 4.2
    vgg = Recipe("vgg16", "tfid.baselines:VGG16", _IMAGENET_CROP, epochs=50, learning_rate=1e-4)
    resnet = unfrozen = replace(vgg, name="se-resnet-50", builder="tfid.baselines:SEResNet50")
    if profile is Profile.CPU:
        short = Schedule.COSINE
        tfid = replace(
            tfid,
            epochs=4,
            warm_start=WarmStart("maxpool_3", patch=86, passes=4),
            learning_rate=2e-4,
            schedule=short,
            augmentation=Augmentation.FLIP,
        )
        vgg = replace(vgg, epochs=8, schedule=short, frozen=True)
        resnet = replace(resnet, epochs=30, learning_rate=1e-2, schedule=short, frozen=True)
        unfrozen = replace(unfrozen, epochs=3, schedule=short)
    variants = [
        *(base.against_imbalance(Imbalance.CLASS_WEIGHTS) for base in (tfid, resnet)),
        # Augmented faces cannot be cached, so this backbone trains on a CPU too.
        *(base.against_imbalance(Imbalance.BALANCED_BATCHES) for base in (tfid, unfrozen)),
        *(base.against_imbalance(Imbalance.XGBOOST) for base in (tfid, resnet)),
    ]
    return [tfid, vgg, resnet, *variants]
