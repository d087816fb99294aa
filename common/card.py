"""A model's card: what is needed to use its scores, stored inside the model's file."""

import base64
import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from common.calibration import Calibration
from common.errors import InputError
from common.faces import Crop

FORMAT = 1
KEY = "facesleuth.json"  # the member of a .keras zip, and the key in ONNX metadata
_PHOTO_LISTS = ("trained_on", "tuned_on")


@dataclass(frozen=True)
class Card:
    """A card with only a crop stands for a model that has none.

    Attributes:
        threshold: Scores above it are flagged.
        false_alarm_rate: The share of real photos to expect above the threshold.
        calibrated_on: The photos from which that rate comes.
        training: The recipe, seed, data and hardware.
        terms: The terms of use that the training data brings.
        trained_on: The joined fingerprints of the photos that set the weights.
        tuned_on: Those of the photos that chose the epoch, the calibration or the threshold.
    """

    crop: Crop
    calibration: Calibration = field(default_factory=Calibration)
    threshold: float = 0.0
    false_alarm_rate: float | None = None
    calibrated_on: str = ""
    training: dict[str, Any] = field(default_factory=dict)
    terms: str = ""
    trained_on: bytes = field(default=b"", repr=False)
    tuned_on: bytes = field(default=b"", repr=False)

    def to_json(self) -> str:
        photos = {name: base64.b64encode(getattr(self, name)).decode() for name in _PHOTO_LISTS}
        return json.dumps({"format": FORMAT, **asdict(self), "crop": str(self.crop), **photos})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            fields = json.loads(text)
            version = fields.pop("format")
            if version <= FORMAT:
                fields["crop"] = Crop.parse(fields["crop"])
                fields["calibration"] = Calibration(**fields["calibration"])
                fields |= {name: base64.b64decode(fields[name]) for name in _PHOTO_LISTS}
                return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"The model's card is damaged: {error!r}.") from error
        raise InputError(
            f"The model's card has format {version}, newer than {FORMAT}. Upgrade facesleuth."
        )


def read_from_zip(path: Path) -> Card | None:
    with zipfile.ZipFile(path) as archive:
        return Card.from_json(archive.read(KEY)) if KEY in archive.namelist() else None


def add_to_zip(path: Path, card: Card) -> None:
    """Keras and LiteRT ignore members that they do not know."""
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(zipfile.ZipInfo(KEY), card.to_json(), zipfile.ZIP_DEFLATED)
