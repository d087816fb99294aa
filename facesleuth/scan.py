"""``scan``: every photo under some paths, to one row each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from common import images
from common.faces import Status
from common.files import StrPath
from common.parallel import map_threads
from common.progress import track
from facesleuth.detector import Detector
from facesleuth.photo_list import PhotoList
from facesleuth.result_file import open_results
from facesleuth.results import Result
from facesleuth.summary import Summary

Job = tuple[str, Result | None]  # a path, and the row that an earlier scan gave it
Outcome = tuple[Result, bool]  # a row, and whether it is new


def scan(
    paths: Sequence[StrPath],
    detector: Detector,
    *,
    out: Path | None = None,
    html: Path | None = None,
    scheduler: str | None = None,
    on_result: Callable[[Result], object] = lambda _: None,
) -> Summary:
    """Scan files and folders.

    Args:
        paths: What to scan. Folders are searched to any depth.
        detector: What to scan with.
        out: A ``.jsonl`` or ``.csv`` file for the rows. If it has rows, the scan resumes.
        html: A file for the report.
        scheduler: The address of a Dask scheduler whose workers see the same files.
        on_result: Called with each row, in order.
    """
    if html:
        from facesleuth import report

        report.check_target(html, out)
    photos = PhotoList(paths, ignore=[path for path in (out, html) if path])
    summary = Summary(detector.card.false_alarm_rate, not_photos=photos.not_photos)
    kept = []
    with ExitStack() as stack:
        run: Callable[[Iterable[Job]], Iterator[Outcome]] = partial(scan_jobs, detector)
        if scheduler:
            from facesleuth.cluster import connect

            run = stack.enter_context(connect(scheduler, detector))
        file = stack.enter_context(open_results(out, detector, photos)) if out else None
        summary.gone = file.gone if file else 0
        outcomes = run((path, file.earlier(path) if file else None) for path in photos)
        for result, is_new in track(outcomes, "Scanning", len(photos)):
            if file:
                file.add(result, is_new=is_new)
            if html:
                kept.append(result)
            summary.add(result)
            summary.reused += not is_new
            on_result(result)
    if html:
        report.write_report(kept, summary, detector, html)
    return summary


def scan_jobs(detector: Detector, jobs: Iterable[Job]) -> Iterator[Outcome]:
    """Keep the row of each unchanged file. Errors are tried again, since many pass."""

    def work(job: Job) -> Outcome:
        path, earlier = job
        if earlier and earlier.status is not Status.ERROR:
            with suppress(images.PhotoError):
                if images.digest(path) == earlier.sha256:
                    return earlier, False
        result = detector.scan(path)
        return result, result != earlier

    return map_threads(work, jobs)
