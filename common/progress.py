"""Messages and progress bars. They go to stderr, so that results can be piped."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")

_LOG_EVERY = 30.0  # seconds between lines, where a bar cannot be redrawn


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track(items: Iterable[Item], title: str, total: int, done: int = 0) -> Iterator[Item]:
    """Yield the items under a bar with the time left; in a log, a line now and then."""
    if sys.stderr.isatty():
        return _bar(items, title, total, done)
    return _lines(items, title, total, done)


def _bar(items: Iterable[Item], title: str, total: int, done: int) -> Iterator[Item]:
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(title, total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)


def _lines(items: Iterable[Item], title: str, total: int, done: int) -> Iterator[Item]:
    start = last = time.monotonic()
    for count, item in enumerate(items, start=1):
        yield item
        if (now := time.monotonic()) - last > _LOG_EVERY:
            left = timedelta(seconds=round((now - start) / count * (total - done - count)))
            say(f"{title}: {done + count:,} of {total:,}, {left} left")
            last = now
