"""One scan: every photo in its turn, true counts, and one notice for many faults."""

import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import copy_orl, orl_face, orl_path, scene

import eigenfaces
from eigenfaces.detection.aligner import Aligner, Alignment
from eigenfaces.errors import collecting_notices
from eigenfaces.faces.choosing import every_face
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo

SHAPE = 112, 92


@pytest.fixture
def aligner():
    return Aligner(Alignment("none", SHAPE, SHAPE), "cascade")


def test_each_photo_comes_in_its_turn_with_its_faces_or_its_error(aligner, tmp_path):
    photos = [
        Photo(orl_path(1, 1)),
        Photo(tmp_path / "missing.png"),
        Photo(Path("two"), image=scene((5, 1, 2, 40, 100), (1, 1, 1.5, 400, 120))),
        Photo(Path("nobody"), image=scene(size=(300, 200))),
        Photo(orl_path(2, 1)),
    ]
    steps = []
    found = list(scan(photos, aligner, quiet=True, progress=lambda *step: steps.append(step)))
    assert [each.photo for each in found] == photos
    assert [len(each.faces) for each in found] == [1, 0, 2, 0, 1]
    assert [bool(each.error) for each in found] == [False, True, False, False, False]
    assert [bool(each.tried) for each in found] == [False, False, False, True, False]
    assert steps == [("Reading photos", done, 5) for done in range(1, 6)]


def test_a_photo_without_a_face_is_an_error_where_one_must_be_chosen(aligner):
    photos = [Photo(Path("nobody"), image=scene(size=(300, 200)))]
    with pytest.warns(eigenfaces.Notice, match="nobody, which is 300x200 among crops of 92x112"):
        (found,) = scan(photos, aligner, choose=every_face)
    assert not found.as_skipped().unreadable


def test_the_loader_flattens_each_face_row_by_row_into_a_column(aligner, tmp_path):
    photos = [Photo(orl_path(1, 1), "a"), Photo(tmp_path / "x", "b"), Photo(orl_path(3, 1), "c")]
    with pytest.warns(eigenfaces.Notice, match="skipped"):
        faces = face_matrix(photos, aligner)
    expected = np.column_stack([orl_face(1, 1).ravel(), orl_face(3, 1).ravel()])
    np.testing.assert_array_equal(faces.matrix, expected)
    assert (faces.labels, [each.name for each in faces.skipped]) == (["a", "c"], ["b"])


def test_an_upload_is_not_taken_for_the_indexed_file_of_its_name(aligner, tmp_path):
    photos = [Photo(orl_path(1, 1)), Photo(orl_path(1, 1), image=orl_face(2, 1))]
    for _ in range(2):
        file, upload = scan(photos, aligner, tmp_path / "index")
        np.testing.assert_array_equal(file.faces[0].image, orl_face(1, 1))
        np.testing.assert_array_equal(upload.faces[0].image, orl_face(2, 1))


@pytest.mark.parametrize("command", ["find", "group", "embed", "load_faces"])
def test_many_broken_files_give_one_notice(command, small_model, tmp_path):
    heap = copy_orl(tmp_path / "heap", [2], [5, 6])
    for number in range(15):
        (heap / "s2" / f"broken{number}.jpg").write_bytes(b"not a photo")
    arguments = ["s2", heap] if command == "find" else [heap]
    options = {} if command == "load_faces" else {"model": small_model}
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        result = getattr(eigenfaces, command)(*arguments, detector="none", **options)
    told = [str(each.message) for each in notices if "skipped" in str(each.message)]
    assert (told, len(result.skipped)) == (["15 photos were skipped"], 15)


def test_photos_that_go_before_their_groups_are_saved_give_one_notice(tmp_path):
    heap = copy_orl(tmp_path / "heap", [2, 6], range(1, 7))
    grouping = eigenfaces.group(heap, detector="none", min_size=1)
    shutil.rmtree(heap)
    with pytest.warns(eigenfaces.Notice) as notices:
        grouping.save(tmp_path / "people")
    assert [str(each.message) for each in notices] == ["12 photos were skipped"]


def test_a_crowd_is_counted_in_full_though_only_some_faces_are_compared():
    places = [(n + 1, 1, 1, 20 + n % 8 * 112, 20 + n // 8 * 132) for n in range(40)]
    crowd = scene(*places, size=(920, 690))
    n_faces = len(eigenfaces.empty_model().recognize(crowd, detector="cascade"))
    with collecting_notices() as notices:
        eigenfaces.empty_model().enroll("Ada", crowd, detector="cascade")
    assert n_faces > 30
    assert any(f"has {n_faces} faces" in str(each) for each in notices)
