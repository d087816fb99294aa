"""What a scan says about one photo."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from common.faces import Box, Face, Status
from common.records import Kind

FORMAT = 1


class Verdict(StrEnum):
    """There is no verdict "real": a model can only fail to see a sign."""

    FLAGGED = "flagged"
    NO_SIGN = "no_sign"


@dataclass(frozen=True)
class ScoredFace:
    """Attributes:
    cam: Each cell's share of the score, if the model has an exact CAM.
    p_generated, p_tampered: The two parts of ``p_fake``, if the model tells them apart.
    mask: If it is flagged, the chance that each cell of its crop was replaced.
    """

    box: Box
    score: float
    p_fake: float
    verdict: Verdict
    landmarks: tuple[tuple[float, float], ...]
    cam: list[list[float]] | None = None
    p_generated: float | None = None
    p_tampered: float | None = None
    mask: list[list[float]] | None = None

    @property
    def kind(self) -> Kind | None:
        """What a flagged face is more likely to be."""
        if self.verdict is Verdict.NO_SIGN or self.p_generated is None or self.p_tampered is None:
            return None
        return Kind.TAMPERED if self.p_tampered > self.p_generated else Kind.GENERATED

    @property
    def finding(self) -> str:
        return f"{self.verdict}: {self.kind}" if self.kind else self.verdict

    @property
    def face(self) -> Face:
        return Face(self.box, self.landmarks)


@dataclass(frozen=True)
class UnjudgedFace:
    box: Box
    status: Status


@dataclass(frozen=True, kw_only=True)
class Result:
    """One row of a scan; docs/scan.md explains each field.

    The photo's score is that of its highest face, which comes first in ``faces``.
    """

    path: str | None = None
    sha256: str | None = None
    status: Status
    reason: str | None = None
    p_fake: float | None = None
    p_generated: float | None = None
    p_tampered: float | None = None
    score: float | None = None
    verdict: Verdict | None = None
    model: str
    faces: list[ScoredFace] = field(default_factory=list)
    unjudged_faces: list[UnjudgedFace] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    size: tuple[int, int] | None = None
    fingerprint: str | None = None
    crop: str
    calibrated: bool

    def as_json(self) -> dict[str, Any]:
        faces = {name: list(map(vars, getattr(self, name))) for name in ("faces", "unjudged_faces")}
        return {"format": FORMAT, **vars(self), **faces}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> Self:
        """Raises ``ValueError``, ``KeyError`` or ``TypeError`` for what is not such a row."""
        fields = dict(row)
        if (version := fields.pop("format")) != FORMAT:
            raise ValueError(f"its format is {version}, and this facesleuth reads {FORMAT}")
        typed: dict[str, Any] = {
            "status": Status(row["status"]),
            "verdict": row["verdict"] and Verdict(row["verdict"]),
            "size": row["size"] and tuple(row["size"]),
            "faces": [_scored_face(**face) for face in row["faces"]],
            "unjudged_faces": [
                UnjudgedFace(tuple(f["box"]), Status(f["status"])) for f in row["unjudged_faces"]
            ],
        }
        return cls(**fields | typed)


def _scored_face(box: Any, verdict: str, landmarks: Any, **others: Any) -> ScoredFace:
    return ScoredFace(
        tuple(box), verdict=Verdict(verdict), landmarks=tuple(map(tuple, landmarks)), **others
    )
