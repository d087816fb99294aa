"""What released versions stored must keep opening. Never rewrite the files in ``stored``."""

from pathlib import Path

import pytest

from common.runs import Run
from experiments.sample import generated
from facesleuth import Detector
from facesleuth.result_formats import read_rows

FOLDERS = sorted(Path(__file__).with_name("stored").iterdir())
pytestmark = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def test_both_forms_of_the_model_still_give_the_stored_score(folder):
    (stored, _), _ = read_rows(folder / "scan.jsonl")
    for name in ("run/model.keras", "model.onnx"):
        result = Detector(folder / name).scan(generated(900))
        assert (result.verdict, result.calibrated) == ("flagged", True)
        assert result.score == pytest.approx(stored.score, abs=0.15)


def test_both_forms_of_the_scan_hold_the_same_rows(folder):
    rows = [[row for row, _ in read_rows(folder / name)] for name in ("scan.jsonl", "scan.csv")]
    assert rows[0] == rows[1]
    assert [row.status for row in rows[0]] == ["scored", "error"]


def test_the_run_opens(folder):
    run = Run(folder / "run")
    assert (len(run.history()), run.metrics().confusion.fakes) == (6, 4)
