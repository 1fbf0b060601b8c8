"""The index: the same answers from fewer reads, and nothing kept that should be gone."""

import os
import shutil
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import copy_orl, orl_face, orl_path, scene

import eigenfaces
from eigenfaces.faces import scan
from eigenfaces.faces.index import open_index


@pytest.fixture
def heap(tmp_path):
    return copy_orl(tmp_path / "heap", [2, 6, 21], [5, 6, 7])


@pytest.fixture
def index(tmp_path):
    return tmp_path / "faces.db"


@pytest.fixture
def reads(monkeypatch):
    """The photos that are decoded."""
    paths, read_image = [], scan.read_image

    def spy(path, **options):
        paths.append(path)
        return read_image(path, **options)

    monkeypatch.setattr(scan, "read_image", spy)
    return paths


@pytest.fixture
def find(small_model, heap):
    def run(model=small_model, detector="cascade", **options):
        search = eigenfaces.find("s6", heap, model=model, detector=detector, **options)
        return [each.to_dict() for each in search.found]

    return run


def test_any_recipe_answers_from_the_index_as_without(each_small_model, find, heap, index, reads):
    scene((6, 9, 2, 40, 100), (2, 9, 1.5, 400, 120)).save(heap / "two.png")
    scene().save(heap / "nobody.png")
    expected = find(each_small_model)
    assert find(each_small_model, index=index) == expected
    reads.clear()
    assert (find(each_small_model, index=index), reads) == (expected, [])


def test_one_index_serves_one_model_after_another(find, dozen, heap, index):
    scene((6, 9, 2, 40, 100)).save(heap / "photo.png")
    models = [
        eigenfaces.train(dozen.select(range(20, 48))),
        eigenfaces.train(dozen),
        eigenfaces.train(dozen, recipe="robust"),
        eigenfaces.train(dozen, recipe="robust", skip_components=3),
        eigenfaces.train(dozen).refit(shape=(56, 46)),
    ]
    for model in models:
        for detector in "cascade", "none":
            assert find(model, detector, index=index) == find(model, detector)


def test_group_find_and_tag_share_one_reading(tmp_path, index, reads):
    (photos := tmp_path / "photos").mkdir()
    for photo in 1, 2, 3:
        scene((6, photo, 2, 40, 100)).save(photos / f"{photo}.png")
    model = eigenfaces.empty_model().enroll("Ada", scene((6, 4, 2, 40, 100)))
    reads.clear()
    eigenfaces.group(photos, index=index)
    assert eigenfaces.find("Ada", photos, model=model, index=index).faces == 3
    tagged = eigenfaces.tag(photos, model=model, index=index)
    assert ([each.added for each in tagged], len(reads)) == ([("Ada",)] * 3, 3)


def test_only_new_and_changed_photos_are_read(find, heap, index, reads):
    find(index=index)
    changed, new = heap / "s2" / "5.pgm", heap / "new.pgm"
    before = changed.stat()
    shutil.copy(orl_path(6, 8), changed)  # of the same size
    shutil.copy(orl_path(6, 9), new)
    if sys.platform != "win32":  # which has no time of change
        os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    reads.clear()
    found = find(index=index)
    assert (sorted(reads), found) == ([new, changed], find())


def test_an_interrupted_run_resumes(find, index, reads, monkeypatch):
    spy = scan.read_image

    def interrupted(path, **options):
        if path.parent.name == "s21":
            raise KeyboardInterrupt
        return spy(path, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(scan, "read_image", interrupted)
        find(index=index)
    reads.clear()
    find(index=index)
    assert [path.parent.name for path in reads] == ["s21"] * 3


def test_a_deleted_photo_leaves_no_trace(find, heap, index, tmp_path):
    photo = shutil.copy(orl_path(30, 1), heap / "secret.pgm")
    traces = [b"secret", *(row.tobytes() for row in orl_face(30, 1)[::20])]
    find(index=index)
    assert sum(trace in index.read_bytes() for trace in traces) >= 5
    photo.unlink()
    find(index=index)
    assert not any(trace in index.read_bytes() for trace in traces)
    assert sorted(tmp_path.iterdir()) == [index, heap]


def test_photos_that_a_run_does_not_ask_for_are_kept(find, small_model, heap, index, reads):
    find(index=index)
    eigenfaces.find("s6", heap / "s2", model=small_model, detector="cascade", index=index)
    find(index=index)
    assert len(reads) == 9


def test_a_moved_or_copied_folder_is_not_read_again(small_model, heap, index, reads, tmp_path):
    def distances(folder):
        search = eigenfaces.find("s6", folder, model=small_model, index=index)
        return [(each.path.relative_to(folder), each.match.distance) for each in search.found]

    expected = distances(heap)
    assert distances(moved := heap.rename(tmp_path / "moved")) == expected
    assert distances(shutil.copytree(moved, tmp_path / "copied")) == expected
    assert len(reads) == 9


def test_a_photo_that_is_moved_and_then_deleted_leaves_no_trace(small_model, heap, index, tmp_path):
    eigenfaces.find("s6", heap, model=small_model, index=index)
    eigenfaces.find("s6", heap.rename(moved := tmp_path / "moved"), model=small_model, index=index)
    traces = [row.tobytes() for row in orl_face(21, 5)[::20]]
    assert any(trace in index.read_bytes() for trace in traces)
    shutil.rmtree(moved / "s21")
    eigenfaces.find("s6", moved, model=small_model, index=index)
    assert not any(trace in index.read_bytes() for trace in [b"s21/", *traces])


def test_an_unplugged_disk_keeps_its_faces(small_model, heap, index, reads, tmp_path):
    eigenfaces.find("s6", heap / "s21", model=small_model, index=index)
    (heap / "s21").rename(tmp_path / "unplugged")
    eigenfaces.find("s6", heap / "s2", model=small_model, index=index)
    (tmp_path / "unplugged").rename(heap / "s21")
    eigenfaces.find("s6", heap / "s21", model=small_model, index=index)
    assert len(reads) == 6


def test_a_photo_that_changes_as_it_is_read_is_not_remembered(find, heap, index, monkeypatch):
    photo, read_image, expected = heap / "s2" / "5.pgm", scan.read_image, find()

    def swapping(path, **options):
        if path == photo:
            photo.write_bytes(orl_path(30, 1).read_bytes())
            os.utime(photo, (1, 1))
        return read_image(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(scan, "read_image", swapping)
        find(index=index)
    shutil.copy(orl_path(2, 5), photo)
    assert find(index=index) == expected


def test_several_runs_can_make_one_index(tmp_path):
    together = threading.Barrier(3, timeout=60)

    def make(number):
        together.wait()
        with open_index(tmp_path / f"{number // 3}.db", str(number)):
            pass

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(make, range(30)))
    for path in tmp_path.iterdir():
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("SELECT count(*) FROM alignments").fetchone() == (3,)


def test_an_index_of_the_release_is_emptied_and_used(find, index):
    with closing(sqlite3.connect(index)) as database:
        database.executescript(
            f"PRAGMA application_id = {int.from_bytes(b'EgFi')};"
            "CREATE TABLE alignments (alignment PRIMARY KEY, space);"
            "CREATE TABLE photos (path, alignment, state, faces, tried, images, weights);"
            "INSERT INTO photos (path) VALUES ('secret');"
        )
    assert (find(index=index), b"secret" in index.read_bytes()) == (find(), False)


def test_another_face_space_rebuilds_it(find, index, reads):
    find(index=index)
    with closing(sqlite3.connect(index)) as database, database:
        database.execute("UPDATE alignments SET space = 'an earlier one'")
    find(index=index)
    assert len(reads) == 18


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_its_owner_may_read_it(find, index):
    index.touch(0o644)
    find(index=index)
    assert index.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("kind", ["text", "database"])
def test_a_foreign_file_is_left_alone(find, index, kind):
    if kind == "text":
        index.write_text("notes")
    else:
        with closing(sqlite3.connect(index)) as database:
            database.execute("CREATE TABLE photos (path)")
    before = index.read_bytes()
    with pytest.raises(eigenfaces.InputError, match="not an eigenfaces index"):
        find(index=index)
    assert index.read_bytes() == before


def test_a_damaged_index_is_named_with_the_cure(find, index):
    find(index=index)
    os.truncate(index, 9000)
    with pytest.raises(eigenfaces.InputError, match=r"faces\.db cannot be used.*delete it"):
        find(index=index)
