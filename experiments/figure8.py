"""``make figure8``: the TFID paper's Figure 8, four tampered faces above their CAMs."""

from itertools import islice
from pathlib import Path

from matplotlib.figure import Figure

from common.datasets import read_data
from common.duplicates import among
from common.errors import InputError
from common.images import decode
from common.records import Label, Split
from experiments.data import PHOTOSHOP
from facesleuth import Detector
from facesleuth.cli.shell import run
from facesleuth.explain import Explainer

NAMES = "abcd"


def main(
    model: Path | None = None,
    data: Path = PHOTOSHOP.folder,
    out: Path = Path("results/figure8.png"),
) -> None:
    """Draw the first four fakes of DATA that the model has not seen, whatever it says of them."""
    if model is None:
        raise InputError("Give a model: make figure8 MODEL=runs/tfid/model.keras")
    detector = Detector(model)
    fakes = [r for r in read_data(data) if r.label is Label.FAKE and r.split in (None, Split.TEST)]
    seen = detector.card.trained_on + detector.card.tuned_on
    scanned = (detector.scan(fake.path) for fake in fakes)
    new = (
        r for r in scanned if r.faces and not among(seen, [bytes.fromhex(r.fingerprint or "")])[0]
    )
    results = list(islice(new, len(NAMES)))
    if len(results) < len(NAMES):
        raise InputError(f"{data} has fewer than {len(NAMES)} unseen fakes to draw.")

    figure = Figure(figsize=(10, 5.6), layout="constrained")
    for name, result, (above, below) in zip(NAMES, results, figure.subplots(2, 4).T, strict=True):
        face = detector.card.crop.cut(decode(result.path or ""), result.faces[0].face)
        above.imshow(face)
        above.set(xlabel=f"({name})", xticks=[], yticks=[])
        below.imshow(Explainer(detector).heatmap(face).draw(face))
        below.set(xlabel=f"({name}1) p_fake {result.p_fake:.2f}", xticks=[], yticks=[])
    out.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(out, dpi=120)
    print(out)


if __name__ == "__main__":
    run(main)
