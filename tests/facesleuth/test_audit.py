import json

import pytest
from PIL import Image

from common.datasets import read_data
from common.face_cache import prepare
from experiments.sample import scene
from facesleuth.audit import audit
from facesleuth.forge import forge


def reddened(photo):
    framed = Image.new("RGB", photo.size, "red")
    framed.paste(photo.crop((32, 32, 224, 224)), (32, 32))
    return framed


@pytest.mark.parametrize(
    ("cues", "save"),
    [
        (set(), lambda photo, path: photo.save(path)),
        ({"size"}, lambda photo, path: photo.resize((300, 300)).save(path)),
        ({"JPEG tables"}, lambda photo, path: photo.save(path, quality=90)),
        ({"format", "JPEG tables"}, lambda photo, path: photo.save(path, "PNG")),
        ({"background"}, lambda photo, path: reddened(photo).save(path)),
    ],
)
def test_a_planted_shortcut_is_found_and_no_other(tmp_path, cues, save):
    (tmp_path / "real").mkdir(), (tmp_path / "fake").mkdir()
    for n in range(30):
        Image.fromarray(scene(n)).save(tmp_path / f"real/{n}.jpg")
        save(Image.fromarray(scene(100 + n)), tmp_path / f"fake/{n}.jpg")
    found = audit(prepare(read_data(tmp_path), []))
    assert {finding.cue for finding in found.findings if finding.separates} == cues


def test_missed_faces_and_duplicates_across_splits(cli, fresh, tmp_path):
    fresh("train/real", 10)
    for n in range(8):
        Image.new("RGB", (60, 60), (n, 99, 99)).save(fresh("train/fake", n < 2) / f"wall{n}.png")
    copy = fresh("test/real") / "smaller.png"
    Image.open(tmp_path / "train/real/1000.jpg").resize((200, 200)).save(copy)
    found = json.loads(cli("audit", tmp_path, "--json").stdout)
    assert found["duplicates_across_splits"] == [str(copy)]
    assert found["findings"][-1]["separates"]
    assert found["findings"][-1]["detail"] == "0 of 12 real, 8 of 10 fake"


def test_pairs_that_share_a_background_sit_at_chance(fresh, tmp_path):
    forge(fresh("real", 20), tmp_path / "forged")
    found = audit(prepare(read_data(tmp_path / "forged"), []))
    (background,) = (finding for finding in found.findings if finding.cue == "background")
    assert background.auc.value == pytest.approx(0.5, abs=0.1)
