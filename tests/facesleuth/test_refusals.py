"""Bad input that several commands share."""

import os
import zipfile
from dataclasses import replace

import cv2
import pytest

from common import detection
from common.datasets import read_data
from common.errors import InputError
from common.face_cache import prepare
from common.files import write_atomically
from facesleuth.compact import BUNDLED_KERAS
from facesleuth.forge import forge
from facesleuth.model_file import ModelFile
from facesleuth.recipes import recipe_named
from facesleuth.report import check_target
from facesleuth.train import starting_from


@pytest.mark.parametrize("write", [check_target, lambda path: write_atomically(path, b"")])
def test_a_pipe_is_neither_read_nor_replaced(write, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.html")
    with pytest.raises(InputError, match="not a regular file"):
        write(pipe)
    assert pipe.is_fifo()


def test_a_folder_of_fakes_is_not_forged_as_real(fresh, tmp_path):
    with pytest.raises(InputError, match="no real photo"):
        forge(fresh("fake", 2), tmp_path / "out")


def test_a_damaged_card_is_named(tmp_path):
    data = bytearray(BUNDLED_KERAS.read_bytes())
    start = zipfile.ZipFile(BUNDLED_KERAS).infolist()[-1].header_offset + 45
    data[start : start + 100] = b"\xff" * 100
    (tmp_path / "m.keras").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        _ = ModelFile(tmp_path / "m.keras").card


def test_a_failed_search_is_one_bad_photo(detector, fresh, monkeypatch):
    def fail(*_):
        raise cv2.error("too much")

    monkeypatch.setattr(detection, "_hog", fail)
    monkeypatch.setenv("FACESLEUTH_CACHE", str(fresh("cache", 0)))
    (record,) = read_data(fresh("real"))
    for found in (detector.scan(record.path), prepare([record], []).samples[0]):
        assert (found.status, found.reason[:21]) == ("error", "could not be searched")


def test_init_refuses_options_that_it_would_ignore(cli, data, tmp_path):
    options = ("--init", "bundled", "--weights", "none", "--out", tmp_path)
    assert "its own network" in cli("train", "compact", data, *options, status=2).stderr


def test_another_model_at_the_same_path_is_another_start(tmp_path):
    bundled, path, starts = ModelFile(BUNDLED_KERAS), tmp_path / "m.keras", set()
    for threshold in (1, 2):
        bundled.copy_with(replace(bundled.card, threshold=threshold), path)
        starts.add(starting_from(recipe_named("compact"), path).init)
    assert len(starts) == 2


def test_a_card_names_no_folder():
    recipe = replace(recipe_named("compact"), init="/a/b.keras").with_arguments(weights="/a/w.st")
    assert "/a" not in str(recipe.without_folders().as_json())
