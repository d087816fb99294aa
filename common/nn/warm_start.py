"""First weights for a short run: the early layers, trained on small patches of the faces.

Nearly all of a face's variance is in its coarse shading. Random filters respond to little
else, so a network spends thousands of steps at chance, and then learns its photos by
heart. Patches are too many to learn by heart, and a step on them costs a seventh as much.
"""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

from common.nn.device import Device
from common.nn.layers import LOGITS
from common.nn.muon import Muon
from common.nn.patch_model import PatchModel
from common.nn.pipeline import Inputs, in_batches
from common.nn.predictor import Predictor
from common.nn.trainer import Trainer
from common.progress import say
from common.recipe import Augmentation, Recipe, Schedule

_RATE = 2e-3
_FACES, _WINDOWS_PER_FACE = 256, 64  # from which the first layer's input is whitened
_FLOOR = (1 / 255) ** 2  # variance below about one grey level is not amplified


def warm_start(
    model: keras.Model, recipe: Recipe, training: Inputs, seed: int, device: Device
) -> None:
    """Set the first weights of a model that ends at its logit, if the recipe asks for that."""
    if (start := recipe.warm_start) is None:
        return
    random = np.random.default_rng(seed)
    small = PatchModel(model, start.layer, start.patch)
    _pass_features_on(model, random)
    patches = replace(training, patch=start.patch)
    whitener = _whiten_first_layer(small.model, patches, random)
    short = replace(
        recipe,
        epochs=start.passes * recipe.epochs,
        learning_rate=_RATE,
        schedule=Schedule.COSINE,
        augmentation=Augmentation.FLIP,
    )
    trainer = Trainer(small.model, short, patches, seed, device, partial(Muon, whitener=whitener))
    for number in range(1, short.epochs + 1):
        loss, accuracy = trainer.run_epoch(number, "Warm start, pass")
        if number % start.passes == 0:
            say(f"Warm start, pass {number}: loss {loss:.3f}, accuracy {accuracy:.3f} on patches")
    predictor = Predictor(small.model, device.policy, gpu=device.is_gpu)
    predictor.adopt(trainer.weights, patches)
    small.hand_back(predictor.weights)


def _pass_features_on(model: keras.Model, random: np.random.Generator) -> None:
    """Start the later layers so that they neither fade nor scramble the early ones' output."""
    branches = _residual_branches(model)
    for layer in model.layers:
        if isinstance(layer, layers.Conv2D):
            draw = keras.initializers.HeNormal(int(random.integers(2**31)))
            layer.kernel.assign(draw(layer.kernel.shape))
        elif isinstance(layer, layers.BatchNormalization) and id(layer.output) in branches:
            layer.gamma.assign(np.zeros(layer.gamma.shape))
    logits = model.get_layer(LOGITS).kernel
    logits.assign(np.zeros(logits.shape))


def _residual_branches(model: keras.Model) -> set[int]:
    """The identity of each sum's deeper input. The other is its shortcut."""
    depths: dict[int, int] = defaultdict(int)
    for layer in model.layers:
        if not isinstance(layer, keras.Model):
            inputs = keras.tree.flatten(layer.input)
            depths[id(layer.output)] = 1 + max((depths[id(x)] for x in inputs), default=0)
    sums = (layer for layer in model.layers if isinstance(layer, layers.Add))
    return {max(map(id, layer.input), key=depths.__getitem__) for layer in sums}


def _whiten_first_layer(
    model: keras.Model, training: Inputs, random: np.random.Generator
) -> NDArray[Any]:
    """Draw filters that respond to all frequencies alike; return the matrix that whitens."""
    first = next(layer for layer in model.layers if isinstance(layer, layers.Conv2D))
    taps, to_first = first.kernel.shape[0], keras.Model(model.input, first.input)
    windows = []
    order = np.resize(random.permutation(len(training)), _FACES)
    for batch, _ in training.batches(in_batches(order, 32)):
        faces = to_first(keras.ops.cast(batch, "float32")).numpy()
        for top, left in random.integers(faces.shape[1] - taps, size=(_WINDOWS_PER_FACE, 2)):
            windows.append(faces[:, top : top + taps, left : left + taps].copy())
    rows = np.concatenate(windows).reshape(-1, taps * taps * 3).astype(float)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    whitener = axes / np.sqrt(variances + _FLOOR)
    filters = whitener @ random.normal(size=(len(axes), first.filters))
    filters /= (rows @ filters).std(axis=0) + 1e-3
    first.kernel.assign(filters.reshape(first.kernel.shape))
    return np.asarray(whitener)
