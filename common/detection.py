"""Finding faces with dlib: HOG from coarse to fine, and a second look at its misses."""

import importlib.util
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import dlib
import numpy as np

from common.cnn_detector import CnnDetector
from common.faces import MIN_FACE, Face, Points, resize
from common.files import cache_folder, replacing
from common.images import PhotoError, Pixels

# A level is the side of a square with the area at which the photo is searched. HOG finds
# faces from about 65 px, so the first level finds a portrait's in a millisecond or two.
_LEVELS = (144, 560, 1500)
_FINEST_LEVEL = 5000
_NARROWEST = 65
_SMALL = 130  # a face this narrow at one level suggests narrower ones that it misses
_SURE = 0.3  # HOG's weaker hits are often not faces, so the CNN has to confirm them
_CERTAIN = 0.9  # for the CNN, and for HOG to overrule the way a photo is turned
_HINT = -0.4  # without such a near miss of HOG's, the CNN takes one look and no more
_CNN_LEVELS = (160, 320)
_FOREHEAD = 0.3  # face widths above the box
_PADDING = 0.15  # HOG needs room around a face that is cropped tight

_cnn_lock = threading.Lock()
_idle_detectors: list[dlib.fhog_object_detector] = []


@dataclass(frozen=True)
class _Hit:
    box: Points  # left, top, right, bottom, in the photo as it was turned
    confidence: float
    turns: int = 0

    @property
    def width(self) -> float:
        return float(self.box[2] - self.box[0])

    def covers(self, other: "_Hit") -> bool:
        centre = (other.box[:2] + other.box[2:]) / 2
        return bool(np.all((self.box[:2] <= centre) & (centre <= self.box[2:])))


@contextmanager
def searching() -> Iterator[None]:
    """A photo that is too much for the search is one bad photo, and stops nothing else."""
    try:
        yield
    except (MemoryError, cv2.error) as error:
        raise PhotoError(f"could not be searched: {error!r}") from error


def find_faces(photo: Pixels, *, every: bool = True) -> list[Face]:
    """The faces in a photo, the main one first.

    Args:
        photo: An RGB photo. Its faces may lie sideways or upside down.
        every: False stops at the main face, which is the same either way.
    """
    photo = np.ascontiguousarray(photo)
    scales = _scales(photo)
    coarse, fine = scales[:2], scales[2:]
    hits = _search(photo, coarse, [], every=every)
    hits = hits or _sideways(photo, coarse, _CERTAIN) or _second_look(photo, _CNN_LEVELS[0])
    turns, turned, hits = _upright(photo, coarse, hits, every=every)
    hits = _search(turned, fine, hits, every=every)
    hits = _search_finer(turned, max(scales), hits, every=every)
    if not hits:
        hits = _sideways(photo, scales[1:], _SURE)
        if not hits and _hinted(photo, coarse[-1]):
            hits = _second_look(photo, _CNN_LEVELS[1], (0,))
        turns, turned, hits = _upright(photo, scales, hits, every=every)
    return [_face(turned, hit, turns) for hit in (hits if every else hits[:1])]


def _upright(
    photo: Pixels, scales: list[float], hits: list[_Hit], *, every: bool
) -> tuple[int, Pixels, list[_Hit]]:
    """Turn the photo as the hits say and search it anew, to get an upright one's crops."""
    if not (hits and hits[0].turns):
        return 0, photo, hits
    turned = _turn(photo, hits[0].turns)
    return hits[0].turns, turned, _search(turned, scales, [], every=every) or hits


def _side(photo: Pixels) -> float:
    return math.sqrt(photo.shape[0] * photo.shape[1])


def _turn(photo: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(photo, turns))


def _scales(photo: Pixels) -> list[float]:
    """The scale of each level. Only the first may enlarge the photo."""
    first, *others = (level / _side(photo) for level in _LEVELS)
    return [first, *sorted({1.0 if scale > 0.75 else scale for scale in others if first < 1})]


def _search(photo: Pixels, scales: list[float], hits: list[_Hit], *, every: bool) -> list[_Hit]:
    """Weak hits wait for the last level, which often settles them without the CNN."""
    weak: list[_Hit] = []
    for scale in scales:
        if not hits or (every and _room_beside(photo, hits[0]) * scale >= _NARROWEST):
            found = _besides(hits, _hog(resize(photo, scale), scale))
            hits = hits + [hit for hit in found if hit.confidence >= _SURE]
            weak += [hit for hit in found if hit.confidence < _SURE]
    for hit in sorted(weak, key=lambda hit: -hit.width):
        if (every or not hits) and _besides(hits, [hit]) and _confirmed(photo, hit):
            hits = [*hits, hit]
    return hits


def _besides(known: list[_Hit], hits: list[_Hit]) -> list[_Hit]:
    """The hits that are not of a known face, the widest first."""
    new = (hit for hit in hits if not any(other.covers(hit) for other in known))
    return sorted(new, key=lambda hit: -hit.width)


def _room_beside(photo: Pixels, hit: _Hit) -> float:
    """The widest strip between a head and an edge. An avatar has none for a second face."""
    left, top, right, bottom = hit.box - (0, _FOREHEAD * hit.width, 0, 0)
    return float(max(left, top, photo.shape[1] - right, photo.shape[0] - bottom))


def _search_finer(photo: Pixels, scale: float, hits: list[_Hit], *, every: bool) -> list[_Hit]:
    """Go on to full size, then to double, unless the photo is plainly of one person."""
    side = _side(photo)
    while every or not hits:
        finer = min(1.0 if scale < 1 else 2.0, _FINEST_LEVEL / side)
        smallest = min((hit.width for hit in hits), default=0.0)
        alone = len(hits) == 1 and (smallest * scale > _SMALL or smallest > side / 4)
        if finer <= scale or alone or (finer > 1 and smallest > _SMALL):
            break
        scale = finer
        hits = _search(photo, [scale], hits, every=every)
    return hits


def _sideways(photo: Pixels, scales: list[float], needed: float) -> list[_Hit]:
    """The faces of whichever turn has the surest one, if that is as sure as needed."""
    for scale in scales:
        small = resize(photo, scale)
        hits = [
            replace(hit, turns=turns)
            for turns in (1, 2, 3)
            for hit in _hog(_turn(small, turns), scale)
            if hit.confidence >= _SURE
        ]
        if any(hit.confidence >= needed for hit in hits):
            return _best_turn(hits)
    return []


def _second_look(photo: Pixels, level: int, turns: tuple[int, ...] = (0, 1, 2, 3)) -> list[_Hit]:
    """dlib's CNN, which finds turned, shaded and tightly cropped faces, but costs more."""
    if min(photo.shape[:2]) < max(_side(photo) / 3, MIN_FACE / 2):
        return []  # a strip or an icon, too thin to hold a face at this level
    scale = level / (1 + 2 * _PADDING) / _side(photo)
    small = resize(photo, scale)
    pad = round(_PADDING * _side(small))
    padded = np.pad(small, ((pad, pad), (pad, pad), (0, 0)), mode="edge")
    hits: list[_Hit] = []
    for turn in turns:
        if turn and not (hits or _hinted(_turn(padded, turn), 1)):
            continue
        hits += [_Hit((h.box - pad) / scale, h.confidence, turn) for h in _cnn(_turn(padded, turn))]
        if any(hit.confidence >= _CERTAIN for hit in hits):
            break
    return _best_turn(hits) if hits else []


def _hinted(photo: Pixels, scale: float) -> bool:
    return bool(_hog(resize(photo, scale), scale, _HINT))


def _best_turn(hits: list[_Hit]) -> list[_Hit]:
    turns = max(hits, key=lambda hit: hit.confidence).turns
    return sorted((hit for hit in hits if hit.turns == turns), key=lambda hit: -hit.width)


def _confirmed(photo: Pixels, hit: _Hit) -> bool:
    left, top, right, bottom = (
        hit.box + hit.width * np.array([-0.2, -_FOREHEAD, 0.2, 0.1])
    ).astype(int)
    part = photo[max(0, top) : bottom, max(0, left) : right]
    found = _cnn(resize(part, 80 / hit.width))
    return any(face.confidence >= _CERTAIN for face in found)


def _face(turned: Pixels, hit: _Hit, turns: int) -> Face:
    """Place the landmarks at full size, then turn them back into the photo's own pixels."""
    shape = _landmark_model()(turned, dlib.rectangle(*(round(edge) for edge in hit.box)))
    points = np.array([*((p.x, p.y) for p in shape.parts()), hit.box[:2], hit.box[2:]], float)
    height, width = turned.shape[:2]
    for _ in range(turns):
        points = np.column_stack([height - 1 - points[:, 1], points[:, 0]])
        height, width = width, height
    low = np.clip(points[5:].min(axis=0), 0, (width - 1, height - 1)).astype(int)
    high = np.clip(points[5:].max(axis=0) + 1, low + 1, (width, height)).astype(int)
    box = (int(low[0]), int(low[1]), int(high[0]), int(high[1]))
    return Face(box, tuple((x, y) for x, y in points[:5].tolist()))


def _corners(box: dlib.rectangle) -> Points:
    return np.array([box.left(), box.top(), box.right(), box.bottom()], float)


def _hog(small: Pixels, scale: float, floor: float = 0.0) -> list[_Hit]:
    with _hog_detector() as detector:
        boxes, confidences, _ = detector.run(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), 0, floor)
    return [_Hit(_corners(box) / scale, c) for box, c in zip(boxes, confidences, strict=True)]


def _cnn(small: Pixels) -> list[_Hit]:
    with _cnn_lock:  # so that it is built once
        detector = _cnn_model()
    return [_Hit(box, confidence) for box, confidence in detector(small)]


@contextmanager
def _hog_detector() -> Iterator[dlib.fhog_object_detector]:
    """A detector for this thread alone: one that two threads share crashes."""
    try:
        detector = _idle_detectors.pop()
    except IndexError:
        detector = _load_hog()
    yield detector
    _idle_detectors.append(detector)


def _load_hog() -> dlib.fhog_object_detector:
    """dlib takes 0.2 s to unpack its built-in detector, and 1 ms to read it from a file."""
    path = cache_folder() / f"hog-{dlib.__version__}.svm"
    try:
        return dlib.fhog_object_detector(str(path))
    except RuntimeError:
        detector = dlib.get_frontal_face_detector()
        with suppress(OSError, RuntimeError), replacing(path) as scratch:
            detector.save(str(scratch))
        return detector


@cache
def _landmark_model() -> dlib.shape_predictor:
    return dlib.shape_predictor(_model_file("shape_predictor_5_face_landmarks.dat"))


@cache
def _cnn_model() -> CnnDetector:
    return CnnDetector(Path(_model_file("mmod_human_face_detector.dat")))


def _model_file(name: str) -> str:
    """The package is only located, since importing it fails on current setuptools."""
    spec = importlib.util.find_spec("face_recognition_models")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'face_recognition_models'")
    return str(Path(spec.origin).parent / "models" / name)
