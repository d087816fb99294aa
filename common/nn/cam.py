"""Class activation maps: exact CAM and Grad-CAM, placed by receptive field."""

import keras
import numpy as np
import tensorflow as tf
from keras import KerasTensor, layers, ops

from common.errors import InputError
from common.heatmaps import Grid, Heatmap
from common.images import Pixels
from common.nn.layers import FEATURES, LOGITS, fake_logit

_GRAD_CAM_CELLS = 8  # the default layer is the last with at least this many cells a side


def has_exact_cam(model: keras.Model) -> bool:
    """Whether the logit is one dense layer on flattened or averaged feature maps."""
    features = next((layer for layer in model.layers if layer.name == FEATURES), None)
    return (
        isinstance(features, layers.Flatten | layers.GlobalAveragePooling2D)
        and model.get_layer(LOGITS).input is features.output
    )


def exact_cam(model: keras.Model) -> tuple[KerasTensor, Grid, float]:
    """Each cell's share of the logit, where the cells lie, and the bias that is left over."""
    if not has_exact_cam(model):
        raise InputError(f"{model.name} has no exact CAM, since its head is not one dense layer.")
    features = model.get_layer(FEATURES)
    kernel, bias = model.get_layer(LOGITS).get_weights()
    towards_fake = np.array([-1, 1], np.float32)[-len(bias) :]
    weights = kernel @ towards_fake
    _, rows, columns, channels = features.input.shape
    if isinstance(features, layers.Flatten):
        weights = weights.reshape(rows, columns, channels)
    else:
        weights = weights / np.float32(rows * columns)
    shares = ops.sum(features.input * weights, axis=-1)
    return shares, grid_of(model, features.input), float(bias @ towards_fake)


def grad_cam(model: keras.Model, face: Pixels, layer: str | None = None) -> Heatmap:
    """Feature maps weighted by the mean gradient of the logit (Selvaraju et al., 2017)."""
    choices = {
        each.name: each.output
        for each in model.layers
        if len(each.output.shape) == 4 and each.output.shape[3] > 3 and each.output.shape[1] > 1
    }
    if layer is None:
        fine = [name for name, maps in choices.items() if maps.shape[1] >= _GRAD_CAM_CELLS]
        layer = fine[-1]
    if layer not in choices:
        raise InputError(f"No feature maps are named '{layer}'. Choose from: {', '.join(choices)}.")
    probe = keras.Model(model.input, [choices[layer], fake_logit(model)])
    photo = tf.constant(face[None], tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(photo)
        maps, score = probe(photo, training=False)
    gradient = tape.gradient(score, maps)
    if gradient is None:
        raise InputError(
            f"{model.name} has no gradient, as trees have none. Use --method occlusion."
        )
    values = maps[0].numpy() @ gradient[0].numpy().mean(axis=(0, 1))
    return Heatmap(np.maximum(values, 0), grid_of(model, choices[layer]))


def grid_of(model: keras.Model, maps: KerasTensor) -> Grid:
    """Where a tensor's cells are centred in the crop, by following its main path back."""
    producers = {id(op.output): op for op in model.operations if isinstance(op.output, KerasTensor)}
    first, step = 0.0, 1
    while maps is not model.input and maps.shape[1] != model.input.shape[1]:
        op = producers[id(maps)]
        source = keras.tree.flatten(op.input)[0]
        if isinstance(op, layers.ZeroPadding2D):
            first -= op.padding[0][0]
        elif window := getattr(op, "kernel_size", None) or getattr(op, "pool_size", None):
            stride = op.strides[0]
            overhang = max(0, (maps.shape[1] - 1) * stride + window[0] - source.shape[1])
            first = first * stride + (window[0] - 1) / 2 - overhang // 2
            step *= stride
        maps = source
    return Grid(first, step)
