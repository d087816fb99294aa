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


def use_onednn() -> None:
    """For a process that only trains, before it imports TensorFlow.

    Without AVX-512 TensorFlow leaves oneDNN off, and trains at half the speed. It is no
    default of the library, because there a batch of one then takes hundreds of times as long.
    """
    if re.search(r"\bavx2\b", _cpuinfo()):
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")


def describe_cpu() -> str:
    name = re.search(r"model name\s*: (.*)", _cpuinfo())
    return f"{name[1] if name else platform.machine()}, {cores()} cores"
