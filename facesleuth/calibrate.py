"""``calibrate``: a threshold, and with fakes a ``p_fake`` too, from the user's own photos."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from common.calibration import Calibration, false_alarm_threshold
from common.card import Card
from common.datasets import read_data
from common.duplicates import copy_numbers, extended
from common.errors import InputError
from common.face_cache import Prepared
from common.files import StrPath, refuse_existing, replacing
from common.progress import say
from common.records import Label, Split
from facesleuth.detector import Detector
from facesleuth.labelled import Scored

_STEADY = 10  # real photos above the threshold; with fewer, one odd photo moves it far
_MIN_FAKES = 10


def calibrate(
    detector: Detector,
    data: StrPath,
    out: StrPath,
    *,
    false_alarms: float = 0.01,
    fake_share: float | None = None,
    force: bool = False,
) -> Card:
    """Write a copy of the model with a new card, and return that card.

    Args:
        detector: The model.
        data: A folder of real photos, or DATA with both classes. A test split is not used.
        out: The new model, in the format of the old.
        false_alarms: The share of real photos that may be flagged.
        fake_share: The share of fakes that ``p_fake`` assumes; by default, that of DATA.
        force: Replace what is at ``out``.
    """
    out = Path(out)
    for name, value in (("--false-alarms", false_alarms), ("--fake-share", fake_share)):
        if value is not None and not 0 < value < 1:
            raise InputError(
                f"Expected {name} between 0 and 1, such as 0.01 for 1%; got {value:g}."
            )
    suffix = ".keras" if detector.file.is_keras else ".onnx"
    if out.suffix != suffix:
        raise InputError(f"The calibrated model is a {suffix} file like its source; got {out}.")
    refuse_existing(out, force)
    scored = _usable(detector, data)
    labels = scored.labels
    reals, fakes = scored.scores[labels == Label.REAL], int(labels.sum())
    threshold, rate = false_alarm_threshold(reals, false_alarms)
    if len(reals) * false_alarms < _STEADY:
        say(
            f"{len(reals):,} real photos are too few for a steady threshold at this rate. "
            f"About {_STEADY / false_alarms:,.0f} would give one."
        )
    calibration = detector.card.calibration
    if fakes >= _MIN_FAKES:
        calibration = Calibration.fit(labels, scored.scores, fake_share or float(labels.mean()))
    elif fake_share:
        raise InputError(f"--fake-share needs at least {_MIN_FAKES} fakes; {data} has {fakes}.")
    else:
        say(f"With {fakes} fakes, only the threshold is set, and p_fake stays as it was.")
    card = replace(
        detector.card,
        calibration=calibration,
        threshold=threshold,
        false_alarm_rate=rate,
        calibrated_on=f"{len(reals):,} real photos from {Path(data).resolve().name}",
        tuned_on=extended(detector.card.tuned_on, (s.fingerprint for s in scored.samples)),
    )
    with replacing(out) as scratch:
        detector.file.copy_with(card, scratch)
    return card


def _usable(detector: Detector, data: StrPath) -> Scored:
    """One of each set of copies, and none that the model was trained on."""
    records = [r for r in read_data(data, default=Label.REAL) if r.split is not Split.TEST]
    everything = Scored.by(detector, records)
    say(Prepared(everything.samples).summary())
    scored = everything.judged()
    copies = copy_numbers([sample.fingerprint for sample in scored.samples])
    copies = 2 * copies + scored.labels  # a forgery is no copy of its original
    first = np.isin(np.arange(len(scored)), np.unique(copies, return_index=True)[1])
    usable = scored.where(first & ~scored.seen(detector.card.trained_on))
    if left_out := len(scored) - len(usable):
        say(f"Left out {left_out:,} photos that are copies, or that the model was trained on.")
    return usable
