"""The maps that ``cam`` can draw. ``--help`` lists them without loading a detector."""

from enum import StrEnum


class Method(StrEnum):
    MASK = "mask"
    EXACT = "exact"
    GRAD = "grad"
    OCCLUSION = "occlusion"
