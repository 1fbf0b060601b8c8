import os
from dataclasses import replace

import pytest
from PIL import Image

from eigenfaces.errors import InputError
from eigenfaces.io.atomic import MARK, PHOTO_MARK, FileKind, is_our_photo, is_ours, starts_with
from eigenfaces.io.encoding import encode

NOTE = FileKind("a note", starts_with(rb"note:"), (".txt",), InputError)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(b"note: old")
    return path


def test_the_old_file_stays_until_the_new_one_is_finished(old):
    with NOTE.replacing(old) as temporary:
        temporary.write_bytes(b"note: new")
        assert (temporary.suffix, old.read_bytes()) == (".txt", b"note: old")
    assert (list(old.parent.iterdir()), old.read_bytes()) == ([old], b"note: new")


def test_an_input_is_not_replaced_under_another_name(old):
    with pytest.raises(InputError, match="is one of the inputs"):
        NOTE.check(old.parent / "missing" / ".." / old.name, inputs=["absent", old])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("b.txt", "is not an eigenfaces note, so it was left alone"),
        ("c.png", r"end it in \.txt"),
    ],
)
def test_a_wrong_path_is_refused_before_anything_is_written(tmp_path, name, message):
    (tmp_path / "b.txt").write_bytes(b"precious")
    with pytest.raises(InputError, match=message), NOTE.writing(tmp_path / name):
        pass
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"precious"]


def test_a_costly_new_file_is_kept_when_the_old_file_is_in_use(old, monkeypatch):
    def refuse(*paths):
        raise PermissionError

    monkeypatch.setattr(os, "replace", refuse)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(InputError) as raised, replace(NOTE, costly=True).writing(old) as file:
        file.write(b"note: new")
    (kept,) = set(old.parent.iterdir()) - {old}
    assert (old.read_bytes(), kept.read_bytes()) == (b"note: old", b"note: new")
    assert str(raised.value).endswith(f"the new one is {kept}")


def test_replace_overrides_the_mark_but_still_spares_an_input(tmp_path):
    (path := tmp_path / "b.txt").write_bytes(b"precious")
    with pytest.raises(InputError, match="is one of the inputs"):
        NOTE.check(path, replace=True, inputs=[path])
    with NOTE.writing(path, replace=True) as file:
        file.write(b"note: new")
    assert path.read_bytes() == b"note: new"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_file_can_be_as_private_as_another(old, tmp_path):
    (model := tmp_path / "model").write_bytes(b"faces")
    model.chmod(0o600)
    old.chmod(0o644)
    with NOTE.replacing(old, like=model) as temporary:
        assert temporary.stat().st_mode & 0o777 == 0o600
    assert old.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("format_name", ["PNG", "JPEG"])
@pytest.mark.parametrize("mark", ["", MARK, PHOTO_MARK])
def test_the_mark_tells_figures_from_face_pictures_and_photos(tmp_path, format_name, mark):
    path = tmp_path / "gallery.png"
    path.write_bytes(encode(Image.new("RGB", (9, 9)), format_name, mark=mark))
    assert (is_ours(path), is_our_photo(path)) == (mark == MARK, mark == PHOTO_MARK)
