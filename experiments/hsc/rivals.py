"""Section 5.3's three methods on their own test faces: Figures 8 and 9, and Table 6 under JPEG."""

from dataclasses import replace

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from common.plots import draw_confusion
from common.records import Label
from experiments.claims import beats
from experiments.experiment import Experiment, Report
from experiments.hsc.probes import Faces, faces_of, probe
from experiments.outcome import spread
from experiments.plots import Plot, draw_series, new_figure
from experiments.study import Job, Study
from experiments.tables import Table, percent

PROPOSED, MO, DANG = "Xception-HSC", "Mo-style", "CGFace-style"
QUALITIES = (70, 80, 90, 100)
PAPER = {
    MO: (76.42, 79.95, 85.23, 90.21),
    DANG: (81.69, 90.34, 91.35, 93.54),
    PROPOSED: (85.38, 93.79, 97.64, 98.71),
}
BALANCED_NOTE = "Accuracy is the mean over the two classes, at each run's own threshold."


def jobs(study: Study) -> dict[str, Job]:
    return study.compared(PAPER, study.generated.whole)


def own_faces(study: Study) -> list[Faces]:
    """The real and the fake test faces of the set that trained."""
    test = study.generated.whole.splits.test
    return [faces_of([s for s in test if s.record.label is label]) for label in Label]


def compressed(study: Study) -> dict[int, list[Faces]]:
    return {q: [replace(faces, quality=q) for faces in own_faces(study)] for q in QUALITIES}


def table6(study: Study) -> Report:
    found = {
        name: [probe(study, job, *pair).accuracy() for pair in compressed(study).values()]
        for name, job in jobs(study).items()
    }
    series = {name: list(map(spread, each)) for name, each in found.items()}
    rows = []
    for name, estimates in series.items():
        rows.append((name, "ours", *map(percent, estimates)))
        if name in PAPER:
            rows.append((name, "paper", *(f"{printed:.2f}%" for printed in PAPER[name])))
    title, caption = "Colour paper, Table 6: JPEG quality", study.caption(study.generated)
    notes = [caption, "Both classes' crops are compressed, at test time only.", BALANCED_NOTE]
    yield Table(title, ("Model", "Figures", *map(str, QUALITIES)), rows, notes)

    figure = new_figure(8, 4.5)
    draw_series(axes := figure.subplots(), list(map(str, QUALITIES)), series)
    for n, printed in enumerate(PAPER.values()):
        axes.plot(np.divide(printed, 100), "x:", color=f"C{n}")
    axes.set(xlabel="JPEG quality (dotted: the paper, on its data)", ylabel="Accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend()
    yield Plot(title, figure, caption)

    rivals = {name: np.mean(found[name], axis=0) for name in (MO, DANG)}
    yield beats("Xception-HSC beats both rivals under JPEG", np.mean(found[PROPOSED], 0), rivals)


def figure8(study: Study) -> Report:
    figure = new_figure(7, 4.5)
    axes = figure.subplots()
    for name, job in jobs(study).items():
        history = study.run(job).history()
        axes.plot([e.epoch for e in history], [e.val_accuracy for e in history], "o-", label=name)
    axes.set(xlabel="Epoch, after any warm start (first seed)", ylabel="Validation accuracy")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(alpha=0.3)
    axes.legend()
    yield Plot("Colour paper, Figure 8: accuracy by epoch", figure, study.caption(study.generated))


def figure9(study: Study) -> Report:
    each = jobs(study)
    figure = new_figure(3.2 * len(each), 3.8)
    for axes, (name, job) in zip(figure.subplots(1, len(each)), each.items(), strict=True):
        draw_confusion(axes, study.run(job).metrics().confusion)
        axes.set_title(name)
    title = "Colour paper, Figure 9: confusion on test faces, first seed"
    yield Plot(title, figure, study.caption(study.generated))


TABLE6, FIGURE8, FIGURE9 = (
    Experiment("generated", lambda study: jobs(study).values(), report)
    for report in (table6, figure8, figure9)
)
