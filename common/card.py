"""A model's card: what is needed to use its scores, stored inside the model's file."""

import base64
import json
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from common.calibration import Calibration
from common.duplicates import FINGERPRINT_BYTES, components, near_pairs
from common.errors import InputError
from common.faces import Crop

FORMAT = 1
KEY = "facesleuth.json"  # the member of a .keras zip, and the key in ONNX metadata


@dataclass(frozen=True)
class Card:
    """A card with only a crop stands for a model that has none.

    Attributes:
        threshold: Scores above it are flagged.
        false_alarm_rate: The share of real photos to expect above the threshold.
        calibrated_on: The photos from which that rate comes.
        training: The recipe, seed, data and hardware.
        terms: The terms of use that the training data brings.
        seen: The joined fingerprints of every photo that trained or tuned the model.
    """

    crop: Crop
    calibration: Calibration = field(default_factory=Calibration)
    threshold: float = 0.0
    false_alarm_rate: float | None = None
    calibrated_on: str = ""
    training: dict[str, Any] = field(default_factory=dict)
    terms: str = ""
    seen: bytes = b""

    def has_seen(self, fingerprints: Sequence[bytes]) -> list[bool]:
        """For each photo, whether it or a near copy trained or tuned the model."""
        starts = range(0, len(self.seen), FINGERPRINT_BYTES)
        every = [*(self.seen[start : start + FINGERPRINT_BYTES] for start in starts), *fingerprints]
        groups = components(len(every), near_pairs(every)).tolist()
        known = set(groups[: len(starts)])
        return [number in known for number in groups[len(starts) :]]

    def to_json(self) -> str:
        seen = base64.b64encode(self.seen).decode()
        return json.dumps({"format": FORMAT, **asdict(self), "crop": str(self.crop), "seen": seen})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            fields = json.loads(text)
            version = fields.pop("format")
            if version <= FORMAT:
                fields["crop"] = Crop.parse(fields["crop"])
                fields["calibration"] = Calibration(**fields["calibration"])
                fields["seen"] = base64.b64decode(fields["seen"])
                return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"The model's card is damaged: {error!r}.") from error
        raise InputError(f"The model's card has format {version}, newer than {FORMAT}. Upgrade facesleuth.")


def add_to_zip(path: Path, card: Card) -> None:
    """Keras and LiteRT ignore members that they do not know."""
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(zipfile.ZipInfo(KEY), card.to_json())
