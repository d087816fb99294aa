"""Our own detector: its model, its training examples, its forger and its weights."""

from pathlib import Path

BUNDLED = "bundled"  # stands for the files below, wherever a model is asked for
BUNDLED_KERAS = Path(__file__).parent / "weights" / "detector.keras"
BUNDLED_ONNX = BUNDLED_KERAS.with_suffix(".onnx")
