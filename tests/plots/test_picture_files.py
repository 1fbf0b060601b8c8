import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from eigenfaces import EigenfacesError
from eigenfaces.plots.files import write_for_photo


@pytest.mark.parametrize(
    ("photo", "stem"),
    [
        ("a/b/ada.JPG", "ada"),
        ("subject01.happy", "subject01.happy"),
        ("v1.2.png", "v1.2"),
        (".hidden.png", "_hidden"),
        ("con.png", "_con"),
        ("what?*.png", "what__"),
        ("x" * 250 + ".png", "x" * 180),
    ],
)
def test_the_name_comes_from_the_photo(photo, stem, tmp_path):
    assert (
        write_for_photo(tmp_path, photo, "boxes.png", b"picture") == tmp_path / f"{stem}-boxes.png"
    )


def test_nothing_that_exists_is_overwritten(tmp_path):
    (tmp_path / "ada-boxes.png").write_bytes(b"an input")
    (tmp_path / "ada-boxes-2.png").mkdir()
    assert write_for_photo(tmp_path, "ada.png", "boxes.png", b"new").name == "ada-boxes-3.png"
    assert (tmp_path / "ada-boxes.png").read_bytes() == b"an input"


def test_photos_that_differ_only_in_case_or_accents_each_get_a_file(tmp_path):
    photos = ["ada.png", "ADA.png", "zoe\u0308.png", "zoë.png"]
    written = [write_for_photo(tmp_path, photo, "boxes.png", photo.encode()) for photo in photos]
    assert [path.read_bytes().decode() for path in written] == photos


def test_writers_side_by_side_each_get_a_file(tmp_path):
    def write(number):
        return write_for_photo(tmp_path, f"{number}/1.pgm", "boxes.png", bytes([number]))

    with ThreadPoolExecutor(4) as pool:
        assert [path.read_bytes()[0] for path in pool.map(write, range(20))] == list(range(20))


def test_a_file_in_place_of_the_folder_is_reported_and_kept(tmp_path):
    taken = tmp_path / "taken"
    taken.write_bytes(b"mine")
    with pytest.raises(EigenfacesError, match=r"taken: a file is in the way"):
        write_for_photo(taken, "ada.png", "boxes.png", b"picture")
    assert taken.read_bytes() == b"mine"


def test_a_full_disk_leaves_no_half_picture(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(EigenfacesError, match=r"no space left.*make room"):
        write_for_photo(tmp_path, "ada.png", "boxes.png", b"picture")
    assert not list(tmp_path.iterdir())
