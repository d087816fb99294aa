"""``make scorecard``: one model at its one threshold, through a scan of each test split."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from common.datasets import read_data
from common.errors import InputError
from common.faces import downscale
from common.heatmaps import Grid, Heatmap
from common.images import Pixels, decode
from common.metrics import Metrics, measure, proportion
from common.parallel import map_threads
from common.records import Label, Record, Split
from experiments.detector.sets import (
    GENERATORS,
    parts_of,
    read_sets,
    scored_as_labelled,
    write_manifest,
)
from experiments.tables import Table
from facesleuth.cli.shell import run
from facesleuth.compact import BUNDLED
from facesleuth.compact.parts import filled, outline
from facesleuth.degrade import Alteration, degradations, jpeg
from facesleuth.detector import Detector
from facesleuth.forge import forge
from facesleuth.labelled import Scored
from facesleuth.results import ScoredFace, Verdict

Row = tuple[str, str, str]
_BINS, _FORGED_PER_SOURCE = 10, 150


def equalised(photo: Pixels) -> Pixels:
    """Smaller than any set's photos, so that all are resized as well as compressed."""
    return jpeg(downscale(photo, 224), 85)


def scorecard(detector: Detector, records: Sequence[Record]) -> Table:
    tests = [record for record in records if record.split is Split.TEST]
    judged = scored_as_labelled(detector, tests)
    scored = judged.where(~judged.seen(detector.card.trained_on + detector.card.tuned_on))
    rows = [*_detection(detector, scored), *_calibration(detector, scored)]
    if scored.records and detector.scan(scored.records[0].path).p_tampered is not None:
        rows += _masks(detector, scored.records)
    note = (
        f"Of {len(tests):,} test photos, {len(tests) - len(judged):,} could not be judged and "
        f"{len(judged) - len(scored):,} resemble a training photo. Intervals are 95%."
    )
    return Table(
        f"Scorecard of {detector.file.path.name}", ("Photos", "Measure", "Value"), rows, [note]
    )


def _detection(detector: Detector, scored: Scored) -> Iterator[Row]:
    def metrics(part: Scored) -> Metrics:
        return measure(part.labels, part.scores, detector.card.threshold)

    def rows(name: str, part: Scored, *measures: str) -> list[Row]:
        found, title = metrics(part).estimates(), f"{name} ({len(part):,})"
        return [(title, m.replace("_", " "), str(found[m])) for m in measures if found[m]]

    def altered(records: Sequence[Record], alter: Alteration) -> Scored:
        return Scored.by(detector, records, alter).judged()

    sources = np.array([record.source for record in scored.records])
    parts = {name: scored.where(sources == name) for name in sorted(set(sources.tolist()))}
    for name, part in parts.items():
        both = ("accuracy", "auc") if len(set(part.labels)) > 1 else ()
        yield from rows(name, part, *both, "recall", "false_alarm_rate")
    if not (gan := parts.get("stylegan")):
        return
    for name, alter in degradations([70], [128]).items():
        yield from rows(f"stylegan, {name}", altered(gan.records, alter), "accuracy", "auc")
    reals = altered(gan.where(gan.labels == 0).records, equalised)
    for name in (name for name in GENERATORS if name in parts):
        fakes = altered([r for r in parts[name].records if r.label], equalised)
        pooled = Scored(reals.samples + fakes.samples, np.append(reals.scores, fakes.scores))
        yield from rows(f"{name} against FFHQ, equalised", pooled, "auc", "recall")


def _calibration(detector: Detector, scored: Scored) -> Iterator[Row]:
    """The classes are weighted to the share of fakes that the card states."""
    calibration, labels = detector.card.calibration, scored.labels
    if calibration.fake_share and len(set(labels)) > 1:
        p_fake, share = calibration.p_fake(scored.scores), calibration.fake_share
        weights = np.where(labels, share / labels.sum(), (1 - share) / (labels == 0).sum())
        gaps = np.bincount(
            (p_fake * _BINS).astype(int).clip(0, _BINS - 1), weights * (p_fake - labels)
        )
        yield f"all ({len(scored):,})", "expected calibration error", f"{abs(gaps).sum():.3f}"


def _masks(detector: Detector, records: Sequence[Record]) -> Iterator[Row]:
    def mask_of(photo: Pixels, face: ScoredFace) -> Pixels:
        crop = detector.card.crop
        cells = detector.score_crop(crop.cut(photo, face.face)).mask
        assert cells is not None
        heat = Heatmap(cells, Grid.tiling(crop.size, len(cells)))
        return heat.spread(photo.shape, crop.to_photo(face.face))

    def overlap(record: Record) -> float:
        photo, truth = decode(record.path), decode(record.mask)[..., 0] > 127
        faces = detector.scan(photo).faces
        found = mask_of(photo, faces[0]) > 0.5 if faces else np.zeros_like(truth)
        return float((found & truth).sum() / (found | truth).sum())

    def peak_is_inside(record: Record) -> bool | None:
        photo = decode(record.path)
        if (result := detector.scan(photo)).verdict is not Verdict.FLAGGED:
            return None
        face = result.faces[0]
        inside = filled((outline(face.face, part) for part in parts_of(record)), photo.shape)
        return bool(inside.flat[mask_of(photo, face).argmax()])

    reals = [record for record in records if record.label is Label.REAL]
    some = [
        record
        for source in sorted({record.source for record in reals})
        for record in sorted((r for r in reals if r.source == source), key=lambda r: r.path[::-1])[
            :_FORGED_PER_SOURCE
        ]
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_manifest(some, Path(folder, "reals.csv"))
        forge(Path(folder, "reals.csv"), Path(folder, "forged"))
        overlaps = list(map_threads(overlap, (r for r in read_data(f"{folder}/forged") if r.mask)))
    yield (
        f"forged test faces ({len(overlaps):,})",
        "mean IoU of the mask",
        f"{np.mean(overlaps):.3f}",
    )
    spliced = [r for r in records if r.source == "photoshop" and parts_of(r)]
    if hits := [hit for hit in map_threads(peak_is_inside, spliced) if hit is not None]:
        share = str(proportion(sum(hits), len(hits)))
        yield f"flagged photoshop fakes ({len(hits)})", "mask's peak in a replaced part", share


def main(data: Path | None = None, model: str = BUNDLED, out: Path = Path("results")) -> None:
    """Measure a model on the test splits of the sets in DATA."""
    if data is None:
        raise InputError("Give the folder of data sets: make scorecard DATA=folder")
    scorecard(Detector(model), read_sets(data)).publish(out / "scorecard")


if __name__ == "__main__":
    run(main)
