"""Does anything but the face separate a data set's classes? A model would learn that first."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from common.face_cache import Prepared, Sample, read_traits
from common.faces import Status
from common.metrics import Estimate, auc
from common.records import Label
from common.splits import group, sides

_MOST = 4000  # photos of each class; more would not move a finding
_FOLDS = 5
_MATTERS = 0.55  # an AUC below this is no use to a model, however significant


@dataclass(frozen=True)
class Finding:
    """How well one cue alone tells the classes apart, on photos it was not fitted to.

    Attributes:
        accuracy: The mean over the two classes, so that chance is 0.5 at any ratio.
    """

    cue: str
    separates: bool
    accuracy: float | None = None
    auc: Estimate | None = None
    detail: str = ""

    def __str__(self) -> str:
        figures = f"accuracy {self.accuracy:.0%}, AUC {self.auc}" if self.auc else ""
        verdict = "SEPARATES THE CLASSES" if self.separates else "no sign"
        return f"{self.cue}: {verdict} ({'; '.join(filter(None, (figures, self.detail)))})"


@dataclass(frozen=True)
class Audit:
    """Attributes:
    leaked: Photos with a copy, or their group, in an earlier split.
    """

    findings: list[Finding]
    leaked: list[Sample]

    def as_json(self) -> dict[str, Any]:
        leaked = [sample.record.path for sample in self.leaked]
        return {"findings": list(map(asdict, self.findings)), "duplicates_across_splits": leaked}

    def __str__(self) -> str:
        lines = [*map(str, self.findings), f"duplicates across splits: {len(self.leaked):,}"]
        if self.leaked:
            lines[-1] += ", which are kept out of validation and test"
        if any(finding.separates for finding in self.findings):
            lines.append(
                "A model can score well here by such a cue alone, and fail on other photos."
            )
        return "\n".join(lines)


def audit(prepared: Prepared) -> Audit:
    readable = {s.sha256: s for s in prepared.samples if s.status is not Status.ERROR}
    ordered = [readable[digest] for digest in sorted(readable)]  # as good as a shuffle
    classes = [[s for s in ordered if s.record.label is label] for label in Label]
    chosen = [sample for members in classes for sample in members[:_MOST]]
    labels = np.array([sample.record.label for sample in chosen])
    traits = [read_traits(sample) for sample in chosen]
    cues: dict[str, Any] = {
        "size": [(t.width, t.height, t.width / t.height) for t in traits],
        "format": _codes([t.format for t in traits]),
        "JPEG tables": _codes([t.jpeg_tables for t in traits]),
        "background": [np.frombuffer(bytes.fromhex(t.background), np.uint8) for t in traits],
    }
    # A forgery and its original in different folds would teach each other's opposite label.
    numbers = {s.sha256: n for n, members in enumerate(group(chosen)) for s in members}
    groups = np.array([numbers[sample.sha256] for sample in chosen])
    findings = [_separation(cue, np.array(values), labels, groups) for cue, values in cues.items()]
    return Audit([*findings, _missed_faces(classes)], sides(prepared.faces)[1])


def _codes(values: Sequence[Any]) -> NDArray[Any]:
    return np.unique(values, return_inverse=True)[1][:, None]


def _separation(
    cue: str, values: NDArray[Any], labels: NDArray[Any], groups: NDArray[Any]
) -> Finding:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier

    if min(len(set(groups[labels == label])) for label in Label) < _FOLDS:
        return Finding(cue, False, detail="too few photos or groups to tell")
    if (values == values[0]).all():
        return Finding(cue, False, detail="the same in every photo")
    model = DecisionTreeClassifier(min_samples_leaf=3, class_weight="balanced", random_state=0)
    if cue == "background":
        model, values = LogisticRegression(C=0.1, class_weight="balanced"), values / 255 - 0.5
    folds = StratifiedGroupKFold(_FOLDS).split(values, labels, groups)
    scores = cross_val_predict(model, values, labels, cv=folds, method="predict_proba")[:, 1]
    area = auc(labels, scores)
    accuracy = float(
        np.mean([((scores > 0.5) == label)[labels == label].mean() for label in Label])
    )
    return Finding(cue, area.low > 0.5 and area.value >= _MATTERS, accuracy, area)


def _missed_faces(classes: Sequence[Sequence[Sample]]) -> Finding:
    from scipy.stats import fisher_exact

    missed = [sum(sample.status is Status.NO_FACE for sample in members) for members in classes]
    totals = [len(members) for members in classes]
    differs = fisher_exact([missed, np.subtract(totals, missed)]).pvalue < 0.05
    counts = zip(Label, missed, totals, strict=True)
    detail = ", ".join(f"{count:,} of {total:,} {label}" for label, count, total in counts)
    return Finding("missed faces", bool(differs), detail=detail)
