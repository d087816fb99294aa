import csv
import json
import os
import resource
import shutil
from collections import Counter

import pytest

from common.errors import InputError
from common.faces import Status
from facesleuth import Detector
from facesleuth.result_formats import read_rows
from facesleuth.scan import scan
from facesleuth.summary import Summary

BOTH = pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])


@pytest.fixture
def photos(fresh):
    fresh("photos/real", 3)
    folder = fresh("photos/fake", 2).parent
    (folder / "notes.txt").write_text("hello")
    (folder / "zero.jpg").touch()
    return folder


def test_a_pipe_gets_one_row_a_photo_and_nothing_else(cli, photos, onnx_model):
    done = cli("scan", photos, photos / "real", "--model", onnx_model)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["verdict"] for row in rows] == ["flagged"] * 2 + ["no_sign"] * 3 + [None]
    keys = "path sha256 status reason p_fake score verdict model faces"
    assert set(keys.split()) <= rows[0].keys()
    assert "2 flagged of 5 scored, of which about" in done.stderr
    assert "1 error" in done.stderr
    assert "not photos" in done.stderr


@BOTH
def test_a_scan_cut_off_at_any_byte_resumes_to_the_same_file(detector, photos, tmp_path, name):
    out = tmp_path / name
    scan([photos], detector, out=out)
    whole = out.read_bytes()
    for cut in (0, 5, whole.index(b"\n") + 1, len(whole) // 2, len(whole) - 1, len(whole)):
        out.write_bytes(whole[:cut])
        summary = scan([photos], detector, out=out)
        assert out.read_bytes() == whole
        assert summary.reused == max(0, whole[:cut].count(b"\n") - name.endswith("csv"))


@BOTH
def test_changed_new_and_deleted_files_are_noticed(detector, photos, tmp_path, name):
    scan([photos], detector, out=tmp_path / name)
    shutil.move(photos / "fake/1003.jpg", photos / "real/1000.jpg")
    shutil.copy(photos / "real/1001.jpg", photos / "added.jpg")
    assert scan([photos], detector, out=tmp_path / name).reused == 4
    scan([photos], detector, out=tmp_path / f"anew-{name}")
    assert (tmp_path / name).read_bytes() == (tmp_path / f"anew-{name}").read_bytes()


@BOTH
@pytest.mark.parametrize("content", [b"my notes", b'{"path": "a"}\n', b"path,label\na.jpg,real\n"])
def test_a_file_that_is_not_ours_is_left_alone(detector, photos, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    for target in ("out", "html"):
        with pytest.raises(InputError, match="left alone"):
            scan([photos], detector, **{target: tmp_path / name})
    assert (tmp_path / name).read_bytes() == content


def test_rows_of_another_model_or_folder_are_kept(detector, onnx_model, photos, tmp_path):
    out = tmp_path / "rows.jsonl"
    scan([photos], detector, out=out)
    before = out.read_bytes()
    with pytest.raises(InputError, match="another model"):
        scan([photos], Detector(onnx_model), out=out)
    with pytest.raises(InputError, match="would drop"):
        scan([photos / "real"], detector, out=out)
    assert out.read_bytes() == before


def test_the_same_command_in_another_folder_drops_no_rows(detector, photos, tmp_path, monkeypatch):
    out = tmp_path / "rows.jsonl"
    monkeypatch.chdir(photos / "real")
    scan(["."], detector, out=out)
    before = out.read_bytes()
    monkeypatch.chdir(photos / "fake")
    with pytest.raises(InputError, match="would drop"):
        scan(["."], detector, out=out)
    assert out.read_bytes() == before


@BOTH
def test_odd_names_stay_text_and_resume(detector, fresh, tmp_path, monkeypatch, name):
    monkeypatch.chdir(fresh("real"))
    names = [
        "=1+1.jpg",
        "-2.jpg",
        "@a.jpg",
        'a,"b"\n.jpg',
        os.fsdecode(b"caf\xe9.jpg"),
        r"a\xe9.jpg",
    ]
    for each in names:
        shutil.copy("1000.jpg", each)
    out = tmp_path / name
    scan(names, detector, out=out)
    assert [row.path for row, _ in read_rows(out)] == names
    assert scan(names, detector, out=out).reused == len(names)
    if name.endswith("csv"):
        cells = [cell for row in csv.reader(out.read_text().splitlines()) for cell in row[:4]]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_a_full_disk_is_named_and_loses_nothing(cli, photos, onnx_model, tmp_path):
    command = ("scan", photos, "--model", onnx_model, "--out")
    cli(*command, tmp_path / "whole.jsonl")

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    assert "disk is full" in cli(*command, tmp_path / "a.jsonl", status=1, preexec_fn=fill).stderr
    assert "earlier scan" in cli(*command, tmp_path / "a.jsonl").stderr
    assert (tmp_path / "a.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_expected_false_alarms_count_only_the_real_photos():
    summary = Summary(0.1, Counter({Status.SCORED: 1000}), flagged=550)
    assert "about 50 are expected to be false alarms" in str(summary)
