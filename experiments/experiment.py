"""The shape of an experiment: the jobs that it needs, and what it makes of their runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from experiments.claims import Claim
from experiments.plots import Plot
from experiments.study import Job, Study
from experiments.tables import Table

Report = Iterator[Table | Plot | Claim]


@dataclass(frozen=True)
class Experiment:
    """Attributes:
    data: The attribute of a study that holds its photos.
    extra_seconds: Its work besides the jobs, on two cores with bfloat16.
    """

    data: str
    jobs: Callable[[Study], Iterable[Job]]
    report: Callable[[Study], Report]
    extra_seconds: Callable[[Study], float] = lambda _: 0
