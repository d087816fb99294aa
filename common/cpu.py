"""What this processor is, and whether bfloat16 is fast on it."""

import os
import platform
import re
from functools import cache
from pathlib import Path

from common.parallel import cores


@cache
def _cpuinfo() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def float32_forced() -> bool:
    return os.environ.get("FACESLEUTH_FLOAT32", "0") != "0"


def use_bfloat16() -> bool:
    """Without hardware support, bfloat16 is slower than float32."""
    return not float32_forced() and bool(re.search(r"\b(avx512|amx)_bf16\b", _cpuinfo()))


def describe_cpu() -> str:
    name = re.search(r"model name\s*: (.*)", _cpuinfo())
    return f"{name[1] if name else platform.machine()}, {cores()} cores"
