"""A table of results, for the terminal and as Markdown, CSV and LaTeX."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common.metrics import Estimate
from facesleuth.cli.shell import print_table

CHANCE_NOTE = "A * marks a row whose 95% interval for AUC includes chance, or lies below it."

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"±": r"$\pm$", "<": "$<$", ">": "$>$", "[": "{[}", "*": "{*}"}
)


def percent(share: Estimate) -> str:
    return f"{share.value:.1%} ({max(0, share.low):.1%} to {min(1, share.high):.1%})"


def starred(title: str, at_chance: bool) -> str:
    return f"{title} *" if at_chance else title


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str]

    def markdown(self) -> str:
        rows = (self.header, ["---"] * len(self.header), *self.rows)
        lines = "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in r)} |" for r in rows)
        return "\n\n".join([f"## {self.title}", lines, *self.notes]) + "\n"

    def latex(self) -> str:
        """A float that needs no package."""
        header, *rows = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
            for row in (self.header, *self.rows)
        )
        caption = f"{self.title}. {' '.join(self.notes)}".translate(_LATEX)
        lines = (
            rf"\begin{{table}}\centering\small\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{'l' * len(self.header)}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}\end{table}",
        )
        return "\n".join(lines) + "\n"

    def show(self) -> None:
        print(f"\n{self.title}")
        print_table(self.header, self.rows)
        print(*self.notes, sep="\n", flush=True)

    def publish(self, stem: Path) -> None:
        self.show()
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".md").write_text(self.markdown(), encoding="utf-8")
        stem.with_suffix(".tex").write_text(self.latex(), encoding="utf-8")
        with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([self.header, *self.rows, *([note] for note in self.notes)])
        print(f"Written to {stem}.md, .csv and .tex", flush=True)
