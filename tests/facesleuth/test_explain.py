import numpy as np
import pytest
from PIL import Image

from common.errors import InputError
from common.faces import Crop
from common.heatmaps import Grid, Heatmap
from facesleuth.explain import Explainer, Method, write_cams


@pytest.mark.parametrize("method", [Method.EXACT, Method.GRAD, Method.OCCLUSION])
def test_each_method_draws_on_the_crop(detector, fresh, tmp_path, method):
    (path,) = write_cams([fresh("fake")], Explainer(detector, method), tmp_path / "out")
    picture = np.asarray(Image.open(path)).astype(int)
    plain, tinted = picture[8:328, 336:656], picture[8:328, 664:984]
    assert (plain - tinted)[..., 2].max() > 30


def test_a_model_without_a_mask_says_so(detector, fresh, tmp_path):
    with pytest.raises(InputError, match="has no mask"):
        list(write_cams([fresh("fake")], Explainer(detector, Method.MASK), tmp_path / "out"))


def test_a_cell_is_drawn_back_where_the_crop_took_it_from(detector, fresh):
    photo = np.rot90(np.asarray(Image.open(fresh("real") / "1000.jpg"))).copy()
    face, crop = detector.scan(photo).faces[0].face, Crop(64)
    heat = Heatmap(np.array([[0, 1.0], [0, 0]]), Grid(first=16, step=32))
    on_photo = heat.spread(photo.shape, crop.to_photo(face))
    marked = np.dstack([on_photo * 255] * 3).astype(np.uint8)
    peak = np.unravel_index(crop.cut(marked, face)[..., 0].argmax(), (64, 64))
    assert peak == pytest.approx((16, 48), abs=1)


def test_photos_of_one_name_keep_a_picture_each_or_share_a_sheet(cli, run, fresh, tmp_path):
    first, second = fresh("a") / "1000.jpg", fresh("b") / "1000.jpg"
    (tmp_path / "b/1001.jpg").rename(second)
    cli("cam", first, second, "--model", run.model_path, "--out", tmp_path / "each")
    cli("cam", first, second, "--model", run.model_path, "--out", tmp_path / "sheet", "--sheet")
    assert [len(list((tmp_path / name).iterdir())) for name in ("each", "sheet")] == [2, 1]
