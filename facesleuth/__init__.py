"""Tell AI-generated and tampered face photos from real ones."""

from typing import TYPE_CHECKING

from common.lazy import lazy_exports

if TYPE_CHECKING:
    from facesleuth.detector import Detector
    from facesleuth.results import Result

__version__ = "0.1.0"
__all__ = ["Detector", "Result"]
__getattr__ = lazy_exports(Detector="facesleuth.detector", Result="facesleuth.results")
