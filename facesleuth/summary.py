"""What a scan says at its end."""

from collections import Counter
from dataclasses import dataclass, field

from common.faces import Status
from facesleuth.results import Result, Verdict


@dataclass
class Summary:
    """The counts of a scan.

    Attributes:
        false_alarm_rate: From the model's card.
        not_photos: Files that were left out.
        reused: Rows that an earlier scan had written.
        gone: Its rows for files that no longer exist.
    """

    false_alarm_rate: float | None
    statuses: Counter[Status] = field(default_factory=Counter)
    flagged: int = 0
    not_photos: int = 0
    reused: int = 0
    gone: int = 0

    def add(self, result: Result) -> None:
        self.statuses[result.status] += 1
        self.flagged += result.verdict is Verdict.FLAGGED

    def __str__(self) -> str:
        scored = self.statuses[Status.SCORED]
        lines = [f"{self.flagged:,} flagged of {scored:,} scored{self._false_alarms(scored)}."]
        if unjudged := [f"{n:,} {s}" for s, n in self.statuses.items() if s is not Status.SCORED]:
            lines.append(f"Not judged: {', '.join(unjudged)}.")
        if self.not_photos:
            lines.append(f"Left out: {self.not_photos:,} files that are not photos.")
        if self.reused:
            lines.append(f"Kept from the earlier scan: {self.reused:,} rows.")
        if self.gone:
            lines.append(f"Dropped: {self.gone:,} rows of files that are gone.")
        return "\n".join(lines)

    def _false_alarms(self, scored: int) -> str:
        if (rate := self.false_alarm_rate) is None:
            return ". How many alarms are false is unknown until you run 'facesleuth calibrate'"
        if not self.flagged:
            return ""
        # The photos that passed stand for the real ones, of which they are 1 - rate.
        expected = min(self.flagged, rate * (scored - self.flagged) / (1 - rate))
        return (
            f", of which about {expected:,.0f} are expected to be false alarms "
            f"({rate:.1%} of real photos like those that calibrated the model)"
        )
