"""Users' text, written so that it stays text."""

import os
import re


def printable(text: str) -> str:
    r"""Text with control characters, and a file name's non-UTF-8 bytes, written as ``\xNN``."""
    return re.sub(
        "[\x00-\x1f\x7f\udc80-\udcff]", lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", text
    )


def from_printable(text: str) -> str:
    """The file name that ``printable`` was given."""
    return os.fsdecode(
        re.sub(rb"\\x([0-9a-f]{2})", lambda match: bytes([int(match[1], 16)]), os.fsencode(text))
    )


def path_cell(path: str) -> str:
    """A path that a spreadsheet takes for neither formula nor number, and that still opens."""
    text = printable(path)
    return text if text[:1].isalpha() or text[:1] in "/." else f"./{text}"
