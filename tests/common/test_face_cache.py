import shutil

import numpy as np
import pytest
from PIL import Image

from common.datasets import read_data
from common.detection import find_faces
from common.errors import InputError
from common.face_cache import crop_path, prepare, read_crop
from common.faces import Crop
from common.images import decode

CROP = Crop(64, 0.1)


def test_the_cache_holds_what_a_scan_would_cut_and_mends_itself(fresh):
    records = read_data(fresh("real"))
    photo = decode(records[0].path)
    (sample,) = prepare(records, [CROP]).faces
    crop_path(sample, CROP).write_bytes(b"P6 cut short")
    prepare(records, [CROP])
    assert np.array_equal(read_crop(sample, CROP), CROP.cut(photo, find_faces(photo)[0]))


def test_skipped_photos_are_counted_by_class_and_cause(fresh, tmp_path):
    (fresh("real", 2) / "empty.jpg").touch()
    Image.new("RGB", (99, 99), "teal").save(fresh("fake") / "wall.png")
    summary = prepare(read_data(tmp_path), [CROP]).summary()
    assert "real: 2 faces, skipped 1 error" in summary
    assert "empty.jpg: the file is empty" in summary
    assert "fake: 1 faces, skipped 1 no_face" in summary


def test_one_photo_under_both_labels_names_both(fresh, tmp_path):
    shutil.copy(fresh("real") / "1000.jpg", fresh("fake") / "copy.jpg")
    with pytest.raises(InputError, match=r"copy\.jpg is fake.*1000\.jpg is real"):
        prepare(read_data(tmp_path), [])
