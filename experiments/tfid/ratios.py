"""The runs of section 4.4: the same few fakes, among ever more real faces."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from common.recipe import Augmentation, Imbalance, Profile, Recipe
from common.records import Label
from common.splits import Splits, flat, group, hold_out
from experiments.photos import Part, Photos
from experiments.study import OURS, Job, Study

RATIOS = (1, 5, 10, 25, 50, 100)  # real faces to a fake
MOST_FAKES = 2000
NETWORKS = ("TFID", "SE-ResNet-50")
METHODS = {
    "": Imbalance.NONE,
    "-CW": Imbalance.CLASS_WEIGHTS,
    "-SA": Imbalance.BALANCED_BATCHES,
    "-XGB": Imbalance.XGBOOST,
}


@dataclass(frozen=True)
class Pool:
    """Attributes:
    shares: A fifth of the training faces is set apart, for networks that all runs start from.
    """

    photos: Photos
    shares: bool

    @cached_property
    def shared(self) -> Part:
        return Part(self.photos, "shared", self.photos.whole.size / 5, lambda: self._sides[0])

    @cached_property
    def parts(self) -> dict[int, Part]:
        """For each ratio that the photos can supply."""
        reals = sum(record.label is Label.REAL for record in self.photos.records)
        ratios = [ratio for ratio in RATIOS if ratio == 1 or reals >= 4 * ratio]
        fakes = min(MOST_FAKES, reals * (0.56 if self.shares else 0.7) / ratios[-1])
        return {
            r: Part(self.photos, f"1/{r}", fakes * (1 + r), partial(self._cut, r, ratios[-1]))
            for r in ratios
        }

    @cached_property
    def _sides(self) -> tuple[Splits, Splits]:
        """The shared networks' splits and the runs' own, which have only test faces in common."""
        whole = self.photos.whole.splits
        if not self.shares:
            return whole, whole
        (train, shared_train), (shared_val, val) = (
            map(flat, hold_out(group(side))) for side in (whole.train, whole.val)
        )
        return Splits(shared_train, shared_val, whole.test), Splits(train, val, whole.test)

    def _cut(self, ratio: int, rarest: int) -> Splits:
        own = self._sides[1]
        reals, fakes = ([s for s in own.train if s.record.label is label] for label in Label)
        count = max(1, min(MOST_FAKES, len(fakes), len(reals) // rarest))
        return replace(own, train=[*reals[: count * ratio], *fakes[:count]])


@cache
def _pool(photos: Photos, shares: bool) -> Pool:
    return Pool(photos, shares)


def pool_of(study: Study) -> Pool:
    return _pool(study.imbalanced, study.profile is Profile.CPU or study.imbalanced.is_sample)


def starts(study: Study) -> dict[str, Job]:
    """The shared networks, if the profile has them. SE-ResNet-50 trains whole, as for -SA."""
    if not (pool := pool_of(study)).shares:
        return {}
    whole = study.recipe("se-resnet-50-sa", pool.photos)
    whole = replace(
        whole, name="se-resnet-50", imbalance=Imbalance.NONE, augmentation=Augmentation.FLIP
    )
    return study.compared(NETWORKS, pool.shared) | {"SE-ResNet-50": Job(whole, pool.shared)}


def jobs(study: Study) -> dict[str, dict[int, Job]]:
    """Each model at each ratio."""
    pool, shared, models = pool_of(study), starts(study), {}
    for title, job in study.compared(NETWORKS, pool.photos.whole).items():
        start = shared.get(title)
        base = _going_on(start.recipe, study) if start else job.recipe
        for suffix, method in METHODS.items() if title != OURS else [("", Imbalance.NONE)]:
            recipe = base.against_imbalance(method) if suffix else base
            models[title + suffix] = {r: Job(recipe, p, start) for r, p in pool.parts.items()}
    return models


def _going_on(recipe: Recipe, study: Study) -> Recipe:
    return replace(recipe, epochs=1 if study.quick else 2, learning_rate=1e-4, warm_start=None)
