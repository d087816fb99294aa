"""A recipe: everything that decides a training run, but for the data and the seed."""

import inspect
import pkgutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from common.errors import InputError
from common.faces import Crop

if TYPE_CHECKING:
    import keras


class Profile(StrEnum):
    PAPER = "paper"  # the papers' sizes and epochs
    CPU = "cpu"  # cut down


class Augmentation(StrEnum):
    NONE = "none"
    FLIP = "flip"
    PATCH = "patch"  # a flipped square of half the side, for a network that takes any size
    SEVEN = "seven"  # section 4.4 of the TFID paper

    def patch(self, side: int) -> int | None:
        """The side of what trains, if that is not the whole crop."""
        return side // 2 if self is Augmentation.PATCH else None


class Imbalance(StrEnum):
    NONE = "none"
    CLASS_WEIGHTS = "cw"
    BALANCED_BATCHES = "sa"
    XGBOOST = "xgb"


class Schedule(StrEnum):
    CONSTANT = "constant"
    COSINE = "cosine"  # a warm-up, then a decay to zero: for short runs


@dataclass(frozen=True)
class WarmStart:
    """Attributes:
    layer: The last of the early layers.
    patch: The side of a patch, in pixels of the crop.
    passes: How often each face gives a patch, for each epoch of the recipe.
    """

    layer: str
    patch: int
    passes: int


@dataclass(frozen=True)
class Recipe:
    """An ablation is ``dataclasses.replace(recipe, ...)``.

    Attributes:
        builder: The function that makes the model, as ``module:name``.
        arguments: Its keyword arguments.
        learning_rate: Adam's, at its highest.
        frozen: Train only the head, on the backbone's cached output.
        warm_start: Train the early layers on patches first.
        miss_cost: What a missed fake costs, counted in false alarms. It sets the threshold.
        false_alarms: Sets the threshold instead: the share to flag of each real source.
        lesson: A ``common.nn.pipeline.Lesson`` that makes its own examples, as ``module:name``.
        init: A trained model's file to go on from, in place of a new model.
    """

    name: str
    builder: str
    crop: Crop
    epochs: int
    arguments: Mapping[str, Any] = field(default_factory=dict)
    augmentation: Augmentation = Augmentation.NONE
    imbalance: Imbalance = Imbalance.NONE
    learning_rate: float = 1e-3
    schedule: Schedule = Schedule.CONSTANT
    batch_size: int = 32
    frozen: bool = False
    warm_start: WarmStart | None = None
    miss_cost: float = 1.0
    false_alarms: float | None = None
    lesson: str | None = None
    init: str | None = None

    def __post_init__(self) -> None:
        for name in ("epochs", "learning_rate", "batch_size", "miss_cost"):
            if not 0 < getattr(self, name) < float("inf"):
                raise InputError(f"Expected {name} to be above zero; got {getattr(self, name)}.")
        if self.frozen and self.augmentation is not Augmentation.NONE:
            raise InputError("A frozen backbone's output is cached, so it cannot be augmented.")

    @property
    def network(self) -> str:
        """The builder's own name, such as TFID."""
        return self.builder.partition(":")[2]

    def build(self) -> "keras.Model":
        if self.init:
            from common.nn.loading import load_model

            return load_model(Path(self.init))
        builder = pkgutil.resolve_name(self.builder)
        known = inspect.signature(builder).parameters
        for name in self.arguments.keys() - known:
            raise InputError(f"{self.name} has no option '{name}'. It takes: {', '.join(known)}.")
        return builder(**self.arguments)

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "crop": str(self.crop)}

    def without_folders(self) -> "Recipe":
        """For a card. A model gets passed on, and should not name its maker's folders."""
        weights = self.arguments.get("weights")
        named = self.with_arguments(weights=Path(weights).name) if weights else self
        return replace(named, init=self.init and Path(self.init).name)

    def with_arguments(self, **arguments: Any) -> "Recipe":
        return replace(self, arguments={**self.arguments, **arguments})

    def against_imbalance(self, method: Imbalance) -> "Recipe":
        """The variant that the TFID paper would name with -CW, -SA or -XGB."""
        variant = replace(self, name=f"{self.name}-{method}", imbalance=method)
        if method is Imbalance.BALANCED_BATCHES:
            return replace(variant, augmentation=Augmentation.SEVEN)
        return variant
