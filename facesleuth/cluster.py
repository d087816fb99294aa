"""The same scan on a Dask cluster. Only paths and rows travel: workers read the files."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from common.errors import InputError
from common.faces import Crop
from facesleuth.detector import Detector
from facesleuth.scan import Job, Outcome, scan_jobs

_CHUNK = 32  # photos in a task
_PATIENCE = 120  # seconds to wait while the cluster has no worker


@contextmanager
def connect(
    address: str, detector: Detector
) -> Iterator[Callable[[Iterable[Job]], Iterator[Outcome]]]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs the 'cluster' extra: pip install 'dask[distributed]'"
        ) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        yield _Cluster(client, detector).run


class _Cluster:
    def __init__(self, client: Any, detector: Detector) -> None:
        self._client, self._detector = client, detector
        self._model = (
            os.path.abspath(detector.file.path),
            detector.file.digest,
            detector.card.crop,
        )

    def run(self, jobs: Iterable[Job]) -> Iterator[Outcome]:
        jobs = iter(jobs)
        pending: deque[tuple[list[Job], Any]] = deque()
        while chunk := list(islice(jobs, _CHUNK)):
            pending.append((chunk, self._submit(chunk)))
            while len(pending) > 2 * sum(self._client.nthreads().values()):
                yield from self._collect(*pending.popleft())
        while pending:
            yield from self._collect(*pending.popleft())

    def _submit(self, chunk: list[Job]) -> Any:
        absolute = [(os.path.abspath(path), earlier) for path, earlier in chunk]
        return self._client.submit(_work, *self._model, absolute, pure=False)

    def _collect(self, chunk: list[Job], future: Any) -> Iterator[Outcome]:
        """Dask reruns a lost task. If it keeps killing workers, find the photo that does."""
        from distributed import KilledWorker

        try:
            outcomes = self._wait(future)
        except KilledWorker:
            if len(chunk) == 1:
                yield (
                    self._detector.failure(chunk[0][0], "it crashed every worker that read it"),
                    True,
                )
            else:
                for job in chunk:
                    yield from self._collect([job], self._submit([job]))
            return
        for (path, _), (result, is_new) in zip(chunk, outcomes, strict=True):
            if result.sha256 is None and os.path.isfile(path) and os.access(path, os.R_OK):
                raise InputError(
                    f"The workers cannot read {path}. They must see it at the same path."
                )
            yield replace(result, path=path), is_new

    def _wait(self, future: Any) -> list[Outcome]:
        from concurrent.futures import CancelledError

        resume = "Run the same command again to resume."
        while True:
            try:
                return list(future.result(timeout=_PATIENCE))
            except TimeoutError:
                if not self._client.nthreads():
                    raise InputError(f"The cluster has no workers. {resume}") from None
            except CancelledError as error:
                raise InputError(f"The scheduler was lost. {resume}") from error


def _work(path: str, digest: str, crop: Crop, jobs: list[Job]) -> list[Outcome]:
    return list(scan_jobs(_detector(path, digest, crop), jobs))


@lru_cache(maxsize=2)
def _detector(path: str, digest: str, crop: Crop) -> Detector:
    detector = Detector(path, crop=crop)
    if detector.file.digest != digest:
        raise InputError(f"A worker has another model at {path}.")
    return detector
