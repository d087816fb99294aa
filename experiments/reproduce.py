"""``make reproduce``, ``make hsc-table3`` and the like: run experiments, and publish them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from common.cpu import use_onednn
from common.errors import InputError
from common.progress import say
from common.recipe import Profile
from experiments.choice import choose
from experiments.claims import Claim
from experiments.experiment import Experiment
from experiments.hsc import ablations, channels, generators, rivals, search
from experiments.plan import plan
from experiments.study import Study
from experiments.tables import Table
from experiments.tfid import figure8, folds, gan, imbalance, timing
from facesleuth.cli.shell import run
from facesleuth.recipes import default_profile

# What is cut short should be what matters least, so the order is by importance.
EXPERIMENTS = {
    "hsc-table2": ablations.TABLE2,
    "hsc-table3": ablations.TABLE3,
    "hsc-table4": ablations.TABLE4,
    "hsc-table5": generators.TABLE5,
    "hsc-table6": rivals.TABLE6,
    "tfid-figure9": imbalance.FIGURE9,
    "tfid-table5": imbalance.TABLE5,
    "tfid-table6": imbalance.TABLE6,
    "tfid-figure10": timing.FIGURE10,
    "hsc-figure6": channels.FIGURE6,
    "hsc-figure7": channels.FIGURE7,
    "hsc-channels": channels.COMPARISON,
    "hsc-figure8": rivals.FIGURE8,
    "hsc-figure9": rivals.FIGURE9,
    "tfid-table3": folds.TABLE3,
    "tfid-table4": folds.TABLE4,
    "tfid-figure7": folds.FIGURE7,
    "tfid-figure8": figure8.FIGURE8,
    "tfid-table7": gan.TABLE7,
    "hsc-table1": ablations.TABLE1,
    "hsc-search": search.SEARCH,
}
TABLE4 = {  # ``make table4``: the papers' own rows, on the photos as they are
    "hsc-table4": ablations.TABLE4_AS_PRINTED,
    "tfid-table4": folds.TABLE4,
    "tfid-figure7": folds.FIGURE7,
}


def publish(study: Study, experiments: dict[str, Experiment], out: Path) -> None:
    """Each experiment's files are named as ``table3-hsc.md`` is. A sample's go into ``sample``."""
    for name, experiment in experiments.items():
        folder = out / "sample" if getattr(study, experiment.data).is_sample else out
        stem, claims = "-".join(reversed(name.split("-"))), []
        for item in experiment.report(study):
            if isinstance(item, Claim):
                claims.append((item.text, item.finding, item.evidence))
            else:
                item.publish(folder / stem)
        if claims and folder == out:
            header = ("The paper's claim", "Here", "Evidence, with its 95% interval")
            caption = study.caption(getattr(study, experiment.data))
            Table(f"What held of {name}", header, claims, [caption]).publish(out / f"{stem}-claims")


def main(
    names: Annotated[list[str] | None, Argument(help="By default, all experiments.")] = None,
    data: Path | None = None,
    generated: Path | None = None,
    tampered: Path | None = None,
    imbalanced: Path | None = None,
    generator: Annotated[list[Path] | None, Option(help="Fakes for hsc-table5.")] = None,
    profile: Profile | None = None,
    seeds: Annotated[int, Option(min=1)] = 1,
    quick: Annotated[bool, Option(help="Cut the cpu profile's schedules short.")] = False,
    dry_run: bool = False,
    runs: Path = Path("runs"),
    out: Path = Path("results"),
) -> None:
    """Train and tabulate. Without data, a small sample shows the pipeline."""
    brief = names == ["table4"]
    for name in () if brief else set(names or ()) - EXPERIMENTS.keys():
        raise InputError(
            f"No experiment is named '{name}'. Choose from: {', '.join(sorted(EXPERIMENTS))}."
        )
    if quick and profile is Profile.PAPER:
        raise InputError("QUICK shortens the cpu profile. Leave out QUICK or PROFILE=paper.")
    chosen = TABLE4 if brief else {name: EXPERIMENTS[name] for name in names or EXPERIMENTS}
    sets = choose(data, generated, tampered, imbalanced, generator or (), runs, even=not brief)
    natural = default_profile()
    profile = Profile.CPU if quick else profile or natural
    study = Study(*sets, profile, runs, seeds, ours=not brief, quick=quick)
    expected = plan(study, list(chosen.values()), gpu=natural is Profile.PAPER)
    if dry_run:
        expected.show()
    else:
        say(expected.notes[0])
        publish(study, chosen, out)


if __name__ == "__main__":
    use_onednn()
    run(main)
