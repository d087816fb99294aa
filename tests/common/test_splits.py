import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.duplicates import fingerprint, near_pairs
from common.face_cache import Sample
from common.faces import Status, downscale
from common.records import Kind, Label, Record, Split
from common.runs import run_key
from common.splits import folds, split
from experiments.sample import scene
from facesleuth.degrade import jpeg
from facesleuth.recipes import recipe_named


def samples(seed, count=120, groups=0):
    draw = random.Random(seed)
    return [
        Sample(
            Record(str(n), Label(n % 3 == 0), group=f"g{draw.randrange(groups)}" if groups else ""),
            Status.SCORED,
            draw.randbytes(32).hex(),
            draw.randbytes(32),
        )
        for n in range(count)
    ]


@given(st.integers(0, 999))
def test_folds_test_each_photo_once_and_never_part_a_group(seed):
    faces = samples(seed, groups=70)
    parts = folds(faces)
    assert sorted(s.sha256 for p in parts for s in p.test) == sorted(s.sha256 for s in faces)
    for part in parts:
        a, b, c = ({s.record.group for s in side} for side in (part.train, part.val, part.test))
        assert len(a | b | c) == len(a) + len(b) + len(c)
        assert len(part.train) + len(part.val) + len(part.test) == len(faces)


def test_a_split_keeps_the_ratio_whatever_the_order():
    faces = samples(0, 300)
    parts = split(faces)
    assert (len(parts.test), sum(s.record.label for s in parts.test)) == (60, 20)
    assert split(faces[::-1]).digest() == parts.digest()


def test_a_given_split_is_kept_less_the_copies_of_training_photos():
    faces = [
        replace(s, record=replace(s.record, split=list(Split)[n // 40]))
        for n, s in enumerate(samples(0))
    ]
    faces[-1] = replace(faces[-1], fingerprint=faces[0].fingerprint)
    parts = split(faces)
    assert parts.leaked == [faces[-1]]
    assert (set(parts.train), set(parts.test)) == (set(faces[:40]), set(faces[80:-1]))


def test_copies_are_near_and_other_photos_are_not():
    photos = [*map(scene, range(20)), jpeg(downscale(scene(3), 128), 50)]
    assert {frozenset(p) for p in near_pairs(list(map(fingerprint, photos)))} == {
        frozenset((3, 20))
    }


@pytest.mark.parametrize("groups", [3, 4])
def test_a_few_large_groups_still_give_every_split_both_classes(groups):
    faces = [
        replace(s, record=replace(s.record, group=f"{s.record.label}{n // 3 % groups}"))
        for n, s in enumerate(samples(0, 300))
    ]
    parts = split(faces)
    assert [{s.record.label for s in side} for side in (parts.val, parts.test)] == [set(Label)] * 2


def test_a_lessons_run_has_another_key_when_what_it_teaches_changes(tmp_path):
    def key(recipe, **changes):
        faces = [replace(s, record=replace(s.record, **changes)) for s in samples(0)]
        return run_key(recipe_named(recipe), split(faces), 0)

    changes = [{}, {"source": "a"}, {"kind": Kind.TAMPERED}, {"columns": {"emphasis": "2"}}]
    keys = [key("compact", **change) for change in changes]
    for content in (b"one", b"another"):
        (tmp_path / "mask.png").write_bytes(content)
        keys.append(key("compact", mask=str(tmp_path / "mask.png")))
    assert len(set(keys)) == 6
    assert len({key("tfid", **change) for change in changes}) == 1
