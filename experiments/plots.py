"""A figure that names its data, as PNG and PDF; and the plot of ours beside the paper's."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from common.metrics import Estimate


@dataclass(frozen=True)
class Plot:
    title: str
    figure: Figure
    caption: str

    def publish(self, stem: Path) -> None:
        caption = textwrap.fill(self.caption, int(self.figure.get_figwidth() * 15))
        self.figure.suptitle(self.title)
        self.figure.supxlabel(caption, fontsize="small", color="0.35", parse_math=False)
        stem.parent.mkdir(parents=True, exist_ok=True)
        for suffix in (".png", ".pdf"):
            self.figure.savefig(stem.with_suffix(suffix), dpi=120)
        print(f"Written to {stem}.png and .pdf", flush=True)


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def error_bars(estimates: Sequence[Estimate]) -> list[list[float]]:
    return [[e.value - e.low for e in estimates], [e.high - e.value for e in estimates]]


def draw_series(
    axes: Axes, ticks: Sequence[str], series: Mapping[str, Sequence[Estimate]], style: str = "o-"
) -> None:
    """Each series with its intervals, set a little apart so that those can be read."""
    for n, (name, estimates) in enumerate(series.items()):
        places = [x + 0.06 * (n - (len(series) - 1) / 2) for x in range(len(ticks))]
        values = [estimate.value for estimate in estimates]
        axes.errorbar(places, values, error_bars(estimates), fmt=style, label=name, markersize=4)
    axes.set_xticks(range(len(ticks)), ticks, parse_math=False)
    axes.grid(alpha=0.3)


def beside_paper(ours: Mapping[str, Estimate], printed: Mapping[str, float]) -> Figure:
    """Each row's accuracy, and the paper's in per cent."""
    figure = new_figure(8, 2 + 0.35 * len(ours))
    axes, estimates = figure.subplots(), list(ours.values())
    values = [estimate.value for estimate in estimates]
    axes.errorbar(
        values, list(ours), xerr=error_bars(estimates), fmt="o", label="Ours, 95% interval"
    )
    axes.plot([p / 100 for p in printed.values()], list(printed), "x", label="Paper, on its data")
    axes.set(xlabel="Test accuracy", ylim=(len(ours) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return figure
