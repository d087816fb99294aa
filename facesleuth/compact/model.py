"""The compact detector: ResNet-18 to its third stage, a stream for grain, and three heads."""

import keras
from keras import KerasTensor, layers, ops

from common.channels import Channel
from common.nn.color import channel
from common.nn.layers import FEATURES, LOGITS, MASK, TAMPERED, classify, photo_input
from common.nn.pretrained import IMAGENET, conv_norm, load_backbone, standardise

SIZE = 192
_GRAIN_CHANNELS = (Channel.Y, Channel.CB, Channel.CR, Channel.S)
_GRAIN = 4.0  # grey levels; larger differences are edges, and are flattened


def Compact(*, weights: str | None = IMAGENET, grain: bool = True) -> keras.Model:
    """Its outputs are the probability of a fake, the share of that for tampering, and a mask.

    Args:
        weights: "imagenet", a ``.safetensors`` file of timm's ResNet-18, or None for random.
        grain: False leaves out the stream that reads each pixel's difference from its neighbours.
    """
    photo = photo_input(SIZE)
    x = layers.ReLU()(conv_norm(standardise(photo), "conv1", "bn1", 64, kernel=7, strides=2))
    x = layers.MaxPooling2D(3, strides=2)(layers.ZeroPadding2D(1)(x))
    if grain:
        x = layers.Add()([x, _grain_stream(photo)])
    stages = []
    for stage, width in enumerate((64, 128, 256), start=1):
        x = _block(_block(x, f"layer{stage}-0", width), f"layer{stage}-1", width)
        stages.append(x)
    features = layers.GlobalAveragePooling2D(name=FEATURES)(x)
    kind = layers.Dense(1, name=f"{TAMPERED}_{LOGITS}")(features)
    outputs = [classify(features), _sigmoid(kind, TAMPERED), _sigmoid(_mask(*stages[1:]), MASK)]
    model = keras.Model(photo, outputs, name="compact")
    load_backbone(model, weights, "timm/resnet18.a1_in1k", ("conv1", "bn1", "layer"))
    return model


def _block(x: KerasTensor, name: str, width: int) -> KerasTensor:
    shortcut, strides = x, width // x.shape[-1]
    if strides > 1:
        shortcut = conv_norm(x, f"{name}-downsample-0", f"{name}-downsample-1", width, strides=2)
    x = conv_norm(x, f"{name}-conv1", f"{name}-bn1", width, kernel=3, strides=strides)
    x = conv_norm(layers.ReLU()(x), f"{name}-conv2", f"{name}-bn2", width, kernel=3)
    return layers.ReLU()(layers.Add()([x, shortcut]))


def _grain_stream(photo: KerasTensor) -> KerasTensor:
    rgb = keras.Input(photo.shape[1:])
    planes = [channel(name, *ops.split(rgb, 3, axis=-1)) for name in _GRAIN_CHANNELS]
    colours = ops.concatenate(planes, axis=-1)
    rest = colours - ops.average_pool(colours, 3, strides=1, padding="same")
    x = keras.Model(rgb, ops.tanh(rest / _GRAIN), name="grain")(photo)
    x = layers.ReLU()(conv_norm(x, "grain_1", "grain_norm_1", 32, kernel=5, strides=2))
    return layers.ReLU()(conv_norm(x, "grain_2", "grain_norm_2", 64, kernel=3, strides=2))


def _mask(fine: KerasTensor, coarse: KerasTensor) -> KerasTensor:
    coarse = layers.UpSampling2D()(layers.Conv2D(48, 1, name="mask_coarse")(coarse))
    x = layers.ReLU()(layers.Add()([layers.Conv2D(48, 1, name="mask_fine")(fine), coarse]))
    x = layers.Conv2D(32, 3, padding="same", activation="relu", name="mask_mix")(x)
    return layers.Conv2D(1, 3, padding="same", name=f"{MASK}_{LOGITS}")(x)


def _sigmoid(logits: KerasTensor, name: str) -> KerasTensor:
    return layers.Activation("sigmoid", dtype="float32", name=name)(logits)
