from pathlib import Path

import pytest

from common.datasets import read_data
from common.errors import InputError
from common.records import Label, Split


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


@pytest.mark.parametrize(
    ("real", "fake"),
    [("real", "fake"), ("Real", "FAKE"), ("training_real", "training_fake"), ("0_real", "1_fake")],
)
def test_class_folders_under_their_usual_names(tmp_path, real, fake):
    touch(tmp_path, f"{real}/a.jpg", f"{fake}/gan/b.PNG", "README.txt", f"{real}/.DS_Store")
    found = {Path(r.path).name: (r.label, r.source) for r in read_data(tmp_path)}
    assert found == {"a.jpg": (Label.REAL, ""), "b.PNG": (Label.FAKE, "gan")}


@pytest.mark.parametrize("val", ["val", "Valid", "validation"])
def test_split_folders_are_kept(tmp_path, val):
    touch(tmp_path, "train/real/a.jpg", f"{val}/fake/b.jpg", "TEST/real/c.jpg")
    found = {Path(r.path).stem: r.split for r in read_data(tmp_path)}
    assert found == {"a": Split.TRAIN, "b": Split.VAL, "c": Split.TEST}


@pytest.mark.parametrize("stray", ["unsure/c.jpg", "not_real/c.jpg", "c.jpg"])
def test_an_unknown_label_names_the_place(tmp_path, stray):
    touch(tmp_path, "real/a.jpg", "fake/b.jpg", stray)
    with pytest.raises(InputError, match=f"{stray.split('/')[0]} has an unknown label"):
        read_data(tmp_path)


@pytest.mark.parametrize("outer", ["real_vs_ai", "AI-Generated-Faces/train"])
def test_an_outer_folders_name_never_overrules_the_classes_inside(tmp_path, outer):
    touch(tmp_path, f"{outer}/real/a.jpg", f"{outer}/fake/b.jpg")
    with pytest.raises(InputError, match="was taken as all"):
        read_data(tmp_path)
    assert {record.label for record in read_data(tmp_path / outer)} == set(Label)


@pytest.mark.parametrize(
    "text",
    [
        "path,label\na b.jpg,real\nsub/é.jpg,fake\n",
        "\ufeffPath;LABEL\r\na b.jpg;Real\r\nsub\\é.jpg;FAKE\r\n",
        "My photos\n\nlabel\tpath\nreal\ta b.jpg\n\t\n\nfake\tsub/é.jpg",
        '"path", "label",,\n"a b.jpg", real ,,\n,,,\nsub/é.jpg, fake,,\n',
    ],
)
def test_manifests_as_people_save_them(tmp_path, text):
    touch(tmp_path, "a b.jpg", "sub/é.jpg")
    (tmp_path / "m.csv").write_bytes(text.encode())
    assert [(r.path, r.label) for r in read_data(tmp_path / "m.csv")] == [
        (str(tmp_path / "a b.jpg"), Label.REAL),
        (str(tmp_path / "sub/é.jpg"), Label.FAKE),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label\na.jpg,1\n", "line 2: unknown label '1'"),
        ("path,label\nb.jpg,real\n", "line 2: .*b.jpg does not exist"),
        ("path,label,split\na.jpg,real,dev\n", "unknown split 'dev'"),
        ("path,label\na,b.jpg,real\n", "more cells"),
        ("file,class\na.jpg,real\n", "no header"),
    ],
)
def test_a_bad_manifest_names_the_cause(tmp_path, text, message):
    (touch(tmp_path, "a.jpg") / "m.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_data(tmp_path / "m.csv")
