"""Training curves, and the ROC, precision-recall and confusion plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from common.files import replacing
from common.metrics import Confusion, Metrics
from common.runs import Epoch, best_epoch


def plot_curves(histories: Mapping[str, Sequence[Epoch]], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    draw_curves(figure, histories)
    _save(figure, path)


def draw_curves(figure: Figure, histories: Mapping[str, Sequence[Epoch]]) -> None:
    """Loss and accuracy by epoch, for one run or for each fold."""
    for axes, name in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for index, (title, history) in enumerate(histories.items()):
            epochs, best = [epoch.epoch for epoch in history], best_epoch(history)
            for prefix, style, side in (("", ".--", "training"), ("val_", ".-", "validation")):
                values = [getattr(epoch, prefix + name) for epoch in history]
                axes.plot(epochs, values, style, color=f"C{index}", label=f"{title}, {side}")
            axes.plot(
                best.epoch, getattr(best, f"val_{name}"), "ko", fillstyle="none", markersize=10
            )
        axes.set(xlabel="Epoch (the ring marks the one kept)", ylabel=name.capitalize())
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
    figure.axes[0].legend(fontsize="small")


def plot_evaluation(
    labels: NDArray[Any], scores: NDArray[Any], metrics: Metrics, folder: Path
) -> None:
    """Write ``roc.png``, ``precision_recall.png`` and ``confusion.png``."""
    from sklearn.metrics import PrecisionRecallDisplay, RocCurveDisplay

    roc, recall, confusion = (Figure(figsize=(5, 4.5), layout="constrained") for _ in range(3))
    RocCurveDisplay.from_predictions(
        labels, scores, name="Model", ax=roc.subplots(), plot_chance_level=True
    )
    roc.axes[0].set(xlabel="Real photos flagged", ylabel="Fakes caught")
    PrecisionRecallDisplay.from_predictions(
        labels, scores, name="Model", ax=recall.subplots(), plot_chance_level=True
    )
    recall.axes[0].set(xlabel="Recall", ylabel="Precision")
    draw_confusion(confusion.subplots(), metrics.confusion)
    for name, figure in {"roc": roc, "precision_recall": recall, "confusion": confusion}.items():
        _save(figure, folder / f"{name}.png")


def draw_confusion(axes: Axes, c: Confusion) -> None:
    from sklearn.metrics import ConfusionMatrixDisplay

    counts = np.array(
        [[c.true_positives, c.false_negatives], [c.false_positives, c.true_negatives]]
    )
    ConfusionMatrixDisplay(counts, display_labels=["fake", "real"]).plot(
        ax=axes, cmap="Blues", colorbar=False, values_format="d"
    )
    axes.set(xlabel="Verdict", ylabel="Label", xticklabels=["flagged", "no sign"])


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=120)
