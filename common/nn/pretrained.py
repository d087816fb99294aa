"""Layers that fit timm's pre-trained weights, and those weights, from Hugging Face or a file."""

import keras
from keras import KerasTensor, layers
from safetensors import SafetensorError, safe_open

from common.errors import InputError

IMAGENET = "imagenet"

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, in 0..1
_TENSORS = {
    "kernel": "weight",
    "bias": "bias",
    "gamma": "weight",
    "beta": "bias",
    "moving_mean": "running_mean",
    "moving_variance": "running_var",
}


def standardise(photo: KerasTensor) -> KerasTensor:
    scale = [1 / (255 * deviation) for deviation in _DEVIATION]
    offset = [-mean / deviation for mean, deviation in zip(_MEAN, _DEVIATION, strict=True)]
    return layers.Rescaling(scale, offset, dtype="float32", name="scale")(photo)


def conv_norm(
    x: KerasTensor, name: str, norm: str, filters: int, *, kernel: int = 1, strides: int = 1
) -> KerasTensor:
    if kernel > 1:  # "same" would pad one side only at stride 2, unlike the weights' training
        x = layers.ZeroPadding2D(kernel // 2)(x)
    x = layers.Conv2D(filters, kernel, strides, use_bias=False, name=name)(x)
    return layers.BatchNormalization(epsilon=1e-5, name=norm)(x)


def load_backbone(
    model: keras.Model, weights: str | None, repository: str, prefixes: tuple[str, ...] = ("",)
) -> None:
    """Fill the layers whose names start with a prefix. They are timm's, with dashes for dots.

    SE gates are filled where the file has them, and otherwise stay open.
    """
    if weights is None:
        return
    path = _download(repository) if weights == IMAGENET else weights
    try:
        with safe_open(path, framework="numpy") as file:
            stored = set(file.keys())
            for layer in (layer for layer in model.layers if layer.name.startswith(prefixes)):
                prefix = layer.name.replace("-", ".")
                if isinstance(layer, layers.Dense):
                    prefix = prefix.replace("_reduce", ".fc1").replace("_gate", ".fc2")
                    if not (".se." in prefix and f"{prefix}.weight" in stored):
                        continue
                axes = (2, 3, 0, 1) if isinstance(layer, layers.DepthwiseConv2D) else (2, 3, 1, 0)
                for variable in layer.weights:
                    value = file.get_tensor(f"{prefix}.{_TENSORS[variable.name]}")
                    value = value.transpose(axes) if value.ndim == 4 else value
                    variable.assign(value[0, 0] if value.ndim > len(variable.shape) else value)
    except (OSError, SafetensorError, ValueError) as error:
        raise InputError(
            f"Expected {path} to be a .safetensors file laid out like {repository}: {error}"
        ) from error


def _download(repository: str) -> str:
    """Only the first use asks the hub, so that an outage cannot stop a later fold."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, "model.safetensors"), str):
        return cached
    try:
        return hf_hub_download(repository, "model.safetensors")
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise InputError(
            f"Could not download {repository} from Hugging Face ({error}). "
            "Without a network, pass its model.safetensors as the weights."
        ) from error
