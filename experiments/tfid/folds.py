"""Tables 3 and 4, and Figure 7: tampered faces in four folds."""

import statistics
from functools import cache

from common.plots import draw_curves
from common.recipe import Recipe
from common.records import Label
from common.splits import Splits, folds
from experiments.claims import beats
from experiments.experiment import Experiment, Report
from experiments.outcome import Outcome
from experiments.photos import Part, Photos
from experiments.plots import Plot, new_figure
from experiments.study import Job, Study
from experiments.tables import CHANCE_NOTE, Table, starred

FOLDS = 4
METRICS = ("accuracy", "precision", "recall", "auc")
SUBSETS = {Label.REAL: (1047, 1051, 1053, 1049), Label.FAKE: (1044, 1048, 1052, 1056)}
PAPER = {
    "TFID": ("0.83 ± 0.02", "0.81 ± 0.01", "0.89 ± 0.02", "0.86 ± 0.03"),
    "VGG16": ("0.81 ± 0.08", "0.78 ± 0.04", "0.84 ± 0.03", "0.83 ± 0.04"),
    "SE-ResNet-50": ("0.84 ± 0.04", "0.82 ± 0.03", "0.91 ± 0.02", "0.89 ± 0.05"),
}


@cache
def parts(photos: Photos) -> list[Part]:
    @cache
    def cut() -> list[Splits]:
        return folds(photos.faces, FOLDS)

    def part(n: int) -> Part:
        return Part(photos, f"fold {n + 1}", 0.6 * len(photos.records), lambda: cut()[n])

    return [part(n) for n in range(FOLDS)]


def jobs(study: Study) -> dict[str, list[Job]]:
    each = [study.compared(PAPER, part) for part in parts(study.tampered)]
    return {title: [fold[title] for fold in each] for title in each[0]}


def table3(study: Study) -> Report:
    rows = []
    for label, printed in SUBSETS.items():
        ours = [sum(s.record.label is label for s in p.splits.test) for p in parts(study.tampered)]
        for whose, counts in (("ours", ours), ("paper", printed)):
            rows.append((str(label), whose, *(f"{count:,}" for count in counts)))
    header = ("Faces", "Figures", *(f"Subset {n + 1}" for n in range(FOLDS)))
    yield Table("TFID paper, Table 3: the four folds", header, rows, [f"Data: {study.tampered}."])


def table4(study: Study) -> Report:
    rows, pooled = [], {}
    for title, each in jobs(study).items():
        outcomes = [study.outcome(job) for job in each]
        pooled[title] = Outcome.pooled(outcomes)
        columns = ([outcome.estimate(name).value for outcome in outcomes] for name in METRICS)
        cells = (f"{statistics.mean(c):.2f} ± {statistics.stdev(c):.2f}" for c in columns)
        name = starred(title + start_of(each[0].recipe), pooled[title].at_chance)
        rows.append((name, "ours", *cells))
        if title in PAPER:
            rows.append((title, "paper", *PAPER[title]))
    yield Table(
        "TFID paper, Table 4: tampered faces",
        ("Model", "Figures", "Accuracy", "Precision", "Recall", "AUC"),
        rows,
        [study.caption(study.tampered), f"Mean ± deviation over {FOLDS} folds.", CHANCE_NOTE],
    )
    for better, worse in (("TFID", "VGG16"), ("SE-ResNet-50", "TFID")):
        text = f"{better} has a higher AUC than {worse} on tampered faces"
        yield beats(text, pooled[better].auc(), {worse: pooled[worse].auc()})


def figure7(study: Study) -> Report:
    figure = new_figure(10, 4.6)
    draw_curves(figure, {j.part.name: study.run(j).history() for j in jobs(study)["TFID"]})
    yield Plot("TFID paper, Figure 7: TFID's four folds", figure, study.caption(study.tampered))


def start_of(recipe: Recipe) -> str:
    """How a baseline differs from the paper's, which was pre-trained on faces."""
    if not recipe.builder.startswith("tfid.baselines"):
        return ""
    weights = "ImageNet" if recipe.arguments.get("weights", True) else "random"
    return f" ({weights}{', frozen' if recipe.frozen else ''})"


TABLE3 = Experiment("tampered", lambda _: [], table3)
TABLE4 = Experiment("tampered", lambda s: [j for each in jobs(s).values() for j in each], table4)
FIGURE7 = Experiment("tampered", lambda study: jobs(study)["TFID"], figure7)
