"""Pre-trained weights in timm's layout, from Hugging Face or from a file."""

import keras
from safetensors import SafetensorError, safe_open

from common.errors import InputError

IMAGENET = "imagenet"

_TENSORS = {
    "kernel": "weight",
    "bias": "bias",
    "gamma": "weight",
    "beta": "bias",
    "moving_mean": "running_mean",
    "moving_variance": "running_var",
}


def load_backbone(model: keras.Model, weights: str | None, repository: str) -> None:
    """Fill a model's layers, which carry timm's names with dashes for dots.

    SE gates are filled where the file has them, and otherwise stay open.
    """
    if weights is None:
        return
    path = _download(repository) if weights == IMAGENET else weights
    try:
        with safe_open(path, framework="numpy") as file:
            stored = set(file.keys())
            for layer in model.layers:
                prefix = (
                    layer.name.replace("-", ".").replace("_reduce", ".fc1").replace("_gate", ".fc2")
                )
                if isinstance(layer, keras.layers.Dense) and not (
                    ".se." in prefix and f"{prefix}.weight" in stored
                ):
                    continue
                for variable in layer.weights:
                    value = file.get_tensor(f"{prefix}.{_TENSORS[variable.name]}")
                    value = value.transpose(2, 3, 1, 0) if value.ndim == 4 else value
                    variable.assign(value[0, 0] if value.ndim > len(variable.shape) else value)
    except (OSError, SafetensorError, ValueError) as error:
        raise InputError(
            f"Expected {path} to be a .safetensors file laid out like {repository}: {error}"
        ) from error


def _download(repository: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(repository, "model.safetensors")
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise InputError(
            f"Could not download {repository} from Hugging Face ({error}). "
            "Without a network, pass its model.safetensors as the weights."
        ) from error
