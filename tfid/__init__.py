"""TFID: a CNN for tampered faces, with its paper's baselines."""

from typing import TYPE_CHECKING

from common.lazy import lazy_exports

if TYPE_CHECKING:
    from tfid.model import TFID

__all__ = ["TFID"]
__getattr__ = lazy_exports(TFID="tfid.model")
