"""Table 5: trained on one generator, and tested on others at 128 and 64 px."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from matplotlib.ticker import PercentFormatter
from PIL import Image

from common.datasets import read_data
from common.duplicates import among
from common.errors import InputError
from common.face_cache import Prepared, Sample
from common.faces import Crop
from common.images import Pixels
from common.recipe import Profile
from common.records import Label, Split
from experiments.alike import photographed, saved_like
from experiments.claims import beats, exceeds
from experiments.experiment import Experiment, Report
from experiments.hsc.probes import Faces, faces_of, probe
from experiments.hsc.rivals import BALANCED_NOTE, DANG, MO, PROPOSED, jobs, own_faces
from experiments.outcome import spread
from experiments.photos import Photos, cues, cut_crops
from experiments.plots import Plot, draw_series, new_figure
from experiments.study import Study
from experiments.tables import Table, percent
from facesleuth.audit import Audit, audit
from xception_hsc.recipes import CROP

SIDES = (128, 64)
# The paper's generators, each at 128 and 64 px. Our further sets stand beside its ProGAN.
PAPER = {
    MO: {"own": (93.50, 84.39), "DCGAN": (90.32, 86.52), "other": (91.73, 80.21)},
    DANG: {"own": (95.43, 80.24), "DCGAN": (92.18, 90.62), "other": (96.37, 90.24)},
    PROPOSED: {"own": (99.10, 90.32), "DCGAN": (98.82, 95.78), "other": (99.05, 93.78)},
}
_STEPS, _QUICK_STEPS = {Profile.CPU: 6_000, Profile.PAPER: 50_000}, 750
_DCGAN_SPEED = 3  # steps a second


def dcgan_steps(study: Study) -> int:
    if study.generated.is_sample:
        return 2
    return _QUICK_STEPS if study.quick else _STEPS[study.profile]


def dcgan_faces(study: Study) -> Faces:
    """As many as there are real test faces, from a DCGAN that saw only real training faces."""
    splits, steps = study.generated.whole.splits, dcgan_steps(study)
    folder = study.runs / f"dcgan-{steps}-{splits.digest()[:12]}"

    @cache
    def made() -> list[Pixels]:
        from experiments.hsc.dcgan import generate

        reals = [sample for sample in splits.train if sample.record.label is Label.REAL]
        cut_crops(reals, CROP)
        places = _test_reals(study)
        faces = generate(reals, steps, len(places), folder / "state.npz")
        Image.fromarray(np.hstack(list(faces[:8]))).save(folder / "faces.png")
        return [photographed(face, CROP, real) for face, real in zip(faces, places, strict=True)]

    return Faces(f"photos of {folder.name}", lambda crop: (widened(face, crop) for face in made()))


def widened(face: Pixels, crop: Crop) -> Pixels:
    """A bare face at another crop, whose margin repeats the edge as it does past a photo's."""
    border = round(len(face) * crop.margin)
    padded = cv2.copyMakeBorder(face, border, border, border, border, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(padded, (crop.size,) * 2, interpolation=cv2.INTER_CUBIC))


def tests(study: Study) -> tuple[dict[tuple[str, str, int], list[Faces]], list[str]]:
    """The real and fake faces of each (generator, its place in the paper, side), and audits."""
    (reals, own), notes = own_faces(study), []
    bare = Faces(f"bare {reals.key}", lambda crop: (widened(f, crop) for f in reals.load(CROP)))
    pairs = {
        (study.generated.name, "own"): (reals, own),
        ("DCGAN", "DCGAN"): (bare, dcgan_faces(study)),
    }
    names = [generator.name for generator in study.generators]
    for generator in study.generators:
        name = generator.name if names.count(generator.name) == 1 else str(generator.folder)
        fakes, found = unseen_fakes(study, generator)
        pairs[name, "other"] = reals, faces_of(fakes)
        notes.append(f"With {name}, {len(fakes):,} faces, {cues(found)}.")
    sized = {
        (*key, side): [replace(faces, side=side if side < CROP.size else None) for faces in pair]
        for side in SIDES
        for key, pair in pairs.items()
    }
    return sized, notes


def unseen_fakes(study: Study, generator: Photos) -> tuple[list[Sample], Audit]:
    """Its test fakes, or else all, saved as the real photos were and less any that trained."""
    fakes = [record for record in read_data(generator.folder, label=Label.FAKE) if record.label]
    reals, splits = _test_reals(study), study.generated.whole.splits
    chosen = [record for record in fakes if record.split is Split.TEST] or fakes
    alike = saved_like(reals, chosen, study.runs / "photos")
    known = b"".join(sample.fingerprint for sample in (*splits.train, *splits.val))
    seen = among(known, [sample.fingerprint for sample in alike.faces])
    if not (new := [sample for sample, old in zip(alike.faces, seen, strict=True) if not old]):
        raise InputError(f"{generator.folder} has no usable fake that the models have not seen.")
    return new, audit(Prepared([*reals, *alike.samples]))


def table5(study: Study) -> Report:
    pairs, audits = tests(study)
    outcomes = {
        name: {test: probe(study, job, *pair) for test, pair in pairs.items()}
        for name, job in jobs(study).items()
    }
    means = {
        name: np.mean([o.accuracy() for o in each.values()], 0) for name, each in outcomes.items()
    }
    rows = []
    for name, each in outcomes.items():
        for (generator, place, side), outcome in each.items():
            printed = f"{PAPER[name][place][SIDES.index(side)]:.2f}%" if name in PAPER else ""
            cells = percent(spread(outcome.accuracy())), printed, str(outcome.estimate("auc"))
            rows.append((name, f"{side} px, {generator}", *cells))
        printed = f"{np.mean(list(PAPER[name].values())):.2f}%" if name in PAPER else ""
        rows.append((name, "Average", percent(spread(means[name])), printed, ""))
    title, caption = "Colour paper, Table 5: other generators", study.caption(study.generated)
    others = "Further generators stand beside the paper's ProGAN, saved as the real photos were."
    notes = [caption, BALANCED_NOTE, others, *audits]
    yield Table(title, ("Model", "Fakes", "Accuracy", "Paper", "AUC"), rows, notes)

    figure = new_figure(10, 4.5)
    series = {n: [spread(o.accuracy()) for o in each.values()] for n, each in outcomes.items()}
    ticks = [f"{generator}\n{side} px" for generator, _, side in pairs]
    draw_series(axes := figure.subplots(), ticks, series, "o")
    axes.axhline(0.5, color="0.4", linestyle=":", label="Chance")
    axes.set(ylabel="Accuracy")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    yield Plot(title, figure, caption)

    rivals = {name: means[name] for name in (MO, DANG)}
    yield beats("Xception-HSC beats both rivals across generators", means[PROPOSED], rivals)
    unseen = [o.accuracy() for (_, place, _), o in outcomes[PROPOSED].items() if place != "own"]
    yield exceeds("It stays above 90% on generators that it never saw", np.mean(unseen, 0), 0.9)


def _test_reals(study: Study) -> list[Sample]:
    return [s for s in study.generated.whole.splits.test if s.record.label is Label.REAL]


TABLE5 = Experiment(
    "generated",
    lambda study: jobs(study).values(),
    table5,
    extra_seconds=lambda study: dcgan_steps(study) / _DCGAN_SPEED,
)
