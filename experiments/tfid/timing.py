"""Figure 10: how long each model of the ratio 1/10 takes for one face."""

import time
from pathlib import Path

import numpy as np

from common.cpu import describe_cpu
from experiments.claims import beats
from experiments.experiment import Experiment, Report
from experiments.outcome import Draws
from experiments.plots import Plot, new_figure
from experiments.sample import scene
from experiments.study import Job, Study
from experiments.tables import Table
from experiments.tfid import ratios
from facesleuth.model_file import ModelFile
from facesleuth.runtime import Runtime, open_runtime

# Seconds, as its text gives them.
PAPER = {"TFID": 0.8, "TFID-CW": 0.8, "TFID-XGB": 1.5, "SE-ResNet-50-XGB": 4.2}
PAPER |= dict.fromkeys(("SE-ResNet-50", "SE-ResNet-50-CW", "SE-ResNet-50-SA"), 3.0)
_ROUNDS, _FACES = 8, 5


def jobs(study: Study) -> dict[str, Job]:
    ratio = max(ratio for ratio in ratios.pool_of(study).parts if ratio <= 10)
    return {name: each[ratio] for name, each in ratios.jobs(study).items()}


def milliseconds(models: dict[str, Path]) -> dict[str, Draws]:
    """A median for each round. The models take turns, so that a busy spell hits all alike."""
    # OpenVINO would run the networks in bfloat16 where it can, but never those with trees.
    runtimes = [open_runtime(ModelFile(path).onnx_path, "onnxruntime") for path in models.values()]

    def median(runtime: Runtime) -> float:
        face, times = scene(0, size=runtime.input_shapes[0][1] or 0), []
        for _ in range(_FACES):
            start = time.perf_counter()
            runtime(face)
            times.append(1000 * (time.perf_counter() - start))
        return float(np.median(times))

    rounds = np.array([list(map(median, runtimes)) for _ in range(_ROUNDS)])
    return dict(zip(models, rounds.T[..., None], strict=True))


def figure10(study: Study) -> Report:
    times = milliseconds({name: study.run(job).model_path for name, job in jobs(study).items()})
    medians = {name: float(np.median(each)) for name, each in times.items()}
    printed = {name: f"{seconds * 1000:,.0f}" for name, seconds in PAPER.items()}
    rows = [
        (name, f"{medians[name]:.1f}", f"{t.min():.1f} to {t.max():.1f}", printed.get(name, ""))
        for name, t in times.items()
    ]
    title = "TFID paper, Figure 10: time for one face"
    method = f"The network alone, in ONNX Runtime and float32, on {describe_cpu()}."
    caption = f"{method} Data: {study.imbalanced}."
    header = ("Model", "Median, ms", f"Range of {_ROUNDS} rounds", "Paper, ms")
    yield Table(title, header, rows, [caption])

    figure = new_figure(8, 4.5)
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(medians), list(medians.values())), fmt="%.1f", padding=3)
    axes.set(xlabel="Milliseconds")
    axes.invert_yaxis()
    axes.margins(x=0.1)
    yield Plot(title, figure, caption)

    tfid = {"TFID, in ms": times["TFID"]}
    yield beats("SE-ResNet-50 takes longer than TFID", times["SE-ResNet-50"], tfid)
    yield beats("XGBoost makes TFID take longer", times["TFID-XGB"], tfid)


FIGURE10 = Experiment("imbalanced", lambda study: jobs(study).values(), figure10)
