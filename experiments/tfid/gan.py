"""Table 7: the TFID paper's models on generated faces."""

from experiments.claims import beats
from experiments.experiment import Experiment, Report
from experiments.study import Job, Study
from experiments.tables import CHANCE_NOTE, Table, starred
from experiments.tfid.folds import METRICS, start_of
from experiments.tfid.ratios import NETWORKS

PAPER = {
    "SE-ResNet-50": ("0.94", "0.83", "0.87", "0.894"),
    "TFID": ("0.89", "0.82", "0.85", "0.874"),
    "SE-ResNet-50-XGB": ("0.93", "0.89", "0.93", "0.953"),
    "TFID-XGB": ("0.91", "0.87", "0.88", "0.914"),
}
_MISMATCH = (
    "The paper's accuracies do not fit its other columns: on its balanced set, a precision of "
    "0.83 and a recall of 0.87 mean an accuracy of 0.85, not 0.94."
)


def jobs(study: Study) -> dict[str, Job]:
    return study.compared(PAPER, study.generated.whole)


def table7(study: Study) -> Report:
    rows, areas = [], {}
    for title, job in jobs(study).items():
        outcome = study.outcome(job)
        areas[title] = outcome.auc()
        name = starred(title + start_of(job.recipe), outcome.at_chance)
        rows.append((name, "ours", *(str(outcome.estimate(metric)) for metric in METRICS)))
        if title in PAPER:
            rows.append((title, "paper", *PAPER[title]))
    yield Table(
        "TFID paper, Table 7: generated faces",
        ("Model", "Figures", "Accuracy", "Precision", "Recall", "AUC"),
        rows,
        [study.caption(study.generated), _MISMATCH, CHANCE_NOTE],
    )
    for network in NETWORKS:
        text = f"XGBoost raises {network}'s AUC on generated faces"
        yield beats(text, areas[f"{network}-XGB"], {network: areas[network]})


TABLE7 = Experiment("generated", lambda study: jobs(study).values(), table7)
