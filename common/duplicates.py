"""Perceptual fingerprints, and the photos that they show to be copies of one another."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from common.faces import downscale
from common.images import Pixels

FINGERPRINT_BYTES = 32
_NEAR = 30  # of 256 bits; resizing and JPEG flip a few, and other faces differ in 40 or more
_ORDERINGS = 48
_NEIGHBOURS = 32


def fingerprint(photo: Pixels) -> bytes:
    """Which of the photo's 16 x 16 lowest frequencies are above their median."""
    small = downscale(photo, 256)
    grey = cv2.resize(
        cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), (64, 64), interpolation=cv2.INTER_AREA
    )
    low = cv2.dct(grey.astype(np.float32))[1:17, 1:17].ravel()
    return np.packbits(low > np.partition(low, 127)[127]).tobytes()


def near_pairs(fingerprints: Sequence[bytes]) -> set[tuple[int, int]]:
    """Pairs of positions that link each photo to its copies.

    Comparing all pairs would take quadratic time. Instead the photos are sorted by many
    random draws of 16 bits, and only neighbours that agree on a draw are compared.
    """
    data = np.frombuffer(b"".join(fingerprints), np.uint8).reshape(-1, FINGERPRINT_BYTES)
    words, first, which = np.unique(
        data.view(np.uint64), axis=0, return_index=True, return_inverse=True
    )
    pairs = {(a, b) for b, a in enumerate(first[which.ravel()].tolist()) if a != b}
    bits = np.unpackbits(words.view(np.uint8), axis=1)
    random = np.random.default_rng(0)
    for _ in range(_ORDERINGS):
        keys = bits[:, random.choice(bits.shape[1], 16, replace=False)] @ (1 << np.arange(16))
        order = np.argsort(keys, kind="stable")
        for gap in range(1, _NEIGHBOURS):
            agree = keys[order[gap:]] == keys[order[:-gap]]
            if not agree.any():
                break
            a, b = order[:-gap][agree], order[gap:][agree]
            near = np.bitwise_count(words[a] ^ words[b]).sum(axis=1) <= _NEAR
            pairs.update(zip(first[a[near]].tolist(), first[b[near]].tolist(), strict=True))
    return pairs


def among(known: bytes, fingerprints: Sequence[bytes]) -> list[bool]:
    """For each photo, whether it or a near copy is among some joined fingerprints."""
    if not fingerprints:
        return []
    earlier = _separated(known)
    every = [*earlier, *fingerprints]
    groups = copy_numbers(every).tolist()
    theirs = set(groups[: len(earlier)])
    return [number in theirs for number in groups[len(earlier) :]]


def copy_numbers(fingerprints: Sequence[bytes]) -> NDArray[np.int32]:
    """For each photo, a number that it shares with its near copies."""
    return components(len(fingerprints), near_pairs(fingerprints))


def extended(joined: bytes, fingerprints: Iterable[bytes]) -> bytes:
    """Each fingerprint once, so that a card does not grow when its photos are used again."""
    return b"".join(dict.fromkeys([*_separated(joined), *fingerprints]))


def _separated(joined: bytes) -> list[bytes]:
    """The fingerprints that a card stores end to end."""
    starts = range(0, len(joined), FINGERPRINT_BYTES)
    return [joined[start : start + FINGERPRINT_BYTES] for start in starts]


def components(count: int, pairs: set[tuple[int, int]]) -> NDArray[np.int32]:
    """For each of ``count`` items, a number that it shares with all that it is linked to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    a, b = np.array(list(pairs), int).reshape(-1, 2).T
    links = coo_array((np.ones(len(a), bool), (a, b)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])
