"""Tables 1 to 4: the network, the place of attention, the channels, and both together."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from common.channels import HSC, RGB, parse_channels
from experiments.claims import Claim, beats
from experiments.experiment import Experiment, Report
from experiments.outcome import Draws, spread
from experiments.plots import Plot, beside_paper
from experiments.study import OURS, Job, Study
from experiments.tables import CHANCE_NOTE, Table, percent, starred

Accuracies = Mapping[str, Draws]


@dataclass(frozen=True)
class Row:
    """Attributes:
    printed: The paper's accuracy, in per cent.
    """

    printed: float
    channels: str = "R,G,B"
    se: str | None = None
    network: str = "xception"

    def job(self, study: Study) -> Job:
        part, channels = study.generated.whole, parse_channels(self.channels)
        if (channels, self.se) == (HSC, "entry"):
            return study.job("xception-hsc", part)
        job = study.job(self.network, part)
        if (channels, self.se) == (RGB, None):
            return job
        name = "-".join(filter(None, ("xception", "".join(channels).lower(), self.se)))
        recipe = replace(job.recipe, name=name).with_arguments(channels=self.channels, se=self.se)
        return Job(recipe, part)


def ablation(
    title: str,
    rows: Mapping[str, Row],
    claims: Callable[[Accuracies], Iterator[Claim]],
    *,
    ours: bool = False,
) -> Experiment:
    def jobs(study: Study) -> dict[str, Job]:
        last = {OURS: study.job("compact", study.generated.whole)} if ours and study.ours else {}
        return {name: row.job(study) for name, row in rows.items()} | last

    def report(study: Study) -> Report:
        outcomes = {name: study.outcome(job) for name, job in jobs(study).items()}
        accuracies = {name: spread(outcome.accuracy()) for name, outcome in outcomes.items()}
        cells = [
            (
                starred(name, outcome.at_chance),
                percent(accuracies[name]),
                f"{rows[name].printed:.2f}%" if name in rows else "",
                str(outcome.estimate("auc")),
            )
            for name, outcome in outcomes.items()
        ]
        caption = study.caption(study.generated)
        notes = [caption, f"Split: {study.generated.whole.splits}. Intervals are 95%.", CHANCE_NOTE]
        yield Table(title, ("Model", "Accuracy", "Paper", "AUC"), cells, notes)
        printed = {name: row.printed for name, row in rows.items()}
        yield Plot(title, beside_paper(accuracies, printed), caption)
        yield from claims({name: outcomes[name].accuracy() for name in rows})

    return Experiment("generated", lambda study: jobs(study).values(), report)


def leads(text: str, accuracies: Accuracies, name: str, *rivals: str) -> Claim:
    """That one row is more accurate than those rivals, or than all other rows."""
    others = rivals or [other for other in accuracies if other != name]
    return beats(text, accuracies[name], {other: accuracies[other] for other in others})


def _network_claims(found: Accuracies) -> Iterator[Claim]:
    yield leads("Xception is the most accurate of the four networks", found, "Xception")


def _attention_claims(found: Accuracies) -> Iterator[Claim]:
    yield leads("SE works best in the entry flow", found, "Entry flow", "Middle flow", "Exit flow")
    yield leads("SE in the entry flow beats no SE", found, "Entry flow", "No SE")
    yield leads("SE later on costs accuracy", found, "No SE", "Middle flow", "Exit flow")


def _channel_claims(found: Accuracies) -> Iterator[Claim]:
    yield leads("H, S, Cb beats RGB", found, "H, S, Cb", "R, G, B")
    yield leads("HSV beats RGB", found, "H, S, V", "R, G, B")
    yield leads("YCbCr beats RGB", found, "Y, Cb, Cr", "R, G, B")
    yield leads("H, S, Cb is the best of the eight combinations", found, "H, S, Cb")


def _joint_claims(found: Accuracies) -> Iterator[Claim]:
    if len(found) > 1:
        yield leads("SE and H, S, Cb together beat either alone", found, "Xception-HSC")


NETWORKS = {
    "Xception": Row(94.46),
    "ResNet152": Row(91.74, network="resnet152"),
    "VGG-19": Row(92.32, network="vgg19"),
    "AlexNet": Row(87.95, network="alexnet"),
}
ATTENTION = {
    "Entry flow": Row(96.82, se="entry"),
    "Middle flow": Row(89.42, se="middle"),
    "Exit flow": Row(91.74, se="exit"),
    "No SE": Row(94.46),
}
CHANNELS = {
    channels.replace(",", ", "): Row(printed, channels)
    for channels, printed in (
        ("H,S,Cb", 97.32),
        ("H,S,Cr", 96.41),
        ("H,Cb,Cr", 95.79),
        ("Cb,Cr,H", 95.70),  # the same channels again, so the difference is noise
        ("Cb,Cr,S", 95.43),
        ("H,S,V", 95.37),
        ("Y,Cb,Cr", 95.32),
        ("R,G,B", 94.46),
    )
}
_BOTH = {"Xception-HSC": Row(99.10, "H,S,Cb", "entry")}
_ALONE = {"SE alone": ATTENTION["Entry flow"], "H, S, Cb alone": CHANNELS["H, S, Cb"]}
_TITLE_4 = "Colour paper, Table 4: channel attention with H, S, Cb"

TABLE1 = ablation("Colour paper, Table 1: networks on RGB", NETWORKS, _network_claims, ours=True)
TABLE2 = ablation("Colour paper, Table 2: the place of SE, on RGB", ATTENTION, _attention_claims)
TABLE3 = ablation("Colour paper, Table 3: channels, without SE", CHANNELS, _channel_claims)
TABLE4 = ablation(_TITLE_4, _BOTH | _ALONE, _joint_claims, ours=True)
TABLE4_AS_PRINTED = ablation(_TITLE_4, _BOTH, _joint_claims)
