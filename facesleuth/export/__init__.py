"""A Keras model as ONNX, SavedModel or LiteRT. Each export is run and compared with Keras."""

from enum import StrEnum


class Format(StrEnum):
    ONNX = "onnx"
    SAVED_MODEL = "saved-model"
    LITERT = "litert"
