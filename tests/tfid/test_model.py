import numpy as np
import pytest
from keras import layers
from safetensors.numpy import save_file

from common.errors import InputError
from tfid import TFID
from tfid.baselines import VGG16, SEResNet50

TABLE_1 = [
    *((246, 246, 32), (123, 123, 32), (123, 123, 32)),
    *((117, 117, 64), (58, 58, 64), (58, 58, 64)),
    *((54, 54, 128), (27, 27, 128), (27, 27, 128)),
    *((25, 25, 256), (12, 12, 256), (12, 12, 256)),
    *((10, 10, 512), (5, 5, 512), (5, 5, 512)),
    *((3, 3, 1024), (3, 3, 1024), (3, 3, 1024), (9216,), (2,)),
]


def test_every_shape_of_table_1():
    model = TFID()
    assert [layer.output.shape[1:] for layer in model.layers[2:-1]] == TABLE_1
    assert [x.rate for x in model.layers if isinstance(x, layers.Dropout)] == [0.2] * 5 + [0.5]
    assert model.count_params() == TFID(channels="H,S,Cb").count_params() == 6_534_466


def test_se_resnet_50_has_the_published_size():
    imagenet_head, our_head = 2049 * 1000, 2049 * 2
    trainable = sum(np.prod(w.shape) for w in SEResNet50(weights=None).trainable_weights)
    assert trainable - our_head + imagenet_head == 28_088_024


def test_a_users_weights_are_read_in_torchs_layout(tmp_path):
    convolutions = [x for x in VGG16(weights=None).layers if isinstance(x, layers.Conv2D)]
    stored, random = {}, np.random.default_rng(0)
    for n, layer in zip(
        (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28), convolutions, strict=True
    ):
        stored[f"features.{n}.weight"] = random.random(layer.kernel.shape[::-1], np.float32)
        stored[f"features.{n}.bias"] = random.random(layer.filters, np.float32)
    save_file(stored, tmp_path / "vgg.safetensors")
    kernel = VGG16(weights=str(tmp_path / "vgg.safetensors")).get_layer("features-5").kernel
    assert kernel.numpy()[0, 2, 7, 100] == stored["features.5.weight"][100, 7, 0, 2]
    with pytest.raises(InputError, match="laid out like timm/resnet50"):
        SEResNet50(weights=str(tmp_path / "vgg.safetensors"))
