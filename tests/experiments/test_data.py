import kagglehub
import pytest

from common.errors import InputError
from experiments.data import PHOTOSHOP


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
