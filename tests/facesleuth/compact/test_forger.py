import cv2
import numpy as np
import pytest
from hypothesis import given, strategies

from common.datasets import read_data
from common.detection import find_faces
from common.errors import InputError
from common.faces import Crop
from common.images import decode
from common.records import Kind, Label
from experiments.sample import portrait, scene
from facesleuth.compact import forger
from facesleuth.compact.examples import UNKNOWN, Examples, Subject
from facesleuth.compact.parts import Part, filled, outline
from facesleuth.compact.portrait import Portrait
from facesleuth.forge import forge

SEEDS = strategies.integers(0, 2**32)
TARGET, DONOR = (Portrait(scene(seed), find_faces(scene(seed))[0]) for seed in (1, 2))


@given(SEEDS, strategies.booleans())
def test_a_forgery_differs_from_its_original_at_its_mask_alone(seed, own):
    made = forger.forge(TARGET, None if own else DONOR, np.random.default_rng(seed))
    changed = (made.real.pixels != made.fake.pixels).any(axis=-1)
    distance = cv2.distanceTransform(255 - made.mask, cv2.DIST_C, 3)
    assert distance[changed].max() <= 0.12 * TARGET.face.side
    assert changed[made.mask > 0].mean() > 0.7


@pytest.mark.parametrize(
    ("part", "place"),
    [
        ("left_eye", (222, 192)),
        ("right_eye", (302, 192)),
        ("nose", (262, 240)),
        ("mouth", (262, 285)),
    ],
)
def test_each_outline_holds_its_own_part_of_the_portrait(part, place):
    face = find_faces(portrait())[0]
    holders = [p for p in Part if filled([outline(face, p)], portrait().shape)[place[::-1]]]
    assert holders == [part, "face"]


@given(SEEDS)
def test_an_examples_mask_lies_on_what_was_replaced(seed):
    """The replaced part is the only pure green, whatever the jitter, the wear and the flip."""
    mask = filled([outline(TARGET.face, Part.LEFT_EYE)], TARGET.pixels.shape)
    grey = np.full_like(TARGET.pixels, 120)
    painted = np.where(mask[..., None], np.uint8((0, 255, 0)), grey)
    subjects = [
        Subject(Label.REAL, None, "", TARGET.face, lambda: (grey, None)),
        Subject(Label.FAKE, Kind.TAMPERED, "", TARGET.face, lambda: (painted, mask)),
    ]
    crop, target = Examples(subjects, Crop(128), forged=0).draw(np.random.default_rng(seed))
    green = cv2.resize(crop, (16, 16), interpolation=cv2.INTER_AREA) @ (-0.5, 1, -0.5) > 100
    if target[0]:
        assert target[1] == 1
        assert 0.02 < target[2:].mean() < 0.2
        assert green.sum() < 8 or target[2:][green.ravel()].mean() > 0.6  # a sticker may hide it
    else:
        assert (target[1], target[2:].max()) == (UNKNOWN, 0)


def test_emphasis_multiplies_how_often_a_source_is_drawn():
    def subject(label, kind, emphasis):
        return Subject(label, kind, str(kind), TARGET.face, lambda: (TARGET.pixels, None), emphasis)

    fakes = [subject(Label.FAKE, Kind.TAMPERED, 3), subject(Label.FAKE, Kind.GENERATED, 1)]
    examples = Examples([subject(Label.REAL, None, 1), *fakes], Crop(32), forged=0)
    _, targets = examples.batch(range(600))
    assert targets[targets[:, 0] == 1, 1].mean() == pytest.approx(0.75, abs=0.07)


def test_forge_writes_pairs_whose_donors_stay_in_their_split(fresh, tmp_path):
    photos = fresh("mine", 12)
    assert forge(photos, tmp_path / "a", copies=2) == 24
    records = read_data(tmp_path / "a")
    fakes = [record for record in records if record.label]
    sides = {record.columns["from"]: record.split for record in records}
    assert len(records) == 2 * len(fakes)
    assert set(sides.values()) == {"train", "val", "test"}
    assert any(fake.columns["donor"] != fake.columns["from"] for fake in fakes)
    for fake in fakes:
        assert sides[fake.columns["donor"]] == fake.split
        assert fake.kind is Kind.TAMPERED
        assert decode(fake.mask).shape == decode(fake.path).shape
    forge(photos, tmp_path / "b", copies=2)
    assert all(
        path.read_bytes() == (tmp_path / "b" / path.relative_to(tmp_path / "a")).read_bytes()
        for path in (tmp_path / "a").rglob("*.*")
    )


def test_forge_leaves_a_folder_in_use_alone(fresh):
    photos = fresh("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        forge(photos, photos)
