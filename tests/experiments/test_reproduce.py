"""Every experiment runs whole, on the sample, with one tiny network in place of each real one."""

import csv
import inspect
import pkgutil
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import accuracy_score, roc_auc_score

from common.errors import InputError
from common.face_cache import prepare, read_crop
from common.recipe import Imbalance, Profile
from common.records import Label, Record
from experiments import reproduce
from experiments.alike import photographed
from experiments.choice import choose
from experiments.hsc import ablations, generators, search
from experiments.photos import Photos
from experiments.plan import distinct
from experiments.sample import generated, scene, write_sample
from experiments.study import Job, Study
from experiments.tfid import figure8, folds, ratios
from facesleuth.recipes import recipe_named
from tests.tiny import RECIPE
from xception_hsc.recipes import CROP

ONLY_PLOTS = {"figure6-hsc", "figure7-hsc", "figure8-hsc", "figure9-hsc"}
ONLY_PLOTS |= {"figure7-tfid", "figure8-tfid"}


class TinyStudy(Study):
    """VGG16 alone learns at another rate, so that its row can be told from the others."""

    def locate(self, job, seed):
        trees = job.recipe.imbalance is Imbalance.XGBOOST
        tiny = replace(RECIPE, epochs=1, imbalance=Imbalance.XGBOOST if trees else Imbalance.NONE)
        tiny = replace(tiny, learning_rate=1e-6) if job.recipe.name == "vgg16" else tiny
        return super().locate(replace(job, recipe=tiny), seed)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    other = runs / "other"
    other.mkdir()
    for seed in range(500, 506):
        Image.fromarray(generated(seed)).resize((512, 512)).save(other / f"{seed}.png")
    return TinyStudy(*choose(None, None, None, None, [other], runs), Profile.CPU, runs)


def read(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("name", reproduce.EXPERIMENTS)
def test_an_experiment_publishes_and_says_that_a_sample_is_no_result(name, study, tmp_path):
    reproduce.publish(study, {name: reproduce.EXPERIMENTS[name]}, tmp_path)
    paper, number = name.split("-")
    stem = tmp_path / "sample" / f"{number}-{paper}"
    if stem.name not in ONLY_PLOTS:
        assert all("no result" in stem.with_suffix(s).read_text() for s in (".md", ".csv", ".tex"))
    if number.startswith("figure"):
        assert stem.with_suffix(".png").stat().st_size > 10_000
        assert stem.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_tables_come_from_the_runs_predictions(study, tmp_path):
    reproduce.publish(study, reproduce.TABLE4, tmp_path)
    areas = [roc_auc_score(*study.run(job).predictions()) for job in folds.jobs(study)["VGG16"]]
    rows = read(tmp_path / "sample/table4-tfid.csv")
    assert rows[2]["AUC"].startswith(f"{np.mean(areas):.2f} ±")
    assert rows[2]["AUC"] != rows[0]["AUC"]
    assert rows[3]["AUC"] == "0.83 ± 0.04"
    run = study.run(study.job("xception-hsc", study.generated.whole))
    labels, scores = run.predictions()
    row = read(tmp_path / "sample/table4-hsc.csv")[0]
    right = accuracy_score(labels, scores > run.summary["threshold"])
    assert row["Accuracy"].startswith(f"{right:.1%} (")
    assert row["Paper"] == "99.10%"


def test_another_generator_is_saved_as_the_real_photos_were(study):
    fakes, _ = generators.unseen_fakes(study, study.generators[0])
    real, fake = (Image.open(s.record.path) for s in (study.generated.faces[0], fakes[0]))
    assert len(fakes) == 6
    assert (fake.size, fake.quantization, fake.layer) == (real.size, real.quantization, real.layer)


def test_a_drawn_face_keeps_its_place_and_takes_a_real_photos_compression(tmp_path):
    Image.fromarray(scene(0)).save(tmp_path / "fine.png")
    Image.fromarray(scene(0)).save(tmp_path / "coarse.jpg", quality=15)
    records = [Record(str(tmp_path / name), Label.REAL) for name in ("fine.png", "coarse.jpg")]
    fine, coarse = prepare(records, [CROP]).faces
    drawn = read_crop(fine, CROP)
    losses = [abs(photographed(drawn, CROP, real) - drawn.astype(int)) for real in (fine, coarse)]
    assert losses[0].mean() < 1.5
    assert losses[1].mean() > 4


def test_fakes_that_trained_are_no_other_generator(study):
    fakes, _ = generators.unseen_fakes(study, Photos(study.generated.folder / "fake"))
    assert len(fakes) == sum(sample.record.label for sample in study.generated.whole.splits.test)


def test_generators_of_one_name_keep_a_column_each(study, tmp_path):
    twins = [Photos(shutil.copytree(study.runs / "other", tmp_path / n / "fake")) for n in "ab"]
    assert len(generators.tests(replace(study, generators=twins))[0]) == 2 * 4


def test_classes_in_different_formats_are_saved_alike(tmp_path):
    for path in (write_sample(tmp_path / "set", 12) / "fake").iterdir():
        Image.open(path).resize((400, 400)).save(path, quality=60)
    assert "apart by size" in str(Photos(tmp_path / "set"))
    photos = Photos(tmp_path / "set", scratch=tmp_path / "copies")
    saved = [Image.open(sample.record.path) for sample in photos.faces]
    assert len(saved) == 24
    assert len({(image.size, str(image.quantization)) for image in saved}) == 1
    assert "saved again" in str(photos)


def test_a_test_split_of_one_class_is_refused_before_training(fresh, tmp_path):
    for folder in ("train/real", "train/fake", "test/real"):
        fresh(folder, 3)
    with pytest.raises(InputError, match=r"test split of .* no usable fake"):
        _ = Photos(tmp_path).whole.splits


def test_trees_go_on_the_plain_runs_own_network(study):
    jobs = [study.job(name, study.generated.whole) for name in ("tfid", "tfid-xgb")]
    plain, boosted = map(study.run, jobs)
    assert jobs[1].without_trees == jobs[0]
    assert boosted.history() == plain.history()  # down to the seconds that each epoch took
    assert not np.allclose(boosted.predictions()[1], plain.predictions()[1])


def test_a_dcgan_goes_on_from_its_state(study, tmp_path):
    from experiments.hsc.dcgan import generate
    from experiments.photos import cut_crops

    cut_crops(reals := study.generated.faces[:8], CROP)
    first = generate(reals, 1, 2, tmp_path / "state.npz")
    assert first.shape == (2, 128, 128, 3)
    np.testing.assert_array_equal(generate(reals[:1], 1, 2, tmp_path / "state.npz"), first)


def test_the_shared_networks_never_see_a_ratios_photos(study):
    pool = ratios.pool_of(study)
    seen = {s.sha256 for s in (*pool.shared.splits.train, *pool.shared.splits.val)}
    for ratio, part in pool.parts.items():
        splits = part.splits
        assert not seen & {s.sha256 for s in (*splits.train, *splits.val, *splits.test)}
        reals, fakes = np.bincount([sample.record.label for sample in splits.train])
        assert reals == ratio * fakes
    assert list(pool.parts) == [1, 5]


@pytest.mark.parametrize("profile", Profile)
def test_tables_share_runs_and_every_recipe_fits_its_builder(profile, data, tmp_path):
    photos = Photos(data)
    real = Study(photos, photos, photos, [], profile, tmp_path)
    tables = [ablations.TABLE2, ablations.TABLE3, ablations.TABLE4]
    assert len(distinct(real, tables)) == 3 + 8 + 1 + 1  # places, channels, both, ours
    assert len(distinct(real, [search.SEARCH])) == 84
    assert ablations.CHANNELS["H, S, Cb"].job(real).recipe.arguments["se"] is None
    assert real.job("xception", photos.whole) == Job(
        recipe_named("xception", profile), photos.whole
    )
    for job in distinct(real, reproduce.EXPERIMENTS.values()):
        inspect.signature(pkgutil.resolve_name(job.recipe.builder)).bind(**job.recipe.arguments)


def test_quick_schedules_change_no_network_and_say_so(data, tmp_path):
    photos = Photos(data)
    whole = Study(photos, photos, photos, [], Profile.CPU, tmp_path)
    quick = replace(whole, quick=True)
    pairs = list(zip(*(distinct(s, [ablations.TABLE1]) for s in (whole, quick)), strict=True))
    assert len(pairs) == 5
    for long, short in pairs:
        assert short.recipe.epochs < long.recipe.epochs
        for name in ("builder", "arguments", "crop"):
            assert getattr(short.recipe, name) == getattr(long.recipe, name)
    assert "quick" in quick.caption(photos)
    with pytest.raises(InputError, match="QUICK shortens the cpu profile"):
        reproduce.main(profile=Profile.PAPER, quick=True)


def test_a_dry_run_lists_runs_and_trains_nothing(data, tmp_path, capsys):
    reproduce.main(["hsc-table2"], data, dry_run=True, runs=tmp_path, out=tmp_path)
    printed = capsys.readouterr().out
    assert "xception-rgb-middle" in printed
    assert "for 4 runs" in printed
    assert not any(tmp_path.iterdir())


def test_an_unknown_experiment_is_refused():
    with pytest.raises(InputError, match="Choose from: hsc-channels"):
        reproduce.main(["hsc-table9"])


def test_the_sample_needs_no_download(study):
    for name in ("vgg16", "se-resnet-50-sa", "compact"):
        assert study.recipe(name, study.tampered).arguments["weights"] is None


def test_figure_8_of_any_model(run, data, tmp_path):
    figure8.main(run.model_path, data, tmp_path / "figure")
    assert (tmp_path / "figure.png").stat().st_size > 100_000
