"""The nine colour channels that a model can read."""

from collections.abc import Sequence
from enum import StrEnum

from common.errors import InputError


class Channel(StrEnum):
    R = "R"
    G = "G"
    B = "B"
    H = "H"
    S = "S"
    V = "V"
    Y = "Y"
    CB = "Cb"
    CR = "Cr"


RGB = (Channel.R, Channel.G, Channel.B)
HSC = (Channel.H, Channel.S, Channel.CB)


def parse_channels(names: str | Sequence[str]) -> tuple[Channel, ...]:
    """Three different channels, from ``("H", "S", "Cb")`` or ``"h,s,cb"``.

    >>> [str(channel) for channel in parse_channels("h, s, cb")]
    ['H', 'S', 'Cb']
    """
    parts = names.replace(",", " ").split() if isinstance(names, str) else names
    keys = [part.upper() for part in parts]
    if len(keys) != 3 or len(set(keys) & set(Channel.__members__)) != 3:
        raise InputError(
            f"Expected three different channels out of {', '.join(Channel)}, "
            f"such as H,S,Cb; got {names!r}."
        )
    return tuple(Channel[key] for key in keys)
