"""First weights that let a plain network see fine detail from its first step.

Nearly all of a face's variance is in its coarse shading, and random filters respond to
little else, so TFID spends thousands of steps at chance. Filters drawn in the whitened
space of the training patches respond to every frequency. Only the starting point changes.
"""

import keras
import numpy as np

from common.nn.layers import LOGITS
from common.nn.pipeline import Inputs, in_batches

_FACES, _PATCHES_PER_FACE = 256, 64
_FLOOR = (4 / 255) ** 2  # variance below about four grey levels is not amplified


def whiten_start(model: keras.Model, training: Inputs, seed: int) -> None:
    """Redraw the first convolution as whitened filters, and the others by He's rule.

    The last layer starts at zero, so that the first steps are not spent on undoing it.
    """
    random = np.random.default_rng(seed)
    logits = model.get_layer(LOGITS).kernel
    logits.assign(np.zeros(logits.shape))
    first, *others = (layer for layer in model.layers if isinstance(layer, keras.layers.Conv2D))
    for layer in others:
        layer.kernel.assign(
            keras.initializers.HeNormal(int(random.integers(2**31)))(layer.kernel.shape)
        )

    taps = first.kernel.shape[0]
    to_first = keras.Model(model.input, first.input)
    patches = []
    for batch, _ in training.batches(in_batches(random.permutation(len(training))[:_FACES], 32)):
        faces = to_first(keras.ops.cast(batch, "float32")).numpy()
        for top, left in random.integers(faces.shape[1] - taps, size=(_PATCHES_PER_FACE, 2)):
            patches.append(
                faces[:, top : top + taps, left : left + taps].reshape(len(faces), -1).copy()
            )
    rows = np.concatenate(patches)
    variances, axes = np.linalg.eigh(np.cov(rows, rowvar=False))
    filters = axes / np.sqrt(variances + _FLOOR) @ random.normal(size=(len(axes), first.filters))
    filters /= (rows @ filters).std(axis=0) + 1e-3
    first.kernel.assign(filters.reshape(first.kernel.shape))
    if first.use_bias:
        first.bias.assign(-rows.mean(axis=0) @ filters)
