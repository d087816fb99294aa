"""``evaluate``: a model's metrics on labelled photos that it has not seen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from common import images
from common.datasets import read_data
from common.duplicates import among, fingerprint
from common.errors import InputError
from common.face_cache import Prepared
from common.files import StrPath
from common.metrics import Metrics, measure
from common.parallel import map_threads
from common.progress import say, track
from common.records import Label, Record, Split
from facesleuth.degrade import Alteration
from facesleuth.detector import Detector
from facesleuth.labelled import Scored


@dataclass(frozen=True)
class Evaluation:
    """Attributes:
    skipped: The photos that could not be judged, by class and cause.
    seen: How many photos trained or tuned the model. ``notes`` says if they count.
    by: For each column, the metrics of each of its values.
    degraded: The metrics of the same photos under each degradation.
    """

    metrics: Metrics
    scored: Scored
    split: Split | None
    skipped: dict[str, dict[str, int]]
    seen: int
    by: dict[str, dict[str, Metrics]]
    degraded: dict[str, Metrics]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            **self.metrics.as_json(),
            **{name: getattr(self, name) for name in ("split", "skipped", "seen", "notes")},
            "by": {column: _as_json(parts) for column, parts in self.by.items()},
            "degraded": _as_json(self.degraded),
        }


def evaluate(
    data: StrPath,
    detector: Detector,
    *,
    split: Split | None = None,
    label: Label | None = None,
    by: Sequence[str] = (),
    degradations: Mapping[str, Alteration] | None = None,
    include_seen: bool = False,
) -> Evaluation:
    """Score DATA as a scan would, and measure the verdicts.

    Args:
        data: A folder or a manifest, of one class or both.
        detector: The model.
        split: By default ``test`` if DATA has one, else ``val``, else all of it.
        label: The class of a folder whose name does not give it.
        by: "source", or any columns of the manifest, to break the results down by.
        degradations: Changes to the photos, by name, each measured on its own.
        include_seen: Count the photos that trained or tuned the model too.
    """
    every = read_data(data, label=label)
    split = split or next(
        (s for s in (Split.TEST, Split.VAL) if any(r.split is s for r in every)), None
    )
    records = [record for record in every if split in (None, record.split)]
    if not records:
        raise InputError(f"{data} has no {split} split.")
    for column in by:
        _cell(records[0], column)
    everything = Scored.by(detector, records)
    say(Prepared(everything.samples).summary())
    scored = everything.judged()
    if not scored:
        raise InputError(f"No photo in {data} has a face that can be judged.")
    scored, seen, notes = _unseen(scored, detector, every, split, include_seen)

    def measured(part: Scored) -> Metrics:
        return measure(part.labels, part.scores, detector.card.threshold)

    degraded = {}
    for name, alter in (degradations or {}).items():
        part = Scored.by(detector, scored.records, alter).judged()
        degraded[name] = measured(part)
        if lost := len(scored) - len(part):
            notes.append(f"At {name}, {lost:,} photos could no longer be judged.")
    breakdown = {}
    for column in by or (["source"] if len({r.source for r in scored.records}) > 1 else []):
        cells = np.array([_cell(record, column) for record in scored.records], object)
        breakdown[column] = {
            value: measured(scored.where(cells == value)) for value in sorted(set(cells))
        }
    skipped: dict[str, dict[str, int]] = {
        str(each): Counter(
            s.status for s in everything.samples if s.reason and s.record.label is each
        )
        for each in Label
    }
    return Evaluation(measured(scored), scored, split, skipped, seen, breakdown, degraded, notes)


def _unseen(
    scored: Scored, detector: Detector, every: list[Record], split: Split | None, include_seen: bool
) -> tuple[Scored, int, list[str]]:
    """The photos to count, how many the model has seen, and what to tell the user of that."""
    card, notes = detector.card, []
    order = list(Split)
    earlier = [r for r in every if split and r.split in order[: order.index(split)]]
    known = card.trained_on + (b"" if split is Split.VAL else card.tuned_on)
    if card.trained_on:  # then an earlier photo matters only for the group that it is in
        shared = {record.group for record in scored.records} - {""}
        earlier = [record for record in earlier if record.group in shared]
    prints = list(track(map_threads(_fingerprint, earlier), "Looking for copies", len(earlier)))
    if not card.trained_on:
        notes.append("The model does not record its training photos, so some may be among these.")
        known += b"".join(prints)
    used = compress(compress(earlier, prints), among(known, list(filter(None, prints))))
    groups = {record.group for record in used} - {""}
    seen = scored.seen(known)
    seen |= [record.group in groups for record in scored.records]
    count = int(seen.sum())
    what = f"{count:,} photos that the model was trained or tuned on, or copies of such"
    if include_seen and count:
        notes.append(f"The figures include {what}, so they flatter it.")
    elif seen.all():
        raise InputError(f"There are only {what}. To count them anyway, pass --include-seen.")
    elif count:
        notes.append(f"Left out {what}.")
        scored = scored.where(~seen)
    if split is Split.VAL and (tuned := int(scored.seen(card.tuned_on).sum())):
        notes.append(
            f"{tuned:,} of these photos chose the model's epoch or threshold, "
            "so the figures flatter it."
        )
        count += tuned
    return scored, count, notes


def _fingerprint(record: Record) -> bytes:
    with suppress(images.PhotoError):
        return fingerprint(images.decode(record.path))
    return b""


def _cell(record: Record, column: str) -> str:
    cells = {**(record.columns or {}), "source": record.source, "label": str(record.label)}
    if column.lower() not in cells:
        raise InputError(f"The data has no column '{column}'. Choose from: {', '.join(cells)}.")
    return cells[column.lower()]


def _as_json(parts: Mapping[str, Metrics]) -> dict[str, Any]:
    return {name: metrics.as_json() for name, metrics in parts.items()}
