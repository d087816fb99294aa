import os
import subprocess
import sys

import pytest


def test_help_and_scanning_import_no_tensorflow(cli, onnx_model, fresh):
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    for command in (["--help"], ["scan", fresh("real"), "--model", onnx_model]):
        imported = cli(*command, env=environment).stderr.split()
        assert "typer" in imported
        assert "tensorflow" not in imported


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("forge real --out real", "is not an empty folder"),
        ("scan . --model gone.keras", "gone.keras is not a file"),
        ("train tfidd . --out run", "No recipe is named 'tfidd'"),
        ("prepare gone", "gone does not exist"),
        ("prepare .", "no usable fake photos"),
        ("export real/1000.jpg --format onnx --out a.onnx", "is not one"),
        ("info real/1000.jpg", "is not a .keras or .onnx model"),
    ],
)
def test_bad_input_gets_a_message(cli, fresh, command, message):
    assert message in cli(*command.split(), status=2, cwd=fresh("real").parent).stderr


def test_info_shows_the_card(cli, run):
    assert "crop: 64+0" in cli("info", run.model_path).stdout


def test_cross_validation_from_the_command_line(cli, data, tmp_path):
    options = ("--folds", 2, "--epochs", 1, "--weights", "none", "--profile", "cpu")
    done = cli("train", "se-resnet-50", data, "--out", tmp_path, *options)
    assert done.stderr.index("JPEG tables") < done.stderr.index("Training se-resnet-50 on")
    assert [line.split()[2] for line in done.stdout.splitlines() if "all folds" in line] == ["60"]
    assert (tmp_path / "folds.png").exists()


def test_importing_a_model_leaves_the_choice_of_kernels_to_tensorflow(monkeypatch):
    monkeypatch.delenv("TF_ENABLE_ONEDNN_OPTS", raising=False)
    code = "import os; from tfid import TFID; print(os.environ.get('TF_ENABLE_ONEDNN_OPTS'))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "None"
