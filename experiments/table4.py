"""``make table4``: Table 4 of both papers, with our figures beside theirs."""

import math
import statistics
from collections.abc import Sequence
from pathlib import Path

from common.cpu import use_onednn
from common.metrics import Estimate
from common.plots import plot_curves
from common.progress import say
from common.recipe import Profile, Recipe
from common.runs import Run, pooled_metrics
from common.splits import folds, split
from experiments.data import PHOTOSHOP, STYLEGAN, KaggleSet
from experiments.sample import write_sample
from experiments.study import Study
from experiments.tables import Table
from facesleuth.cli.shell import run
from facesleuth.recipes import default_profile

FOLDS = 4
METRICS = ("accuracy", "precision", "recall", "auc")

# The papers' own figures.
HSC_PAPER = "99.10%"
TFID_PAPER = {
    "tfid": ("TFID", "0.83 ± 0.02", "0.81 ± 0.01", "0.89 ± 0.02", "0.86 ± 0.03"),
    "vgg16": ("VGG16", "0.81 ± 0.08", "0.78 ± 0.04", "0.84 ± 0.03", "0.83 ± 0.04"),
    "se-resnet-50": ("SE-ResNet-50", "0.84 ± 0.04", "0.82 ± 0.03", "0.91 ± 0.02", "0.89 ± 0.05"),
}

_CHANCE_NOTE = "A * marks a row whose 95% interval for AUC includes chance, or lies below it."
_SAMPLE_SIZE = 20  # photos of each class


def hsc_table(study: Study) -> Table:
    recipe = study.recipe("xception-hsc")
    faces = study.faces([recipe])
    splits = split(faces, need_test=True)
    metrics = study.run(recipe, splits).metrics()
    accuracy, auc = metrics.accuracy, metrics.auc
    assert accuracy
    ours = f"{accuracy.value:.2%} ({accuracy.low:.1%} to {accuracy.high:.1%})"
    return Table(
        "Colour paper, Table 4: channel attention with H, S, Cb",
        ("Model", "Accuracy", "Paper", "AUC"),
        [(f"Xception-HSC{_chance(auc)}", ours, HSC_PAPER, str(auc or "no test fakes"))],
        [study.caption(len(faces)), f"Split: {splits}. Intervals are 95%.", _CHANCE_NOTE],
    )


def tfid_table(study: Study, out: Path) -> Table:
    recipes = [study.recipe(name) for name in TFID_PAPER]
    faces = study.faces(recipes)
    parts = folds(faces, FOLDS)
    rows = []
    for recipe, (title, *printed) in zip(recipes, TFID_PAPER.values(), strict=True):
        runs = [study.run(recipe, part) for part in parts]
        histories = {f"fold {n}": run.history() for n, run in enumerate(runs, start=1)}
        plot_curves(histories, out / f"table4-{recipe.name}-curves.png")
        name = title + _start(recipe) + _chance(pooled_metrics(runs).auc)
        rows += [(name, "ours", *_over_folds(runs)), (title, "paper", *printed)]
    return Table(
        "TFID paper, Table 4: tampered faces",
        ("Model", "Figures", "Accuracy", "Precision", "Recall", "AUC"),
        rows,
        [study.caption(len(faces)), f"Mean ± deviation over {FOLDS} folds.", _CHANCE_NOTE],
    )


def _over_folds(runs: Sequence[Run]) -> list[str]:
    measured = [run.metrics() for run in runs]
    columns = ([getattr(fold, name).value for fold in measured] for name in METRICS)
    return [f"{statistics.mean(c):.2f} ± {statistics.stdev(c):.2f}" for c in columns]


def _chance(auc: Estimate | None) -> str:
    return " *" if auc is None or auc.low <= 0.5 else ""


def _start(recipe: Recipe) -> str:
    """How a baseline differs from the paper's, which was pre-trained on faces."""
    if recipe.name == "tfid":
        return ""
    weights = "ImageNet" if recipe.arguments.get("weights", True) else "random"
    return f" ({weights}{', frozen' if recipe.frozen else ''})"


def _study(given: Path | None, public: KaggleSet, profile: Profile, runs: Path) -> Study:
    if given:
        return Study(given, profile, runs)
    if public.folder.exists():
        return Study(public.folder, profile, runs, public.terms)
    tamper = public is PHOTOSHOP
    folder = runs / ("sample-tampered" if tamper else "sample-generated")
    return Study(
        write_sample(folder, _SAMPLE_SIZE, tamper=tamper), Profile.CPU, runs, is_sample=True
    )


def main(
    generated: Path | None = None,
    tampered: Path | None = None,
    profile: Profile | None = None,
    runs: Path = Path("runs"),
    out: Path = Path("results"),
) -> None:
    """Train and tabulate. Without data, a small sample shows the pipeline."""
    natural = default_profile()
    hsc = _study(generated, STYLEGAN, profile or natural, runs)
    tfid = _study(tampered, PHOTOSHOP, profile or natural, runs)
    gpu = natural is Profile.PAPER
    seconds = hsc.seconds([hsc.recipe("xception-hsc")], gpu=gpu)
    seconds += FOLDS * tfid.seconds([tfid.recipe(name) for name in TFID_PAPER], gpu=gpu)
    say(f"Expect about {math.ceil(seconds / 60):,} min, less any runs that {runs}/ holds.")
    first, second = (out / "sample" if study.is_sample else out for study in (hsc, tfid))
    hsc_table(hsc).publish(first / "table4-hsc")
    tfid_table(tfid, second).publish(second / "table4-tfid")


if __name__ == "__main__":
    use_onednn()
    run(main)
