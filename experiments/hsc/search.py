"""Section 4.4: all 84 triples of the nine channels, ranked on validation faces."""

from dataclasses import replace
from itertools import combinations

from common.channels import Channel
from common.recipe import Profile
from common.records import Split
from experiments.claims import beats
from experiments.experiment import Experiment, Report
from experiments.hsc.ablations import CHANNELS, Row
from experiments.outcome import Outcome
from experiments.plots import Plot, new_figure
from experiments.study import Job, Study
from experiments.tables import CHANCE_NOTE, Table, percent, starred

_FAVOURITE = "H, S, Cb"
_ON_A_SAMPLE = ("R, G, B", "H, S, V", _FAVOURITE)


def _stands_in(study: Study) -> bool:
    return study.profile is Profile.CPU or study.generated.is_sample


def jobs(study: Study) -> dict[str, Job]:
    def job(triple: str) -> Job:
        channels = triple.replace(" ", "")
        if not _stands_in(study):
            return Row(0, channels).job(study)
        base = study.recipe("xception", study.generated)
        recipe = replace(
            base,
            name=f"stand-in-{channels.replace(',', '').lower()}",
            builder="experiments.hsc.stand_in:StandIn",
            arguments={"channels": channels},
            epochs=min(3, base.epochs),
            learning_rate=5e-3,
            warm_start=None,
        )
        return Job(recipe, study.generated.whole)

    triples = [", ".join(triple) for triple in combinations(Channel, 3)]
    return {t: job(t) for t in (_ON_A_SAMPLE if study.generated.is_sample else triples)}


def report(study: Study) -> Report:
    runs = {
        name: [study.run(job, seed) for seed in range(study.seeds)]
        for name, job in jobs(study).items()
    }
    val = {name: Outcome.of(each, Split.VAL).estimate("auc").value for name, each in runs.items()}
    ranked = {name: Outcome.of(runs[name]) for name in sorted(val, key=lambda name: -val[name])}
    printed = {frozenset(n.split(", ")): row.printed for n, row in reversed(CHANNELS.items())}
    rows = [
        (
            str(rank),
            starred(name, outcome.at_chance),
            f"{val[name]:.3f}",
            str(outcome.estimate("auc")),
            percent(outcome.estimate("accuracy")),
            f"{paper:.2f}%" if (paper := printed.get(frozenset(name.split(", ")))) else "",
        )
        for rank, (name, outcome) in enumerate(ranked.items(), start=1)
    ]
    network = "a small stand-in network, not Xception" if _stands_in(study) else "Xception"
    title = f"Colour paper, section 4.4: channel triples with {network}"
    header = ("Rank", "Channels", "Validation AUC", "Test AUC", "Test accuracy", "Paper")
    caption = study.caption(study.generated)
    yield Table(title, header, rows, [caption, CHANCE_NOTE])

    figure = new_figure(12, 4)
    top, members = figure.subplots(2, sharex=True)
    places = range(1, len(ranked) + 1)
    top.plot(places, [val[name] for name in ranked], ".", label="Validation")
    top.plot(places, [o.estimate("auc").value for o in ranked.values()], "+", label="Test")
    top.set(ylabel="AUC")
    top.legend()
    members.set_yticks(range(len(Channel)), list(Channel))
    for place, name in zip(places, ranked, strict=True):
        heights = [list(Channel).index(Channel(channel)) for channel in name.split(", ")]
        members.plot([place] * 3, heights, "s", color="C3" if name == _FAVOURITE else "0.4", ms=5)
    members.set(xlabel=f"Rank on validation faces ({_FAVOURITE} in red)")
    yield Plot(title, figure, caption)

    areas = {name: outcome.auc() for name, outcome in ranked.items()}
    text = f"{_FAVOURITE} is the best of all triples (AUC of {network})"
    yield beats(text, areas.pop(_FAVOURITE), areas)


SEARCH = Experiment("generated", lambda study: jobs(study).values(), report)
