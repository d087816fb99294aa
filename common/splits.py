"""Splits and folds by group: a photo, its copies and its forgeries stay on one side."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from common.datasets import require_both_classes
from common.duplicates import components, near_pairs
from common.errors import InputError
from common.face_cache import Sample
from common.records import Split

Group = list[Sample]

_HELD_OUT = 0.2  # the TFID paper validates on a fifth of its training photos


@dataclass(frozen=True)
class Splits:
    """The faces on each side.

    Attributes:
        leaked: Left out of ``val`` and ``test``, since an earlier split holds their group.
    """

    train: Sequence[Sample]
    val: Sequence[Sample]
    test: Sequence[Sample] = ()
    leaked: Sequence[Sample] = ()

    def __post_init__(self) -> None:
        grouped = any(sample.record.group for sample in self.train)
        hint = ", which takes whole groups," if grouped else ""
        for name, part in (("training", self.train), ("validation", self.val)):
            require_both_classes((sample.record for sample in part), f"The {name} split{hint}")

    def digest(self) -> str:
        """Depends on the photos' content, labels and sides, and not on their names."""
        digest = hashlib.sha256()
        for side, part in enumerate((self.train, self.val, self.test)):
            for sample in part:
                digest.update(f"{side}{sample.sha256}{sample.record.label}".encode())
        return digest.hexdigest()

    def __str__(self) -> str:
        text = f"{len(self.train):,} train, {len(self.val):,} val, {len(self.test):,} test"
        if self.leaked:
            text += (
                f"; left out {len(self.leaked):,} with a copy or their group in an earlier split"
            )
        return text


def group(faces: Sequence[Sample]) -> list[Group]:
    """Faces joined by a named group or by being near copies, in an order set by content."""
    faces = sorted(faces, key=lambda sample: sample.sha256)
    pairs = near_pairs([sample.fingerprint for sample in faces])
    first: dict[str, int] = {}
    for index, sample in enumerate(faces):
        if sample.record.group:
            pairs.add((first.setdefault(sample.record.group, index), index))
    groups = defaultdict(list)
    for number, sample in zip(components(len(faces), pairs).tolist(), faces, strict=True):
        groups[number].append(sample)
    return list(groups.values())


def sides(faces: Sequence[Sample]) -> tuple[dict[Split, list[Group]], list[Sample]]:
    """The data's own splits, and the faces that are also in an earlier one."""
    parts: dict[Split, list[Group]] = {side: [] for side in Split}
    leaked = []
    for members in group(faces):
        given = [sample.record.split or Split.TRAIN for sample in members]
        side = min(given, key=list(Split).index)
        parts[side].append([s for s, own in zip(members, given, strict=True) if own is side])
        leaked += [s for s, own in zip(members, given, strict=True) if own is not side]
    return parts, leaked


def split(faces: Sequence[Sample], *, need_test: bool = False) -> Splits:
    """Keep the data's own splits, and make the missing ones.

    Args:
        faces: The whole data set.
        need_test: Data with only ``train`` and ``val`` is then tested on its ``val``.
    """
    parts, leaked = dealt(faces, need_test=need_test)
    return Splits(flat(parts[Split.TRAIN]), flat(parts[Split.VAL]), flat(parts[Split.TEST]), leaked)


def dealt(
    faces: Sequence[Sample], *, need_test: bool = False
) -> tuple[dict[Split, list[Group]], list[Sample]]:
    """As ``sides``, with the missing splits made."""
    parts, leaked = sides(faces)
    train, val, test = parts.values()
    if need_test and val and not test:
        val, test = [], val
    elif not test and (need_test or all(sample.record.split is None for sample in faces)):
        train, test = hold_out(train)
    if not val:
        train, val = hold_out(train)
    return dict(zip(Split, (train, val, test), strict=True)), leaked


def folds(faces: Sequence[Sample], count: int = 4) -> list[Splits]:
    """Cross-validation over all the faces, each tested exactly once."""
    parts: list[list[Group]] = [[] for _ in range(count)]
    for stratum in _strata(group(faces)):
        sizes = [0] * count
        for members in stratum:
            smallest = sizes.index(min(sizes))
            parts[smallest].append(members)
            sizes[smallest] += len(members)
    result = []
    for test in parts:
        if len({sample.record.label for sample in flat(test)}) < 2:
            raise InputError(f"Too few different photos of each class for {count} folds.")
        train, val = hold_out([members for part in parts if part is not test for members in part])
        result.append(Splits(flat(train), flat(val), flat(test)))
    return result


def hold_out(groups: list[Group]) -> tuple[list[Group], list[Group]]:
    """About a fifth of each class, and at least one group where two exist."""
    kept: list[Group] = []
    held: list[Group] = []
    for stratum in _strata(groups):
        wanted = _HELD_OUT * sum(map(len, stratum))
        taken, chosen = 0, set()
        for n, members in enumerate(stratum):
            if taken + len(members) / 2 <= wanted or (not taken and len(members) == 1):
                chosen.add(n)
                taken += len(members)
        chosen = chosen or {min(range(len(stratum)), key=lambda n: len(stratum[n]))}
        for n, members in enumerate(stratum):
            (held if n in chosen and len(stratum) > 1 else kept).append(members)
    return kept, held


def _strata(groups: list[Group]) -> Iterable[list[Group]]:
    """Real groups, fake ones and mixed ones. A digest's order is as good as a shuffle."""
    strata = defaultdict(list)
    for members in sorted(groups, key=lambda members: members[0].sha256):
        strata[frozenset(sample.record.label for sample in members)].append(members)
    return strata.values()


def flat(groups: list[Group]) -> list[Sample]:
    return [sample for members in groups for sample in members]
