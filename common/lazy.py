"""Names that a package offers without importing TensorFlow until one is used."""

import importlib
from collections.abc import Callable
from typing import Any


def lazy_exports(**modules: str) -> Callable[[str], Any]:
    """A module-level ``__getattr__`` that takes each name from its module."""

    def get(name: str) -> Any:
        if name not in modules:
            raise AttributeError(name)
        return getattr(importlib.import_module(modules[name]), name)

    return get
