import csv
from dataclasses import replace

import kagglehub
import pytest
from sklearn.metrics import roc_auc_score

from common.errors import InputError
from common.recipe import Profile
from common.runs import Run
from experiments import figure8, table4
from experiments.data import PHOTOSHOP
from experiments.study import Study
from tests.tiny import RECIPE


def test_a_bare_run_tabulates_its_runs_and_says_they_are_no_result(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiny = replace(RECIPE, epochs=1, frozen=True)
    monkeypatch.setattr(Study, "recipe", lambda _, name: replace(tiny, name=name))
    monkeypatch.setattr(Study, "seconds", lambda *_, gpu: 12)
    table4.main()
    printed = capsys.readouterr()
    assert printed.err.startswith("Expect about 1 min,")
    assert printed.out.count("no result") == 2
    assert "99.10%" in printed.out
    areas = [roc_auc_score(*Run(folder).predictions()) for folder in tmp_path.glob("runs/vgg16-*")]
    rows = list(
        csv.DictReader((tmp_path / "results/sample/table4-tfid.csv").read_text().splitlines())
    )
    assert rows[2]["AUC"].startswith(f"{sum(areas) / 4:.2f} ±")
    assert rows[3]["AUC"] == "0.83 ± 0.04"


def test_the_sample_needs_no_download(tmp_path):
    study = Study(tmp_path, Profile.CPU, tmp_path, is_sample=True)
    assert [study.recipe(n).arguments for n in ("vgg16", "se-resnet-50")] == [{"weights": None}] * 2


def test_figure_8(run, data, tmp_path):
    figure8.main(run.model_path, data, tmp_path / "figure.png")
    assert (tmp_path / "figure.png").stat().st_size > 100_000


def test_half_a_download_is_never_used(tmp_path, monkeypatch):
    def download(handle, *, output_dir, force_download):
        (tmp_path / output_dir / PHOTOSHOP.inside).mkdir(parents=True, exist_ok=True)
        if failures:
            raise failures.pop()

    failures = [ConnectionError("cut off")]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(kagglehub, "dataset_download", download)
    with pytest.raises(InputError, match="cut off"):
        PHOTOSHOP.download()
    assert not PHOTOSHOP.folder.exists()
    PHOTOSHOP.download()
    assert PHOTOSHOP.folder.is_dir()
