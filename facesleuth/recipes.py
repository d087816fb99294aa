"""Every recipe, by name."""

import tfid.recipes
import xception_hsc.recipes
from common.errors import InputError
from common.faces import Crop
from common.recipe import Profile, Recipe
from facesleuth.compact import recipes as compact


def all_recipes(profile: Profile) -> dict[str, Recipe]:
    families = (tfid.recipes, xception_hsc.recipes, compact)
    return {recipe.name: recipe for family in families for recipe in family.recipes(profile)}


def recipe_named(name: str, profile: Profile = Profile.CPU) -> Recipe:
    recipes = all_recipes(profile)
    if name.lower() not in recipes:
        raise InputError(f"No recipe is named '{name}'. Choose from: {', '.join(recipes)}.")
    return recipes[name.lower()]


def default_profile() -> Profile:
    from common.nn.device import find_device

    return Profile.PAPER if find_device().is_gpu else Profile.CPU


def crop_named(text: str) -> Crop:
    """The crop of a recipe, that of the recipes of one size, or one written in full.

    >>> [str(crop_named(text)) for text in ("tfid", "128", "96+0.25")]
    ['256+0.15', '128+0', '96+0.25']
    """
    for recipe in all_recipes(Profile.PAPER).values():
        if text.lower() in (recipe.name, str(recipe.crop.size)):
            return recipe.crop
    if "+" not in text:
        raise InputError(
            f"Expected a crop such as tfid, xception-hsc or 256+0.15 (size+margin); got '{text}'."
        )
    return Crop.parse(text)
