import json
import shutil

import pytest
from sklearn.metrics import roc_auc_score

from common.errors import InputError
from facesleuth.degrade import degradations
from facesleuth.evaluate import evaluate


def test_the_test_split_is_evaluated_as_a_scan_scores_it(cli, detector, run, fresh, tmp_path):
    for folder in ("d/train/real", "d/train/fake", "d/test/real", "d/test/fake"):
        fresh(folder, 4)
    done = cli("evaluate", tmp_path / "d", "--model", run.model_path, "--json", "--plots", tmp_path)
    found = json.loads(done.stdout)
    results = list(detector.scan_many(sorted(tmp_path.glob("d/test/*/*"))))
    assert found["auc"] == roc_auc_score([1] * 4 + [0] * 4, [result.score for result in results])
    assert found["photos"] == 8
    assert {"accuracy", "precision", "recall", "f1", "average_precision"} <= found.keys()
    assert {p.stem for p in tmp_path.glob("*.png")} == {"roc", "precision_recall", "confusion"}


def test_training_photos_are_never_counted_silently(detector, data, splits, tmp_path):
    found = evaluate(data, detector)
    assert set(found.scored.records) == {sample.record for sample in splits.test}
    assert "Left out 48 photos" in found.notes[0]
    assert "flatter" in evaluate(data, detector, include_seen=True).notes[0]
    (tmp_path / "real").mkdir()
    shutil.copy(splits.train[0].record.path, tmp_path / "real/renamed.jpg")
    with pytest.raises(InputError, match="--include-seen"):
        evaluate(tmp_path, detector)


def test_one_class_gives_its_rate(detector, fresh):
    real, fake = (evaluate(fresh(name, 4), detector).metrics for name in ("real", "fake"))
    assert (real.false_alarm_rate.value, real.auc, fake.recall.value, fake.auc) == (
        0,
        None,
        1,
        None,
    )


def test_breakdowns_and_degradations(detector, fresh, tmp_path):
    fresh("real", 2), fresh("fake", 2)
    rows = "real/1000.jpg,real,a\nreal/1001.jpg,real,b\nfake/1002.jpg,fake,b\nfake/1003.jpg,fake,b"
    (tmp_path / "m.csv").write_text(f"path,label,Camera\n{rows}")
    found = evaluate(
        tmp_path / "m.csv", detector, by=["Camera"], degradations=degradations([70], [32])
    )
    counts = {name: part["photos"] for name, part in found.as_json()["by"]["Camera"].items()}
    assert counts == {"a": 1, "b": 3}
    assert found.degraded["jpeg 70"].confusion.fakes == 2
    assert found.notes == ["At 32 px, 4 photos could no longer be judged."]
    with pytest.raises(InputError, match="no column 'lens'"):
        evaluate(tmp_path / "m.csv", detector, by=["lens"])


def test_a_group_is_left_out_only_if_the_model_saw_a_photo_of_it(detector, splits, fresh, tmp_path):
    fresh("real", 3)
    rows = [f"{splits.train[0].record.path},{splits.train[0].record.label},a,train"]
    rows += ["real/1000.jpg,real,b,train", "real/1001.jpg,real,a,test", "real/1002.jpg,real,b,test"]
    (tmp_path / "m.csv").write_text("\n".join(["path,label,group,split", *rows]))
    assert [r.group for r in evaluate(tmp_path / "m.csv", detector).scored.records] == ["b"]
