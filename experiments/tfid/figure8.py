"""Figure 8: four tampered faces above their CAMs."""

from itertools import islice
from pathlib import Path

from common.duplicates import among
from common.errors import InputError
from common.images import decode
from common.records import Split
from experiments.data import PHOTOSHOP
from experiments.experiment import Experiment, Report
from experiments.photos import Photos
from experiments.plots import Plot, new_figure
from experiments.study import Job, Study
from experiments.tfid import folds
from facesleuth import Detector
from facesleuth.cli.shell import run
from facesleuth.explain import Explainer

NAMES = "abcd"


def draw(model: Path, photos: Photos) -> Plot:
    """The first four fakes that the model has not seen, whatever it says of them."""
    detector = Detector(model)
    fakes = sorted((r for r in photos.records if r.label), key=lambda r: r.split is not Split.TEST)
    seen = detector.card.trained_on + detector.card.tuned_on
    scanned = (detector.scan(fake.path) for fake in fakes)
    new = (
        r for r in scanned if r.faces and not among(seen, [bytes.fromhex(r.fingerprint or "")])[0]
    )
    results = list(islice(new, len(NAMES)))
    if len(results) < len(NAMES):
        raise InputError(f"{photos.folder} has fewer than {len(NAMES)} unseen fakes to draw.")

    figure = new_figure(10, 6.2)
    for name, result, (above, below) in zip(NAMES, results, figure.subplots(2, 4).T, strict=True):
        face = detector.card.crop.cut(decode(result.path or ""), result.faces[0].face)
        above.imshow(face)
        above.set(xlabel=f"({name})", xticks=[], yticks=[])
        below.imshow(Explainer(detector).heatmap(face).draw(face))
        below.set(xlabel=f"({name}1) p_fake {result.p_fake:.2f}", xticks=[], yticks=[])
    return Plot("TFID paper, Figure 8: class activation maps", figure, f"Data: {photos.name}.")


def _jobs(study: Study) -> list[Job]:
    return folds.jobs(study)["TFID"][:1]


def _report(study: Study) -> Report:
    yield draw(study.run(_jobs(study)[0]).model_path, study.tampered)


FIGURE8 = Experiment("tampered", _jobs, _report)


def main(
    model: Path | None = None, data: Path = PHOTOSHOP.folder, out: Path = Path("results/figure8")
) -> None:
    """Draw the figure for a model of your own."""
    if model is None:
        raise InputError("Give a model: make figure8 MODEL=runs/tfid/model.keras")
    draw(model, Photos(data)).publish(out)


if __name__ == "__main__":
    run(main)
