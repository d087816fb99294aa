"""Timing a function or a command in a process of its own, so that no side warms another."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any

from common.errors import InputError

_CALL = (
    "import json, pkgutil, sys; "
    "print(json.dumps(pkgutil.resolve_name(sys.argv[1])(*json.loads(sys.argv[2]))))"
)


@dataclass(frozen=True)
class Timing:
    """Attributes:
    seconds: From the start of the process to its end, imports included.
    megabytes: Its peak memory.
    output: What it printed.
    """

    seconds: float
    megabytes: float
    output: str

    @property
    def value(self) -> Any:
        """What the function returned."""
        return json.loads(self.output.splitlines()[-1])


def python(*arguments: object) -> Timing:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        output.seek(0)
        errors.seek(0)
        if status:
            raise InputError("".join(errors.readlines()[-1:]).strip() or f"{arguments} was killed")
        unit = 1e6 if sys.platform == "darwin" else 1e3
        return Timing(seconds, usage.ru_maxrss / unit, output.read())


def call(function: str, *arguments: object) -> Timing:
    """Call ``module:name`` of this package."""
    return python("-c", _CALL, f"{__package__}.{function}", json.dumps(arguments, default=str))


def command(*arguments: object) -> Timing:
    return python("-m", "facesleuth", *arguments)
