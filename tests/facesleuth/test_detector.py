import io

import keras
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from common.errors import InputError
from common.faces import Status
from common.nn.layers import score_model
from experiments.sample import generated, scene
from facesleuth import Detector
from facesleuth.evidence import STYLEGAN_EYES, eye_position


def test_every_kind_of_input_gives_the_same_score(detector, tmp_path):
    path = tmp_path / "face.png"
    Image.fromarray(scene(500)).save(path)
    forms = [path, str(path), path.read_bytes(), Image.open(path), scene(500)]
    assert {result.score for result in detector.scan_many(forms)} == {detector.scan(path).score}


@pytest.mark.parametrize(
    ("setting", "tolerance"),
    [
        ({"FACESLEUTH_RUNTIME": "onnxruntime"}, 1e-3),
        ({"FACESLEUTH_FLOAT32": "1"}, 1e-3),
        ({}, 0.15),
    ],
)
def test_each_runtime_gives_the_score_of_keras(run, onnx_model, monkeypatch, setting, tolerance):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    scorer = score_model(keras.saving.load_model(run.model_path))
    for detector in (Detector(run.model_path), Detector(onnx_model)):
        (face,) = detector.scan(generated(500)).faces
        crop = detector.card.crop.cut(generated(500), face.face)
        assert face.score == pytest.approx(float(scorer(crop[None])[0, 0]), abs=tolerance)


def test_a_photo_takes_the_highest_of_its_faces(detector):
    result = detector.scan(np.hstack([scene(500), generated(501)]))
    assert [(face.verdict, face.box[0] > 256) for face in result.faces] == [
        ("flagged", True),
        ("no_sign", False),
    ]
    assert (result.score, result.verdict) == (result.faces[0].score, "flagged")


def test_what_cannot_be_judged_gets_no_score(detector):
    photos = [scene(0)[..., 0], scene(0, size=64), np.zeros((99, 99, 3), np.uint8), b"", "gone.jpg"]
    results = list(detector.scan_many(photos))
    assert [r.status for r in results] == ["greyscale", "too_small", "no_face", "error", "error"]
    assert all(r.reason and (r.score, r.p_fake, r.verdict) == (None,) * 3 for r in results)


def test_a_plainly_saved_model_takes_a_crop_and_is_marked_uncalibrated(run, detector, tmp_path):
    model = keras.saving.load_model(run.model_path)
    model.save(tmp_path / "plain.keras")
    with pytest.raises(InputError, match="--crop"):
        Detector(tmp_path / "plain.keras")
    with pytest.raises(InputError, match="256 px faces"):
        Detector(tmp_path / "plain.keras", crop="tfid")
    result = Detector(tmp_path / "plain.keras", crop="64").scan(scene(0))
    assert (result.score, result.calibrated) == (detector.scan(scene(0)).score, False)


@pytest.mark.parametrize("content", [b"", b"PK\3\4 cut short", b"some notes"])
def test_a_broken_model_is_refused_by_name(tmp_path, content):
    (tmp_path / "model.keras").write_bytes(content)
    with pytest.raises(InputError, match=r"model\.keras"):
        Detector(tmp_path / "model.keras", crop="tfid")


def test_generator_tags_are_shown_and_leave_the_score_alone(detector):
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "a portrait")
    xmp = b"http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"
    png, jpeg = io.BytesIO(), io.BytesIO()
    Image.fromarray(scene(0)).save(png, "PNG", pnginfo=text)
    Image.fromarray(scene(0)).save(jpeg, "JPEG", xmp=xmp)
    tagged, plain = detector.scan(png.getvalue()), detector.scan(scene(0))
    assert (tagged.evidence, plain.evidence) == (["PNG text: parameters"], [])
    assert (tagged.status, tagged.score) == (Status.SCORED, plain.score)
    assert detector.scan(jpeg.getvalue()).evidence == ["IPTC source type: trainedAlgorithmicMedia"]


def test_eyes_at_the_fixed_position_are_noticed():
    from common.faces import Face

    face = Face((0, 0, 9, 9), ((680, 485), (600, 485), (345, 485), (425, 485), (512, 650)))
    assert eye_position([face], 1024, 1024) == [STYLEGAN_EYES]
    assert eye_position([face], 1200, 1200) == []
