"""A ``.keras`` file -> its model."""

import re
from pathlib import Path

import keras

from common.errors import InputError


def load_model(path: Path) -> keras.Model:
    try:
        model = keras.saving.load_model(path, compile=False, safe_mode=True)
    except Exception as error:  # Keras passes on whatever its readers raise
        raise InputError(f"Keras cannot load {path}: {str(error).splitlines()[0]}") from error
    _reserve_names(model)
    return model


def _reserve_names(model: keras.Model) -> None:
    """Keras numbers new operations from zero, so one built on this model could repeat a name."""
    for operation in model.operations:
        stem, number = re.findall(r"(.*?)(?:_(\d{1,5}))?$", operation.name)[0]
        while keras.backend.get_uid(stem) <= int(number or 0):
            pass
