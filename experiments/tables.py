"""A table of results, for the terminal and as Markdown and CSV."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from facesleuth.cli.shell import print_table


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str]

    def markdown(self) -> str:
        rows = (self.header, ["---"] * len(self.header), *self.rows)
        lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([f"## {self.title}", lines, *self.notes]) + "\n"

    def publish(self, stem: Path) -> None:
        print(f"\n{self.title}")
        print_table(self.header, self.rows)
        print(*self.notes, f"Written to {stem}.md and .csv", sep="\n", flush=True)
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".md").write_text(self.markdown(), encoding="utf-8")
        with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([self.header, *self.rows, *([note] for note in self.notes)])
