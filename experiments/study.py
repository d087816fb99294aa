"""What all experiments share: their data, their profile and their folder of runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from common.recipe import Imbalance, Profile, Recipe
from common.runs import Run, run_key
from experiments.outcome import Outcome
from experiments.photos import Part, Photos, cut_crops
from experiments.schedules import shortened
from facesleuth.recipes import recipe_named

OURS = "Compact (ours)"
_PRETRAINED = ("vgg16", "se-resnet-50", "compact")


@dataclass(frozen=True)
class Job:
    """One run for each of a study's seeds.

    Attributes:
        start: The job whose model this one goes on from.
    """

    recipe: Recipe
    part: Part
    start: "Job | None" = None

    @property
    def without_trees(self) -> "Job | None":
        """If this job adds XGBoost, the job that trains its network."""
        if self.recipe.imbalance is not Imbalance.XGBOOST:
            return None
        name = self.recipe.name.removesuffix(f"-{Imbalance.XGBOOST}")
        return replace(self, recipe=replace(self.recipe, name=name, imbalance=Imbalance.NONE))


@dataclass(frozen=True)
class Study:
    """Attributes:
    generated, tampered, imbalanced: In place of the papers' GAN sets, MANFA, and all of MANFA.
    generators: More generated faces, which only test.
    ours: Add the compact recipe as a last row.
    quick: Cut the cpu profile's schedules short.
    """

    generated: Photos
    tampered: Photos
    imbalanced: Photos
    generators: Sequence[Photos]
    profile: Profile
    runs: Path
    seeds: int = 1
    ours: bool = True
    quick: bool = False

    def recipe(self, name: str, photos: Photos) -> Recipe:
        recipe = recipe_named(name, Profile.CPU if photos.is_sample else self.profile)
        recipe = replace(recipe, false_alarms=None)  # every row's threshold is set alike
        if photos.is_sample:
            recipe = replace(recipe, epochs=2, batch_size=8)
            return recipe.with_arguments(weights=None) if name.startswith(_PRETRAINED) else recipe
        return recipe

    def job(self, name: str, part: Part) -> Job:
        recipe = self.recipe(name, part.photos)
        return Job(shortened(recipe) if self.quick and not part.photos.is_sample else recipe, part)

    def compared(self, titles: Iterable[str], part: Part) -> dict[str, Job]:
        """A job for each title, which names a recipe, and ours last."""
        names = {title: title.lower() for title in titles} | (
            {OURS: "compact"} if self.ours else {}
        )
        return {title: self.job(name, part) for title, name in names.items()}

    def locate(self, job: Job, seed: int) -> tuple[Recipe, Run]:
        """A job's whole recipe, and where its run is or will be."""
        recipe = job.recipe
        if job.start:
            recipe = replace(recipe, init=str(self.locate(job.start, seed)[1].model_path))
        return recipe, Run(self.runs / f"{recipe.name}-{run_key(recipe, job.part.splits, seed)}")

    def run(self, job: Job, seed: int = 0) -> Run:
        """Train it, unless an earlier table has."""
        recipe, run = self.locate(job, seed)
        if run.finished:
            return run
        if job.start:
            self.run(job.start, seed)
        plain = self.run(job.without_trees, seed) if job.without_trees else None
        splits, photos = job.part.splits, job.part.photos
        cut_crops([*splits.train, *splits.val, *splits.test], recipe.crop)

        import keras

        from common.nn.training import train

        keras.utils.clear_session()
        return train(
            recipe, splits, seed, run.folder, data=photos.name, terms=photos.terms, plain=plain
        )

    def outcome(self, job: Job) -> Outcome:
        return Outcome.of([self.run(job, seed) for seed in range(self.seeds)])

    def caption(self, photos: Photos) -> str:
        seeds = "one seed" if self.seeds == 1 else f"the mean of {self.seeds} seeds"
        profile = Profile.CPU if photos.is_sample else self.profile
        quick = " with quick schedules" if self.quick else ""
        return f"Data: {photos}. Profile: {profile}{quick}, {seeds}."
