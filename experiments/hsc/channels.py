"""Figures 6 and 7, the channels of a real and a fake face; and how the classes differ in each."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from common.channels import Channel, parse_channels
from common.face_cache import read_crop
from common.images import Pixels
from common.metrics import auc
from common.records import Label
from experiments.experiment import Experiment, Report
from experiments.hsc.ablations import CHANNELS
from experiments.photos import cut_crops
from experiments.plots import Plot, new_figure
from experiments.study import Study
from experiments.tables import Table
from xception_hsc.recipes import CROP

_COMPARED = 500  # faces of each class


def planes(face: Pixels, channels: Sequence[Channel]) -> NDArray[np.float32]:
    """The channels as a model gets them, in 0..1."""
    from common.nn.color import channel

    rgb = np.moveaxis(face.astype(np.float32), -1, 0)
    scaled = [np.asarray(channel(c, *rgb)) / (360 if c is Channel.H else 255) for c in channels]
    return np.stack(scaled, axis=-1).clip(0, 1)


def _faces(study: Study, count: int) -> dict[Label, list[Pixels]]:
    train = study.generated.whole.splits.train
    chosen = {label: [s for s in train if s.record.label is label][:count] for label in Label}
    cut_crops([sample for samples in chosen.values() for sample in samples], CROP)
    return {label: [read_crop(s, CROP) for s in samples] for label, samples in chosen.items()}


def _sheet(study: Study, columns: Mapping[str, Sequence[Channel]]) -> Figure:
    figure = new_figure(1.4 * len(columns), 3.8)
    grid = figure.subplots(len(Label), len(columns))
    for row, (label, (face,)) in zip(grid, _faces(study, 1).items(), strict=True):
        for axes, (title, channels) in zip(row, columns.items(), strict=True):
            axes.imshow(planes(face, channels), cmap="gray", vmin=0, vmax=1)
            axes.set(title=title if label is Label.REAL else "", xticks=[], yticks=[])
        row[0].set_ylabel(str(label))
    return figure


def figure6(study: Study) -> Report:
    figure = _sheet(study, {channel: [channel] for channel in Channel})
    yield Plot("Colour paper, Figure 6: single channels", figure, f"Data: {study.generated}.")


def figure7(study: Study) -> Report:
    figure = _sheet(study, {name: parse_channels(name) for name in CHANNELS})
    yield Plot("Colour paper, Figure 7: recombined channels", figure, f"Data: {study.generated}.")


def comparison(study: Study) -> Report:
    """A face's level is its mean, and its grain the median gap to each pixel's neighbours."""
    levels, grains, labels = [], [], []
    for label, faces in _faces(study, _COMPARED).items():
        for face in faces:
            values = planes(face, list(Channel)) * 255
            levels.append(values.mean(axis=(0, 1)))
            grains.append(np.median(abs(values - cv2.blur(values, (3, 3))), axis=(0, 1)))
            labels.append(label)
    fake, title = np.array(labels) == 1, "Colour paper: real and fake faces in each channel"
    rows = [
        (channel, str(auc(fake, level)), str(auc(fake, grain)))
        for channel, level, grain in zip(
            Channel, np.transpose(levels), np.transpose(grains), strict=True
        )
    ]
    caption = f"Data: {study.generated}. Compared: {len(labels):,} training faces."
    note = "An AUC above 0.5 means that fakes have more. Grain is the gap to a pixel's neighbours."
    yield Table(title, ("Channel", "AUC of the level", "AUC of the grain"), rows, [caption, note])

    figure = new_figure(14, 4.2)
    measures: dict[str, Any] = {"Level": levels, "Grain": grains}
    for row, (name, measured) in zip(
        figure.subplots(2, len(Channel)), measures.items(), strict=True
    ):
        for axes, channel, values in zip(row, Channel, np.transpose(measured), strict=True):
            bins = np.histogram_bin_edges(values, 25, tuple(np.quantile(values, (0.005, 0.995))))
            for label in Label:
                axes.hist(values[fake == label], bins, alpha=0.55, label=str(label))
            axes.set(title=channel if name == "Level" else "", yticks=[])
        row[0].set_ylabel(f"{name}, of 255")
    figure.axes[len(Channel) - 1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    yield Plot(title, figure, caption)


FIGURE6, FIGURE7, COMPARISON = (
    Experiment("generated", lambda _: [], report) for report in (figure6, figure7, comparison)
)
