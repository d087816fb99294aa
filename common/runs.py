"""A run's folder. ``run.json`` is written last, so a run that has one is finished."""

import csv
import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.errors import InputError
from common.face_cache import Sample
from common.files import replacing, sha256_of, write_atomically
from common.metrics import Metrics, measure
from common.recipe import Recipe
from common.records import Record, Split
from common.splits import Splits
from common.text import path_cell

FORMAT = 1


@dataclass(frozen=True)
class Epoch:
    """One row of ``history.csv``."""

    epoch: int
    loss: float
    accuracy: float
    val_loss: float
    val_accuracy: float
    val_auc: float
    seconds: float


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    return max(history, key=lambda epoch: (epoch.val_auc, -epoch.val_loss))


def run_key(recipe: Recipe, splits: Splits, seed: int) -> str:
    parts = [recipe.as_json(), splits.digest(), seed]
    if recipe.lesson:
        parts.append([_taught(sample.record) for sample in (*splits.train, *splits.val)])
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def _taught(record: Record) -> list[Any]:
    """What a lesson reads besides the photo and its label."""
    cells = [(record.columns or {}).get(name) for name in ("parts", "emphasis")]
    mask = os.path.isfile(record.mask) and sha256_of(record.mask)
    return [record.source, record.kind, mask, *cells]


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def model_path(self) -> Path:
        return self.folder / "model.keras"

    @property
    def work(self) -> Path:
        """What an unfinished run needs in order to resume."""
        return self.folder / "unfinished"

    @property
    def state_path(self) -> Path:
        return self.work / "state.npz"

    @property
    def finished(self) -> bool:
        return (self.folder / "run.json").exists()

    @property
    def summary(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "run.json").read_bytes()))

    def check(self, key: str) -> None:
        """Refuse a folder that holds another run, or files that this one would replace."""
        if self.finished:
            ours = self.summary.get("key") == key
        elif self.work.exists():
            ours = {path.name for path in self.work.glob("key-*")} <= {f"key-{key}"}
        else:
            names = ("model.keras", "history.csv", "predictions.csv", "curves.png")
            ours = not any((self.folder / name).exists() for name in names)
        if not ours:
            raise InputError(
                f"{self.folder} holds a run with another recipe, data or seed. "
                "Choose another folder, or delete that one."
            )

    def claim(self, key: str) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        (self.work / f"key-{key}").touch()

    def finish(self, summary: dict[str, Any]) -> None:
        text = json.dumps({"format": FORMAT, **summary}, indent=2)
        write_atomically(self.folder / "run.json", text.encode())

    def history(self) -> list[Epoch]:
        rows = self._read("history.csv")
        return [Epoch(int(row.pop("epoch")), *map(float, row.values())) for row in rows]

    def write_history(self, history: Sequence[Epoch]) -> None:
        self._write("history.csv", [f.name for f in fields(Epoch)], map(astuple, history))

    def predictions(self, split: Split = Split.TEST) -> tuple[NDArray[Any], NDArray[Any]]:
        """The labels and the scores of one split."""
        rows = [row for row in self._read("predictions.csv") if row["split"] == split]
        labels = np.array([row["label"] == "fake" for row in rows], int)
        return labels, np.array([row["score"] for row in rows], float)

    def write_predictions(self, rows: Iterable[tuple[Split, Sample, float]]) -> None:
        self._write(
            "predictions.csv",
            ["path", "sha256", "split", "label", "score"],
            (
                (path_cell(s.record.path), s.sha256, split, str(s.record.label), score)
                for split, s, score in rows
            ),
        )

    def margins(self, scores: NDArray[Any]) -> NDArray[Any]:
        """Calibrated log-odds above the threshold: a scale on which runs can be pooled."""
        summary = self.summary
        return np.asarray((scores - summary["threshold"]) * summary["calibration"]["slope"])

    def metrics(self, split: Split = Split.TEST) -> Metrics:
        return measure(*self.predictions(split), self.summary["threshold"])

    def _read(self, name: str) -> list[dict[str, str]]:
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def _write(self, name: str, header: list[str], rows: Iterable[Sequence[object]]) -> None:
        with (
            replacing(self.folder / name) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(header)
            writer.writerows(rows)


def pooled_metrics(runs: Sequence[Run]) -> Metrics:
    """The metrics over all folds' test photos, each on its own fold's calibrated scale."""
    labels, margins = [], []
    for run in runs:
        own_labels, scores = run.predictions()
        labels.append(own_labels)
        margins.append(run.margins(scores))
    return measure(np.concatenate(labels), np.concatenate(margins), 0.0)
