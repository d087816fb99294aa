"""``Detector``: photos in, scores out. Scanning, CAMs, evaluation and calibration all use it."""

import math
import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from common import images
from common.card import Card
from common.detection import find_faces, searching
from common.duplicates import fingerprint
from common.errors import InputError
from common.faces import REASONS, Crop, Face, Status, assess
from common.files import StrPath
from common.images import Pixels, Source
from common.parallel import map_threads
from facesleuth.compact import BUNDLED
from facesleuth.degrade import Alteration
from facesleuth.evidence import eye_position, generator_tags
from facesleuth.model_file import ModelFile
from facesleuth.recipes import crop_named
from facesleuth.results import Result, ScoredFace, UnjudgedFace, Verdict
from facesleuth.runtime import score_of

_OF_THE_HIGHEST = ("score", "p_fake", "p_generated", "p_tampered", "verdict")


class Reading(NamedTuple):
    """A model's logit and, where it has them, its other outputs.

    Attributes:
        cam: Each cell's share of the score.
        tampered: The chance that the face is tampered, given that it is fake.
        mask: The chance that each cell was replaced.
    """

    score: float
    cam: NDArray[Any] | None
    tampered: float | None
    mask: NDArray[Any] | None


class Detector:
    """Scores every face in a photo. One detector may be shared by many threads.

    Args:
        model: A ``.keras`` or ``.onnx`` file. By default, the bundled detector.
        crop: For a model without a card, the crop that it was trained on: a ``Crop``, a
            recipe's name, or ``"SIZE+MARGIN"``. Its scores are marked uncalibrated.

    Raises:
        InputError: The model cannot be used. A bad photo raises nothing: it gets a result
            whose status is ``error``.
    """

    def __init__(self, model: StrPath = BUNDLED, *, crop: Crop | str | int | None = None) -> None:
        self.file = ModelFile.named(model)
        self.card = card_of(self.file, crop)
        self._runtime = self.file.runtime
        size = self.card.crop.size
        shapes = [shape[1:] for shape in self._runtime.input_shapes]
        if shapes != [(size, size, 3)]:
            raise InputError(
                f"The crop {self.card.crop} gives {size} px faces, but {model} takes {shapes[0]}."
            )
        self._result = partial(
            Result,
            model=self.file.digest,
            crop=str(self.card.crop),
            calibrated=self.card.calibration.fake_share is not None,
        )

    def scan(self, photo: Source, alter: Alteration | None = None) -> Result:
        """Judge one photo.

        Args:
            photo: A path, a file's bytes, a Pillow image, or an RGB array of uint8.
            alter: Changes the decoded pixels first, to measure what that costs.
        """
        if not isinstance(photo, str | os.PathLike | bytes | Image.Image | np.ndarray):
            raise TypeError(
                f"Expected a path, bytes, a Pillow image or an array; got {type(photo).__name__}. "
                "For many photos, call scan_many."
            )
        known: dict[str, Any] = {
            "path": os.fspath(photo) if isinstance(photo, str | os.PathLike) else None
        }
        try:
            known["sha256"] = images.digest(photo)
            with images.opened(photo) as image, searching():
                pixels = images.to_pixels(image)
                known["fingerprint"] = fingerprint(pixels).hex()
                known |= self._judge(alter(pixels) if alter else pixels, generator_tags(image))
        except images.PhotoError as error:
            known |= {"status": Status.ERROR, "reason": str(error)}
        return self._result(**known)

    def scan_many(self, photos: Iterable[Source]) -> Iterator[Result]:
        """Judge photos on all cores, and yield their results in order."""
        if isinstance(photos, str | bytes | os.PathLike):
            raise TypeError("Expected many photos, such as a list. For one photo, call scan.")
        return map_threads(self.scan, photos)

    def failure(self, path: str, reason: str) -> Result:
        return self._result(path=path, status=Status.ERROR, reason=reason)

    def score_crop(self, face: Pixels) -> Reading:
        """What the model gives for an aligned crop."""
        outputs = self._runtime(face)
        score = score_of(outputs)
        if not math.isfinite(score):
            raise InputError(
                f"{self.file.path} gave a score of {score}, so its weights are broken."
            )
        tampered = float(outputs["tampered"][0]) if "tampered" in outputs else None
        mask = outputs["mask"][..., 0] if "mask" in outputs else None
        return Reading(score, outputs.get("cam"), tampered, mask)

    def _judge(self, photo: Pixels, tags: list[str]) -> dict[str, Any]:
        faces = find_faces(photo)
        assessed = [(face, assess(photo, face)) for face in faces]
        scored = [self._score(photo, face) for face, status in assessed if status is Status.SCORED]
        unjudged = [
            UnjudgedFace(f.box, status) for f, status in assessed if status is not Status.SCORED
        ]
        size = photo.shape[1::-1]
        fields = {
            "size": size,
            "unjudged_faces": unjudged,
            "evidence": tags + eye_position(faces, *size),
        }
        if not scored:
            status = unjudged[0].status if unjudged else Status.NO_FACE
            return {**fields, "status": status, "reason": REASONS[status]}
        scored.sort(key=lambda face: -face.score)
        highest = {name: getattr(scored[0], name) for name in _OF_THE_HIGHEST}
        return {**fields, **highest, "status": Status.SCORED, "faces": scored}

    def _score(self, photo: Pixels, face: Face) -> ScoredFace:
        score, cam, tampered, mask = self.score_crop(self.card.crop.cut(photo, face))
        p_fake, flagged = float(self.card.calibration.p_fake(score)), score > self.card.threshold
        return ScoredFace(
            face.box,
            score,
            p_fake,
            Verdict.FLAGGED if flagged else Verdict.NO_SIGN,
            face.landmarks,
            cam=None if cam is None else cam.astype(float).round(4).tolist(),
            p_generated=None if tampered is None else p_fake * (1 - tampered),
            p_tampered=None if tampered is None else p_fake * tampered,
            mask=mask.astype(float).round(2).tolist() if flagged and mask is not None else None,
        )


def card_of(file: ModelFile, crop: Crop | str | int | None) -> Card:
    """The model's own card, or a bare one with the user's crop."""
    if crop is not None and not isinstance(crop, Crop):
        crop = crop_named(str(crop))
    if file.card is None:
        if crop is None:
            raise InputError(
                f"{file.path} has no card, so its crop is unknown. Give the one that it was "
                "trained on: --crop tfid, --crop xception-hsc, or --crop SIZE+MARGIN."
            )
        return Card(crop)
    if crop not in (None, file.card.crop):
        raise InputError(
            f"{file.path} was trained on the crop {file.card.crop}, not {crop}. Leave out --crop."
        )
    return file.card
