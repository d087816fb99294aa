"""The contract that every recipe's model keeps. A new recipe joins by being registered."""

import json

import keras
import numpy as np
import pytest

from common.errors import InputError
from common.nn.layers import FEATURES, fake_logit
from common.recipe import Profile
from facesleuth.recipes import all_recipes, recipe_named

ONE_OF_EACH = {recipe.builder: recipe for recipe in reversed(all_recipes(Profile.CPU).values())}


@pytest.mark.parametrize("recipe", ONE_OF_EACH.values(), ids=ONE_OF_EACH)
def test_a_model_saves_as_stock_float32_keras_and_ends_in_p_fake(recipe, tmp_path):
    pretrained = recipe.builder.startswith("tfid.baselines") or recipe.name == "compact"
    offline = recipe.with_arguments(weights=None) if pretrained else recipe
    offline.build().save(tmp_path / "model.keras")
    model = keras.saving.load_model(tmp_path / "model.keras", safe_mode=True)
    assert all(type(op).__module__.startswith("keras.") for op in model.operations)
    assert {weight.dtype for weight in model.weights} == {"float32"}
    assert len(model.get_layer(FEATURES).output.shape) == 2
    photo = np.random.default_rng(0).uniform(0, 255, (1, recipe.crop.size, recipe.crop.size, 3))
    output, score = keras.Model(model.input, [model.outputs[0], fake_logit(model)])(photo)
    assert float(output[0, -1]) == pytest.approx(float(keras.ops.sigmoid(score)[0, 0]), abs=1e-5)


@pytest.mark.parametrize("profile", Profile)
def test_the_documented_names_exist_and_are_plain_data(profile):
    for name in ("tfid", "tfid-cw", "tfid-sa", "tfid-xgb", "xception-hsc"):
        assert json.loads(json.dumps(recipe_named(name, profile).as_json()))["name"] == name


def test_an_option_of_another_model_is_refused():
    with pytest.raises(InputError, match="tfid has no option 'se'"):
        recipe_named("tfid").with_arguments(se="exit").build()
