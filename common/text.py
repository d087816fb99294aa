"""Users' text, written so that it stays text."""

import os
import re

_CODE = "x([01][0-9a-f]|5c|7f|[89a-f][0-9a-f])"
_UNPRINTABLE = re.compile(rf"[\x00-\x1f\x7f\udc80-\udcff]|\\(?={_CODE})")


def printable(text: str) -> str:
    r"""Text with control characters, and a file name's non-UTF-8 bytes, written as ``\xNN``.

    So is a backslash that would read as the start of such a code.
    """
    return _UNPRINTABLE.sub(lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", text)


def from_printable(text: str) -> str:
    """The file name that ``printable`` was given."""
    code = rb"\\" + _CODE.encode()
    return os.fsdecode(re.sub(code, lambda match: bytes([int(match[1], 16)]), os.fsencode(text)))


def path_cell(path: str) -> str:
    """A path that a spreadsheet takes for neither formula nor number, and that still opens."""
    text = printable(path)
    return text if text[:1].isalpha() or text[:1] in "/." else f"./{text}"
