"""A ``.keras`` file -> its model."""

from pathlib import Path

import keras

from common.errors import InputError


def load_model(path: Path) -> keras.Model:
    try:
        return keras.saving.load_model(path, compile=False, safe_mode=True)
    except Exception as error:  # Keras passes on whatever its readers raise
        raise InputError(f"Keras cannot load {path}: {str(error).splitlines()[0]}") from error
