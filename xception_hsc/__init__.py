"""Xception-HSC: Xception with channel attention, on the H, S and Cb channels."""

from typing import TYPE_CHECKING

from common.lazy import lazy_exports

if TYPE_CHECKING:
    from xception_hsc.model import XceptionHSC

__all__ = ["XceptionHSC"]
__getattr__ = lazy_exports(XceptionHSC="xception_hsc.model")
