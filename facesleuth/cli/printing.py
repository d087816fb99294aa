"""Results, laid out for a terminal."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from common.text import printable
from facesleuth.cli.shell import print_table

if TYPE_CHECKING:
    from common.card import Card
    from common.metrics import Metrics
    from common.runs import Run
    from facesleuth.evaluate import Evaluation

_TITLES = {"recall": "recall (catch rate)", "f1": "F1", "auc": "AUC"}
_COLUMNS = ("accuracy", "recall", "false_alarm_rate", "auc")


def print_evaluation(found: "Evaluation") -> None:
    c = found.metrics.confusion
    part = f" of the {found.split} split" if found.split else ""
    print(f"{c.reals:,} real and {c.fakes:,} fake photos{part}")
    estimates = found.metrics.estimates().items()
    print_table(
        ("metric", "value (95% interval)"), [(_title(name), str(e)) for name, e in estimates if e]
    )
    counts = [
        ("fake", c.true_positives, c.false_negatives),
        ("real", c.false_positives, c.true_negatives),
    ]
    print_table(("label", "flagged", "no_sign"), [list(map(str, row)) for row in counts])
    for title, parts in (*found.by.items(), ("degradation", found.degraded)):
        if parts:
            _print_parts(title, parts)


def print_runs(runs: Sequence["Run"]) -> None:
    from common.runs import pooled_metrics

    tested = [run for run in runs if run.summary["faces"]["test"]]
    parts = {run.folder.name: run.metrics() for run in tested}
    if len(tested) > 1:
        parts["all folds"] = pooled_metrics(tested)
    if parts:
        _print_parts("test faces of", parts)
    for run in runs:
        print(printable(str(run.model_path)))


def print_card(path: Path, card: "Card | None") -> None:
    print(printable(f"model: {path}"))
    if card is None:
        print("card: none, so the model needs --crop and its scores are uncalibrated")
        return
    share, rate, training = card.calibration.fake_share, card.false_alarm_rate, dict(card.training)
    cut = card.calibration.p_fake(card.threshold)
    lines = {
        "crop": card.crop,
        "threshold": f"score {card.threshold:.3f}, p_fake {cut:.3f}",
        "false alarms": "unknown" if rate is None else f"{rate:.2%}, from {card.calibrated_on}",
        "p_fake": "uncalibrated" if share is None else f"calibrated for {share:.1%} fakes",
        **training.pop("recipe", {}),
        **training,
        "terms": card.terms or "not stated",
    }
    for name, value in lines.items():
        print(printable(f"{name}: {value}"))


def print_installation() -> None:
    from importlib.metadata import version

    from common.files import cache_folder
    from common.nn.device import find_device
    from facesleuth import __version__
    from facesleuth.recipes import all_recipes, default_profile

    print(
        f"facesleuth {__version__}, Keras {version('keras')}, ONNX Runtime {version('onnxruntime')}"
    )
    print(f"device: {find_device()}\nprofile: {default_profile()}\ncache: {cache_folder()}")
    recipes = all_recipes(default_profile()).values()
    rows = [(r.name, str(r.crop), str(r.epochs), r.augmentation, r.imbalance) for r in recipes]
    print_table(("recipe", "crop", "epochs", "augmentation", "imbalance"), rows)


def _print_parts(title: str, parts: Mapping[str, "Metrics"]) -> None:
    rows = [
        [
            name,
            f"{m.confusion.reals + m.confusion.fakes:,}",
            *(str(getattr(m, c) or "") for c in _COLUMNS),
        ]
        for name, m in parts.items()
    ]
    print_table((title, "photos", *map(_title, _COLUMNS)), rows)


def _title(name: str) -> str:
    return _TITLES.get(name, name.replace("_", " "))
