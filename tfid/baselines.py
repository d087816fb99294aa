"""VGG16 and SE-ResNet-50, which the TFID paper compares in its Table 4.

The paper's were pre-trained on faces, and those weights are in no maker's package. Ours
start from ImageNet, or from a file of the user's.
"""

import keras
from keras import KerasTensor, layers

from common.nn.layers import FEATURES, classify, photo_input, squeeze_excite
from common.nn.pretrained import IMAGENET, conv_norm, load_backbone, standardise

SIZE = 224


def VGG16(*, weights: str | None = IMAGENET) -> keras.Model:
    """VGG16 (Simonyan and Zisserman, 2015) under two dense layers of 512.

    Args:
        weights: "imagenet", a ``.safetensors`` file with timm's names, or None for random.
    """
    photo = photo_input(SIZE)
    x = standardise(photo)
    index = 0  # timm numbers convolutions, ReLUs and pools alike
    for depth, filters in ((2, 64), (2, 128), (3, 256), (3, 512), (3, 512)):
        for _ in range(depth):
            x = layers.Conv2D(
                filters,
                3,
                padding="same",
                activation="relu",
                kernel_initializer="he_normal",
                name=f"features-{index}",
            )(x)
            index += 2
        x = layers.MaxPooling2D(2)(x)
        index += 1
    x = layers.Dense(512, activation="relu", name="dense")(layers.Flatten()(x))
    x = layers.Dense(512, activation="relu", name=FEATURES)(x)
    model = keras.Model(photo, classify(x, units=2), name="vgg16")
    load_backbone(model, weights, "timm/vgg16.tv_in1k")
    return model


def SEResNet50(*, weights: str | None = IMAGENET) -> keras.Model:
    """ResNet-50 with squeeze-excitation (Hu et al., 2018), whose gates start open.

    Args:
        weights: "imagenet", a ``.safetensors`` file with timm's names, or None for random.
    """
    photo = photo_input(SIZE)
    x = layers.ReLU()(conv_norm(standardise(photo), "conv1", "bn1", 64, kernel=7, strides=2))
    x = layers.MaxPooling2D(3, strides=2)(layers.ZeroPadding2D(1)(x))
    for stage, (depth, width) in enumerate(((3, 64), (4, 128), (6, 256), (3, 512)), start=1):
        for block in range(depth):
            strides = 2 if stage > 1 and block == 0 else 1
            x = _bottleneck(x, f"layer{stage}-{block}", width, strides)
    x = layers.GlobalAveragePooling2D(name=FEATURES)(x)
    model = keras.Model(photo, classify(x, units=2), name="se_resnet_50")
    load_backbone(model, weights, "timm/resnet50.a1_in1k")
    return model


def _bottleneck(x: KerasTensor, name: str, width: int, strides: int) -> KerasTensor:
    shortcut = x
    if x.shape[-1] != 4 * width:
        shortcut = conv_norm(
            x, f"{name}-downsample-0", f"{name}-downsample-1", 4 * width, strides=strides
        )
    x = layers.ReLU()(conv_norm(x, f"{name}-conv1", f"{name}-bn1", width))
    x = layers.ReLU()(
        conv_norm(x, f"{name}-conv2", f"{name}-bn2", width, kernel=3, strides=strides)
    )
    x = squeeze_excite(
        conv_norm(x, f"{name}-conv3", f"{name}-bn3", 4 * width), f"{name}-se", start_open=True
    )
    return layers.ReLU()(layers.Add()([x, shortcut]))
