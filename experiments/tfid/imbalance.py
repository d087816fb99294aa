"""Tables 5 and 6, and Figure 9: eight models at six ratios of fakes to real faces."""

import numpy as np

from common.records import Label
from experiments.claims import beats, exceeds
from experiments.experiment import Experiment, Report
from experiments.outcome import Draws, Outcome, spread
from experiments.plots import Plot, draw_series, new_figure
from experiments.study import OURS, Job, Study
from experiments.tables import Table
from experiments.tfid.folds import start_of
from experiments.tfid.ratios import METHODS, MOST_FAKES, NETWORKS, RATIOS, jobs, pool_of, starts

# Macro precision, recall and F1.
PAPER = {
    "TFID": ("0.768 ± 0.04", "0.79 ± 0.04", "0.778"),
    "TFID-CW": ("0.808 ± 0.03", "0.886 ± 0.02", "0.845"),
    "TFID-SA": ("0.818 ± 0.05", "0.83 ± 0.01", "0.823"),
    "TFID-XGB": ("0.875 ± 0.01", "0.9 ± 0.02", "0.887"),
    "SE-ResNet-50": ("0.8 ± 0.02", "0.82 ± 0.03", "0.81"),
    "SE-ResNet-50-CW": ("0.82 ± 0.02", "0.84 ± 0.02", "0.86"),
    "SE-ResNet-50-SA": ("0.83 ± 0.03", "0.81 ± 0.05", "0.82"),
    "SE-ResNet-50-XGB": ("0.9 ± 0.01", "0.91 ± 0.01", "0.904"),
}
# All that its text gives of Figure 9: these AUCs at 1/100.
PAPER_AUC = {"TFID": 0.59, "TFID-SA": 0.64, "TFID-XGB": 0.92}
PAPER_AUC |= {"SE-ResNet-50": 0.6, "SE-ResNet-50-SA": 0.71, "SE-ResNet-50-XGB": 0.88}


def table5(study: Study) -> Report:
    parts, rows = pool_of(study).parts, []
    for label in Label:
        ours = [sum(s.record.label is label for s in p.splits.train) for p in parts.values()]
        printed = [MOST_FAKES * (1 if label else ratio) for ratio in parts]
        for whose, counts in (("ours", ours), ("paper", printed)):
            rows.append((str(label), whose, *(f"{count:,}" for count in counts)))
    header = ("Faces", "Figures", *(part.name for part in parts.values()))
    yield Table("TFID paper, Table 5: training faces at each ratio", header, rows, _notes(study))


def table6(study: Study) -> Report:
    rows, scores = [], {}
    for name, each in _outcomes(study).items():
        precision = np.mean([outcome.precision(ratio) for ratio, outcome in each.items()], axis=0)
        recall = np.mean([outcome.recall() for outcome in each.values()], axis=0)
        scores[name] = 2 * precision * recall / (precision + recall).clip(1e-12)
        average = np.mean([outcome.average_precision(ratio) for ratio, outcome in each.items()])
        cells = (str(spread(draws)) for draws in (precision, recall, scores[name]))
        rows.append((name, "ours", *cells, f"{average:.3f}"))
        if name in PAPER:
            rows.append((name, "paper", *PAPER[name], ""))
    notes = [
        *_notes(study),
        "Macro means over the ratios. Every test face is scored, and precision is reweighted.",
        "The paper's precision and recall for SE-ResNet-50-CW give an F1 of 0.83, not 0.86.",
    ]
    header = (
        "Model",
        "Figures",
        "Macro precision",
        "Macro recall",
        "Macro F1",
        "Average precision",
    )
    yield Table("TFID paper, Table 6: rare fakes", header, rows, notes)
    for network in NETWORKS:
        text = f"XGBoost gives {network} its best macro F1"
        yield beats(text, scores[f"{network}-XGB"], {n: scores[n] for n in _without_trees(network)})


def figure9(study: Study) -> Report:
    outcomes, parts = _outcomes(study), pool_of(study).parts
    series = {name: [o.estimate("auc") for o in each.values()] for name, each in outcomes.items()}
    before = {name: study.outcome(job).estimate("auc") for name, job in starts(study).items()}
    ticks, title = [part.name for part in parts.values()], "TFID paper, Figure 9: AUC by ratio"
    rows = [
        (name, *(f"{e.value:.3f}" for e in each), str(PAPER_AUC.get(name, "")))
        for name, each in series.items()
    ]
    reach = max(e.high - e.low for each in series.values() for e in each) / 2
    notes = [*_notes(study), f"No 95% interval reaches further than about {reach:.3f}."]
    notes += [f"The shared {name} has an AUC of {area}." for name, area in before.items()]
    yield Table(title, ("Model", *ticks, "Paper at 1/100"), rows, notes)

    figure = new_figure(11, 4.8)
    for axes, network in zip(figure.subplots(1, 2, sharey=True), NETWORKS, strict=True):
        draw_series(
            axes, ticks, {n: each for n, each in series.items() if n.startswith((network, OURS))}
        )
        if network in before:
            axes.axhline(before[network].value, color="0.4", linestyle=":", label="Shared start")
        axes.set(xlabel="Fakes to real faces in training", ylabel="Test AUC")
        axes.legend(fontsize="small")
    yield Plot(title, figure, " ".join(_notes(study)))

    rarest = max(parts)
    for network in NETWORKS:
        areas: dict[str, Draws] = {name: each[rarest].auc() for name, each in outcomes.items()}
        trees, at = areas[f"{network}-XGB"], f"at 1/{rarest}"
        even = outcomes[network][1].auc()
        yield beats(
            f"Plain {network} loses AUC from 1/1 to 1/{rarest}",
            even,
            {f"1/{rarest}": areas[network]},
        )
        yield exceeds(f"{network}-XGB keeps an AUC above 0.8 {at}", trees, 0.8)
        rivals = {name: areas[name] for name in _without_trees(network)}
        yield beats(f"XGBoost gives {network} its best AUC {at}", trees, rivals)


def _without_trees(network: str) -> list[str]:
    return [network + suffix for suffix in METHODS if suffix != "-XGB"]


def _outcomes(study: Study) -> dict[str, dict[int, Outcome]]:
    return {
        n: {r: study.outcome(job) for r, job in each.items()} for n, each in jobs(study).items()
    }


def _notes(study: Study) -> list[str]:
    pool, notes = pool_of(study), [study.caption(study.imbalanced)]
    start = start_of(jobs(study)["SE-ResNet-50"][1].recipe).strip(" ()")
    notes.append(f"SE-ResNet-50's first weights are {start}, where the paper's came from faces.")
    if pool.shares:
        notes.append(
            f"Runs start from networks that saw {len(pool.shared.splits.train):,} other faces."
        )
    if len(pool.parts) < len(RATIOS):
        notes.append(f"There are too few real photos for ratios past 1/{max(pool.parts)}.")
    return notes


def _every_job(study: Study) -> list[Job]:
    return [job for each in jobs(study).values() for job in each.values()]


TABLE5 = Experiment("imbalanced", lambda _: [], table5)
TABLE6 = Experiment("imbalanced", _every_job, table6)
FIGURE9 = Experiment("imbalanced", _every_job, figure9)
