"""dlib's CNN face detector (King, 2015), run by ONNX Runtime on dlib's own weights.

dlib's wheels have no BLAS and hold the GIL, so there one look stalls every thread for up to a
second. Only the layout of the pyramid differs, which can move a box by a cell.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from common.faces import Points
from common.files import cache_folder, write_atomically
from common.images import Pixels
from common.onnx_session import open_session

Floats = NDArray[np.float32]

_SMALLEST = 40  # px; no narrower picture holds a face that the network sees

_VERSION = 1  # of the cached graph: raise it with any change to that
# Each convolution's filters, side and stride.
_LAYERS = ((16, 5, 2), (32, 5, 2), (32, 5, 2), (45, 5, 1), (45, 5, 1), (45, 5, 1), (1, 9, 1))
_STRIDE, _FIRST_CELL, _WINDOW = 8, 14, 80  # of the output's cells, in pixels
_MEAN = np.array([122.782, 117.001, 104.298], np.float32)
_GAP, _MARGIN = 10, 11  # between the sizes of a picture, and around them
_OVERLAP = 0.3383  # boxes that share more than this are of one face
# What precedes an array in dlib's file: version 2 and four dimensions, each after its byte count.
_ARRAY = re.compile(rb"\x01\x02(?:\x01(.)|\x02(..))\x01(.)\x01{4}", re.DOTALL)


class CnnDetector:
    """One may be shared by many threads."""

    def __init__(self, weights: Path) -> None:
        path = cache_folder() / f"{weights.stem}-{_VERSION}.onnx"  # which spares importing onnx
        if path.exists():
            graph = path.read_bytes()
        else:
            graph = _graph(_arrays(weights.read_bytes()))
            with suppress(OSError):
                write_atomically(path, graph)
        self._session = open_session(graph)

    def __call__(self, picture: Pixels) -> list[tuple[Points, float]]:
        """Each face's box and confidence, the surest first."""
        if min(picture.shape[:2]) < _SMALLEST:
            return []
        sheet, tops = _pyramid((picture - _MEAN) / 256)
        scores = self._session.run(None, {"x0": sheet.transpose(2, 0, 1)[None]})[0][0, 0]
        faces: list[tuple[Points, float]] = []
        for cell in sorted(np.argwhere(scores > 0), key=lambda cell: -scores[tuple(cell)]):
            row, column = cell * _STRIDE + _FIRST_CELL
            box = _box(row, column, tops)
            if all(_overlap(box, other) <= _OVERLAP for other, _ in faces):
                faces.append((box, float(scores[tuple(cell)])))
        return faces


def _arrays(file: bytes) -> Iterator[Floats]:
    for found in _ARRAY.finditer(file):
        count = int.from_bytes(found[1] or found[2], "little") * found[3][0]
        yield np.frombuffer(file, "<f4", count, found.end())


def _graph(stored: Iterator[Floats]) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    constants: dict[str, Floats] = {}
    nodes, inputs = [], 3
    for n, (filters, side, stride) in enumerate(_LAYERS):
        kernel, bias = np.split(next(stored), [-filters])
        constants |= {f"w{n}": kernel.reshape(filters, inputs, side, side), f"b{n}": bias}
        names, pads = [f"x{n}", f"w{n}", f"b{n}"], [side // 2 if stride == 1 else 0] * 4
        nodes.append(helper.make_node("Conv", names, [f"y{n}"], strides=[stride] * 2, pads=pads))
        if filters > 1:
            learnt, _, _, mean, variance = islice(stored, 5)
            values = (*np.split(learnt, 2), mean, variance)
            constants |= (norm := {f"norm{n}-{k}": value for k, value in enumerate(values)})
            nodes += [
                helper.make_node("BatchNormalization", [f"y{n}", *norm], [f"z{n}"], epsilon=1e-4),
                helper.make_node("Relu", [f"z{n}"], [f"x{n + 1}"]),
            ]
        inputs = filters
    first = helper.make_tensor_value_info("x0", TensorProto.FLOAT, (1, 3, None, None))
    last = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    weights = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "mmod", [first], [last], weights)
    opset = [helper.make_opsetid("", 17)]
    return bytes(helper.make_model_gen_version(graph, opset_imports=opset).SerializeToString())


def _pyramid(picture: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """The picture above ever smaller copies of it, and the row at which each starts."""
    sizes = [picture]
    while min(shape := np.array(sizes[-1].shape[1::-1]) * 5 // 6) >= _SMALLEST:
        across, down = (np.array(sizes[-1].shape[1::-1]) - 1) / (shape - 1)  # corner to corner
        stretch = np.array([[across, 0, 0], [0, down, 0]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        sizes.append(np.asarray(cv2.warpAffine(sizes[-1], stretch, shape.tolist(), flags=flags)))
    tops = np.cumsum([_MARGIN, *(len(size) + _GAP for size in sizes)])
    sheet = np.zeros((tops[-1] - _GAP + _MARGIN, picture.shape[1] + 2 * _MARGIN, 3), np.float32)
    for top, size in zip(tops, sizes, strict=False):
        sheet[top : top + len(size), _MARGIN : _MARGIN + size.shape[1]] = size
    return sheet, tops[:-1]


def _box(row: int, column: int, tops: NDArray[np.int64]) -> Points:
    """The window around a point of the pyramid, in the picture's own pixels."""
    level = int((tops[1:] - _GAP / 2 < row).sum())
    centre = np.array([column - _MARGIN, row - tops[level]])
    box = np.concatenate([centre - (_WINDOW - 1) / 2, centre + (_WINDOW - 1) / 2])
    for _ in range(level):
        box = box * 6 / 5 + 0.3
    return np.trunc(box + np.copysign(0.5, box))


def _overlap(first: Points, second: Points) -> float:
    """The shared area, as a part of the smallest box around both."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    return float((low[2:] - high[:2] + 1).clip(0).prod() / (high[2:] - low[:2] + 1).prod())
