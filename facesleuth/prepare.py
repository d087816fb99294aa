"""``prepare``: DATA -> the faces of both classes, in the cache."""

from collections.abc import Sequence

from common.datasets import read_data, require_both_classes
from common.face_cache import Prepared, Sample, prepare
from common.faces import Crop
from common.files import StrPath
from common.progress import say
from facesleuth.audit import audit


def prepare_data(data: StrPath, crops: Sequence[Crop]) -> Prepared:
    """Fill the face cache from DATA, which must hold faces of both classes."""
    records = read_data(data)
    require_both_classes(records, data)
    prepared = prepare(records, crops)
    say(prepared.summary())
    require_both_classes((sample.record for sample in prepared.faces), data)
    return prepared


def audited_faces(data: StrPath, crops: Sequence[Crop]) -> list[Sample]:
    prepared = prepare_data(data, crops)
    say(str(audit(prepared)))
    return prepared.faces
