"""The compact detector: EfficientNet-B0 to its sixth stage, a stream for grain, and three heads."""

import keras
from keras import KerasTensor, layers, ops

from common.channels import Channel
from common.nn.color import channel
from common.nn.layers import FEATURES, LOGITS, MASK, TAMPERED, classify, photo_input
from common.nn.pretrained import IMAGENET, conv_norm, load_backbone, standardise

SIZE = 192
# Each stage after the first: its width, kernel, stride and blocks (Tan and Le, 2019).
_STAGES = ((24, 3, 2, 2), (40, 5, 2, 2), (80, 3, 2, 3), (112, 5, 1, 3), (192, 5, 2, 4))
_EXPANSION = 6
_EARLY = ("conv_stem", "bn1", "blocks-0", "blocks-1", "blocks-2")
_DROPPED = 0.1  # of the examples skip a residual block in training
_GRAIN_CHANNELS = (Channel.Y, Channel.CB, Channel.CR, Channel.S)
_GRAIN = 4.0  # grey levels; larger differences are edges, and are flattened


def Compact(*, weights: str | None = IMAGENET, train_early: bool = True) -> keras.Model:
    """Its outputs are the probability of a fake, the share of that for tampering, and a mask.

    Args:
        weights: "imagenet", a ``.safetensors`` file of timm's EfficientNet-B0, or None for random.
        train_early: False fixes the first three stages, which makes a CPU 1.7 times as fast.
    """
    photo = photo_input(SIZE)
    x = _swish(conv_norm(standardise(photo), "conv_stem", "bn1", 32, kernel=3, strides=2))
    x = _gated(_depthwise(x, "blocks-0-0", "bn1", 3, 1), "blocks-0-0", 8)
    x = conv_norm(x, "blocks-0-0-conv_pw", "blocks-0-0-bn2", 16)
    fine = _stage(_stage(x, 1), 2)
    fine = layers.Add()([fine, _grain_stream(photo, fine.shape[-1])])
    middle = _stage(_stage(fine, 3), 4)
    x = _stage(middle, 5)
    x = _swish(conv_norm(x, "top", "top_norm", 384))
    features = layers.GlobalAveragePooling2D(name=FEATURES)(x)
    kind = layers.Dense(1, name=f"{TAMPERED}_{LOGITS}")(features)
    mask = _mask(x, middle, fine)
    outputs = [classify(features), _sigmoid(kind, TAMPERED), _sigmoid(mask, MASK)]
    model = keras.Model(photo, outputs, name="compact")
    load_backbone(model, weights, "timm/efficientnet_b0.ra_in1k", ("conv_stem", "bn1", "blocks"))
    for layer in model.layers:
        layer.trainable = train_early or not layer.name.startswith(_EARLY)
    return model


def _stage(x: KerasTensor, number: int) -> KerasTensor:
    width, kernel, strides, blocks = _STAGES[number - 1]
    for n in range(blocks):
        x = _block(x, f"blocks-{number}-{n}", width, kernel, 1 if n else strides)
    return x


def _block(x: KerasTensor, name: str, width: int, kernel: int, strides: int) -> KerasTensor:
    y = _swish(conv_norm(x, f"{name}-conv_pw", f"{name}-bn1", _EXPANSION * x.shape[-1]))
    y = _gated(_depthwise(y, name, "bn2", kernel, strides), name, x.shape[-1] // 4)
    y = conv_norm(y, f"{name}-conv_pwl", f"{name}-bn3", width)
    if y.shape != x.shape:
        return y
    return layers.Add()([x, layers.Dropout(_DROPPED, noise_shape=(None, 1, 1, 1))(y)])


def _depthwise(x: KerasTensor, name: str, norm: str, kernel: int, strides: int) -> KerasTensor:
    padding = "same"
    if strides > 1:  # "same" would pad unevenly, unlike the weights' training
        x, padding = layers.ZeroPadding2D(kernel // 2)(x), "valid"
    x = layers.DepthwiseConv2D(kernel, strides, padding, use_bias=False, name=f"{name}-conv_dw")(x)
    return _swish(layers.BatchNormalization(epsilon=1e-5, name=f"{name}-{norm}")(x))


def _gated(x: KerasTensor, name: str, hidden: int) -> KerasTensor:
    gate = layers.GlobalAveragePooling2D(keepdims=True)(x)
    gate = layers.Conv2D(hidden, 1, activation="swish", name=f"{name}-se-conv_reduce")(gate)
    gate = layers.Conv2D(x.shape[-1], 1, activation="sigmoid", name=f"{name}-se-conv_expand")(gate)
    return layers.Multiply()([x, gate])


def _grain_stream(photo: KerasTensor, width: int) -> KerasTensor:
    rgb = keras.Input(photo.shape[1:])
    planes = [channel(name, *ops.split(rgb, 3, axis=-1)) for name in _GRAIN_CHANNELS]
    colours = ops.concatenate(planes, axis=-1)
    rest = colours - ops.average_pool(colours, 3, strides=1, padding="same")
    x = keras.Model(rgb, ops.tanh(rest / _GRAIN), name="grain")(photo)
    for n, (filters, kernel) in enumerate(((16, 5), (32, 3), (64, 3))):
        x = conv_norm(x, f"grain_{n}", f"grain_norm_{n}", filters, kernel=kernel, strides=2)
        x = layers.ReLU()(x)
    return layers.Conv2D(width, 1, name="grain_out")(x)


def _mask(coarsest: KerasTensor, *finer: KerasTensor) -> KerasTensor:
    x = layers.Conv2D(48, 1, name="mask_in")(coarsest)
    for n, skip in enumerate(finer):
        x = layers.Add()(
            [layers.UpSampling2D()(x), layers.Conv2D(48, 1, name=f"mask_skip_{n}")(skip)]
        )
        x = _swish(conv_norm(x, f"mask_mix_{n}", f"mask_norm_{n}", 48, kernel=3))
    return layers.Conv2D(1, 3, padding="same", name=f"{MASK}_{LOGITS}")(x)


def _swish(x: KerasTensor) -> KerasTensor:
    return layers.Activation("swish")(x)


def _sigmoid(logits: KerasTensor, name: str) -> KerasTensor:
    return layers.Activation("sigmoid", dtype="float32", name=name)(logits)
