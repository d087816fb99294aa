import pytest
from PIL import Image

from common.errors import InputError
from experiments.sample import scene, tampered
from facesleuth import Detector
from facesleuth.calibrate import calibrate


@pytest.mark.parametrize("suffix", [".keras", ".onnx"])
def test_real_photos_alone_set_the_threshold(run, onnx_model, fresh, tmp_path, capsys, suffix):
    before = Detector(onnx_model if suffix == ".onnx" else run.model_path)
    photos = fresh("holiday", 19)
    calibrate(before, photos, tmp_path / f"new{suffix}", false_alarms=0.2)
    assert "too few for a steady threshold" in capsys.readouterr().err
    after = Detector(tmp_path / f"new{suffix}")
    results = list(after.scan_many(photos.iterdir()))
    assert (
        sum(result.verdict == "flagged" for result in results) == 3
    )  # and the 4th is the threshold
    assert results[0].p_fake == before.scan(results[0].path).p_fake


def test_too_few_photos_for_the_rate_are_refused(detector, fresh, tmp_path):
    with pytest.raises(InputError, match=r"too few .* at least 99"):
        calibrate(detector, fresh("real", 5), tmp_path / "new.keras")
    assert not (tmp_path / "new.keras").exists()


def test_photos_without_faces_are_too_few_as_well(detector, tmp_path):
    (tmp_path / "zero.jpg").touch()
    with pytest.raises(InputError, match="0 real faces"):
        calibrate(detector, tmp_path, tmp_path / "new.keras")


def test_fakes_fit_p_fake_for_the_stated_share(detector, fresh, tmp_path):
    fresh("d/real", 10), fresh("d/fake", 10)
    odds = []
    for share in (0.5, 0.1):
        out = tmp_path / f"{share}.keras"
        calibrate(detector, tmp_path / "d", out, false_alarms=0.1, fake_share=share)
        p = Detector(out).scan(tmp_path / "d/fake/1010.jpg").p_fake
        odds.append(p / (1 - p))
    assert odds[0] > 1
    assert odds[0] / odds[1] == pytest.approx(9)


def test_an_original_counts_beside_its_forgery(detector, tmp_path):
    for name, draw in (("real", scene), ("fake", tampered)):
        (tmp_path / name).mkdir()
        for seed in range(2000, 2004):
            Image.fromarray(draw(seed)).save(tmp_path / name / f"{seed}.png")
    card = calibrate(detector, tmp_path, tmp_path / "new.keras", false_alarms=0.2)
    assert card.calibrated_on.startswith("4 real photos")
