"""The runs that some experiments need, each once, and how long they should take."""

from collections.abc import Iterable, Sequence

from common.cpu import use_bfloat16
from common.parallel import cores
from experiments.experiment import Experiment
from experiments.study import Job, Study
from experiments.tables import Table

# Faces a second in training, on two cores with bfloat16.
_SPEEDS = {
    **{"TFID": 30, "VGG16": 5, "SEResNet50": 12, "XceptionHSC": 35, "Compact": 40},
    **{"ResNet152": 15, "VGG19": 14, "AlexNet": 120, "MoStyle": 70, "CGFaceStyle": 150},
    "StandIn": 2200,
}
_FROZEN_SPEED, _TREE_SPEED, _SECONDS_TO_START = 400, 200, 12
_EARLY_COST, _SCORING_COST = 0.7, 1 / 3  # of training all layers on as many pixels


def distinct(study: Study, experiments: Iterable[Experiment]) -> list[Job]:
    found: list[Job] = []
    for job in (job for experiment in experiments for job in experiment.jobs(study)):
        found += [each for each in (job.start, job) if each and each not in found]
    return found


def job_seconds(job: Job) -> float:
    recipe = job.recipe
    speed = _SPEEDS[recipe.network]
    side = recipe.crop.size
    cost = ((recipe.augmentation.patch(side) or side) / side) ** 2
    if start := recipe.warm_start:
        cost += start.passes * _EARLY_COST * (start.patch / side) ** 2
    each = recipe.epochs * cost / speed
    if job.without_trees:
        each = _SCORING_COST / speed + 1 / _TREE_SPEED
    if recipe.frozen:
        return _SECONDS_TO_START + job.part.size * (recipe.epochs / _FROZEN_SPEED + 0.1 / speed)
    tested = 0.2 * len(job.part.photos.records)
    return _SECONDS_TO_START + job.part.size * each + tested * _SCORING_COST / speed


def duration(seconds: float) -> str:
    """
    >>> duration(10), duration(5000), duration(54000)
    ('1 min', '84 min', '15.0 h')
    """
    return f"{seconds / 3600:.1f} h" if seconds > 6000 else f"{-(-seconds // 60):.0f} min"


def plan(study: Study, experiments: Sequence[Experiment], *, gpu: bool) -> Table:
    """Its first note is the total."""
    pace = 30 if gpu else (cores() / 2) ** 0.7 * (1 if use_bfloat16() else 0.3)
    jobs = distinct(study, experiments)
    times = [job_seconds(job) * study.seeds / pace for job in jobs]
    total = sum(times) + sum(experiment.extra_seconds(study) for experiment in experiments) / pace
    rows = [
        (job.recipe.name, f"on {job.part}", str(job.recipe.epochs), duration(seconds))
        for job, seconds in zip(jobs, times, strict=True)
    ]
    note = (
        f"Expect about {duration(total)} for {len(jobs) * study.seeds:,} runs, "
        f"less any that {study.runs}/ holds."
    )
    return Table("Runs", ("Recipe", "Data", "Epochs", "Time"), rows, [note])
