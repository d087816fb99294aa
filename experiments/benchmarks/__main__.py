import os
import tempfile
from pathlib import Path

from common.cpu import describe_cpu
from common.errors import InputError
from common.progress import say
from experiments.benchmarks.bench import Bench
from experiments.benchmarks.cases import CASES
from experiments.tables import Table
from facesleuth.cli.shell import run


def main(
    only: str = ",".join(CASES),
    data: Path | None = None,
    models: Path | None = None,
    out: Path = Path("results/bench"),
) -> None:
    """Time the cases named in ONLY, one after another. Run nothing else meanwhile."""
    names = only.split(",")
    if not CASES.keys() >= set(names):
        raise InputError(f"Expected some of {', '.join(CASES)}; got '{only}'.")
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # scanning uses no GPU, so neither does its baseline
    rows = []
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(Path(work), data, models or Path(work))
        bench.empty_cache()
        for name in names:
            try:
                for row in CASES[name](bench):
                    say(" | ".join(row))
                    rows.append(row)
            except InputError as error:
                rows.append((name, f"stopped: {error}", "", ""))
    note = f"{describe_cpu()}. Photos: {data or 'the sample'}."
    Table("Speed", ("Work", "Ours", "Baseline", "Ratio"), rows, [note]).publish(out)


run(main)
