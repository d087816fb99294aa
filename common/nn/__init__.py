"""The Keras and TensorFlow parts that every model shares."""

import importlib
import os


def _import_quietly() -> None:
    """While it loads, TensorFlow prints notices whatever its log level is."""
    stderr = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        importlib.import_module("tensorflow")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


if os.environ.get("TF_CPP_MIN_LOG_LEVEL") == "3":
    _import_quietly()
