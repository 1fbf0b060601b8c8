"""From a heap of photos to a trained model, with no names given."""

import errno
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import copy_orl, orl_path, scene
from PIL import Image

import eigenfaces
from eigenfaces.archive.grouping import group_scanned
from eigenfaces.detection.aligner import Aligner
from eigenfaces.detection.detectors import get_detector
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import find_photos
from eigenfaces.io.images import read_image

WHOLE = "--detector", "none"


@pytest.fixture
def heap(tmp_path):
    """Four photos of an enrolled person, three of a stranger, and one of another."""
    for person, photos in {6: [5, 6, 7, 8], 22: [1, 2, 3], 35: [1]}.items():
        copy_orl(tmp_path / "heap", [person], photos)
    return "heap"


def summary(done):
    (result,) = done.lines
    groups = [
        (each["name"], [Path(face["path"]).parent.name for face in each["faces"]])
        for each in result["groups"]
    ]
    return groups, result["ungrouped"]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_needs_no_model_and_counts_a_photo_once(cli, heap):
    done = cli("group", heap, "heap/s35", "heap/../heap/s35", *WHOLE, "--json")
    assert (done.code, summary(done)) == (0, ([(None, ["s6"] * 4), (None, ["s22"] * 3)], 1))
    assert done.lines[0]["groups"][0]["faces"][0]["box"] == [0, 0, 92, 112]
    assert summary(cli("group", heap, *WHOLE, "--json", "--min-size", 5)) == ([], 8)


def test_a_model_of_any_recipe_names_whom_it_knows(cli, heap, each_small_model):
    each_small_model.save("m.npz")
    done = cli("group", heap, "--model", "m.npz", "--json", "--index", "faces.db")
    assert summary(done) == ([("s6", ["s6"] * 4), (None, ["s22"] * 3)], 1)


def test_the_default_model_is_used_and_a_given_one_must_exist(cli, heap, model):
    assert summary(cli("group", heap, *WHOLE, "--json"))[0][0][0] == "s6"
    done = cli("group", heap, "--model", "missing.npz")
    assert (done.code, "missing.npz" in done.err) == (1, True)


def test_it_goes_on_past_a_bad_file(cli, heap):
    done = cli("group", heap, "missing.png", *WHOLE, "--json")
    assert (done.code, len(summary(done)[0]), "missing.png" in done.err) == (1, 2, True)


def test_a_heap_without_faces_writes_nothing(cli, tmp_path):
    scene().save(tmp_path / "wall.png")
    done = cli("group", "wall.png", "--output", "people", "--json")
    assert (done.code, summary(done), (tmp_path / "people").exists()) == (0, ([], 0), False)


def test_a_couple_who_are_never_apart_are_learned_apart(cli, tmp_path, each_detector):
    (tmp_path / "heap").mkdir()
    for photo in 1, 2, 3:
        couple = scene((22, photo, 2.2, 100, 100), (6, photo, 1.6, 290, 130))
        couple.save(tmp_path / "heap" / f"{photo}.png")
    done = cli("group", "heap", "--output", "people", "--json", "--detector", each_detector)
    for number, group in enumerate(done.lines[0]["groups"], 1):
        name = "left" if group["faces"][0]["box"][0] < 250 else "right"
        (tmp_path / "people" / f"group-{number}").rename(tmp_path / "people" / name)
    pictures = list(tmp_path.glob("people/*/*.jpg"))
    detector = get_detector(each_detector)
    assert [len(detector.detect(read_image(each).grey)) for each in pictures] == [1] * 6
    model = eigenfaces.train("people", detector=each_detector)
    probe = scene((22, 4, 2.2, 20, 100), (6, 4, 1.6, 400, 130))
    assert [match.name for match in model.recognize(probe)] == ["left", "right"]


def test_a_second_run_keeps_the_sorting_unless_told_to_replace_it(cli, heap, tmp_path):
    command, people = ("group", heap, *WHOLE, "--output", "people"), tmp_path / "people"
    cli(*command)
    (people / "group-1").rename(people / "Ada")
    own = shutil.copy(orl_path(6, 1), people / "Ada")
    snapshot = people / "Ada" / "20260314-091502-118_1_Ada.jpg"
    shutil.copy(next(people.glob("Ada/*.jpg")), snapshot)
    before, done = files_in(people), cli(*command)
    assert (done.code, "--replace" in done.err, files_in(people)) == (1, True, before)
    done = cli("group", "people", "--output", "people", "--replace")
    assert (done.code, files_in(people)) == (1, before)
    assert cli(*command, "--replace").code == 0
    assert set(files_in(people / "Ada")) == {Path(own), snapshot}
    assert len(files_in(people)) == 2 + 7 + 1  # and the folder's mark


def test_any_names_become_different_folders_that_training_finds(tmp_path):
    names = [
        "../up",
        "a/b",
        "a:b",
        "Ada",
        "ADA",
        "CON",
        ".",
        "group-09",
        None,
        "é" * 300,
        "Zoë O'B",
    ]
    face = eigenfaces.GroupFace(orl_path(1, 1), (0, 0, 92, 112))
    groups = [eigenfaces.Group(name, (face,)) for name in names]
    folders = eigenfaces.Grouping(tuple(groups), 0, (), ()).save(tmp_path / "people")
    assert {each.parent for each in folders} == {tmp_path / "people"}
    assert len({each.name.casefold() for each in folders}) == len(names)
    assert (folders[5].name, folders[-1].name) == ("_CON", "Zoë O'B")
    assert len(eigenfaces.load_faces(tmp_path / "people", detector="none").paths) == len(names)
    with Image.open(next(folders[0].iterdir())) as picture:
        assert picture.mode == "RGB"


def test_an_export_with_each_photo_three_times_is_as_one_copy(cli, heap, tmp_path):
    for photo in list(tmp_path.glob("heap/*/*.pgm")):
        shutil.copy(photo, photo.with_stem(f"{photo.stem} copy"))
        Image.open(photo).save(photo.with_suffix(".jpg"), quality=85)
    done = cli("group", heap, *WHOLE, "--json", "--output", "people")
    assert summary(done) == ([(None, ["s6"] * 12), (None, ["s22"] * 9)], 3)
    assert len(list(tmp_path.glob("people/group-1/*"))) == 8  # exact copies share a picture


def test_a_dismissed_group_stays_away_though_its_person_comes_back(cli, heap, tmp_path):
    cli("group", heap, *WHOLE, "--output", "people")
    assert cli("reject", "people/group-1").code == 0
    copy_orl(tmp_path / "heap", [6], [1, 2, 3])
    (tmp_path / "heap").rename(tmp_path / "moved")
    assert summary(cli("group", "moved", *WHOLE, "--json")) == ([(None, ["s22"] * 3)], 8)


def test_the_advice_with_a_model_adds_a_person_and_keeps_the_others(cli, heap, model):
    before = eigenfaces.load(model).names
    done = cli("group", heap, "--output", "people")
    assert "train" not in done.err
    assert f"`eigenfaces enroll NAME {Path('people/group-2')}`" in done.err
    cli("enroll", "Grace", "people/group-2")
    assert set(eigenfaces.load(model).names) == {*before, "Grace"}
    done = cli("group", heap, "--output", "more", "--json")
    assert [name for name, _ in summary(done)[0]] == ["s6", "Grace"]
    assert "nobody is new" in done.err


def test_cut_outs_are_passed_over_unless_their_folder_is_named(cli, heap):
    first = cli("group", ".", *WHOLE, "--output", "people", "--json")
    again = cli("group", ".", *WHOLE, "--output", "people", "--replace", "--json")
    assert (again.code, again.lines) == (0, first.lines)
    assert "in 7 photos" in cli("group", "people", *WHOLE).err


def test_thorough_reaches_every_search(cli, heap, model, monkeypatch):
    asked, search = [], Aligner.faces

    def noting(aligner, picture, *, thorough=False):
        asked.append(thorough)
        return search(aligner, picture)

    monkeypatch.setattr(Aligner, "faces", noting)
    assert cli("group", heap, *WHOLE, "--thorough").code == 0
    assert set(asked) == {True}


def test_scanned_faces_are_grouped_and_split_without_their_photos(heap, tmp_path):
    photos, aligner = find_photos(tmp_path / heap), eigenfaces.empty_model().aligner("none")
    scanned = list(scan(photos, aligner, weigh=True))
    shutil.rmtree(tmp_path / heap)
    one, other = group_scanned(scanned).groups
    halves = eigenfaces.Group("Ada", other.faces + one.faces).split()
    assert halves == (one, other)


@pytest.mark.parametrize(("x", "n_groups"), [(0, 1), (5, 2)])
def test_bystanders_whom_the_edge_cuts_off_make_no_group(heap, tmp_path, x, n_groups):
    aligner = eigenfaces.empty_model().aligner("none")
    mains, others = (
        scan(find_photos(tmp_path / heap / s), aligner, weigh=True) for s in ("s6", "s22")
    )
    scanned = []
    for one, other in zip(list(mains)[1:], others, strict=True):
        main = replace(one.faces[0], box=(200, 0, 92, 112), prominence=2)
        bystander = replace(other.faces[0], box=(x, 50, 92, 112), prominence=1)
        scanned.append(replace(one, faces=[main, bystander], shape=(300, 400)))
    found = group_scanned(scanned, min_size=2)
    assert (len(found.groups), found.ungrouped) == (n_groups, 6 - 3 * n_groups)


@pytest.fixture
def sorting(tmp_path):
    """Two groups whose photos have the same file names, and the folder that they were saved in."""
    faces = [
        [eigenfaces.GroupFace(orl_path(x, y), (0, 0, 92, 112)) for y in (1, 2)] for x in (1, 2)
    ]
    groups = eigenfaces.Group("Ada", tuple(faces[0])), eigenfaces.Group(None, tuple(faces[1]))
    found = eigenfaces.Grouping(groups, 0, (), ())
    found.save(tmp_path / "people")
    return found, tmp_path / "people"


def test_no_two_pictures_of_the_whole_output_have_one_name(sorting):
    assert len({each.name for each in sorting[1].glob("*/*.jpg")}) == 4


@pytest.mark.parametrize(("call", "n_calls"), [("os.fsync", 2), *(("rename", n) for n in range(6))])
def test_a_failure_at_any_point_of_replacing_changes_nothing(sorting, monkeypatch, call, n_calls):
    found, people = sorting
    (people / "group-2").rename(people / "Bob")
    before, calls = (files_in(people), set(people.iterdir())), iter(range(99))
    real = os.fsync if call == "os.fsync" else Path.rename

    def failing(*arguments):
        if next(calls) == n_calls:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(call if call == "os.fsync" else "pathlib.Path.rename", failing)
    with pytest.raises(eigenfaces.EigenfacesError, match=r"no space.*nothing was changed"):
        found.save(people, replace=True)
    assert (files_in(people), set(people.iterdir())) == before


def test_replacing_clears_what_a_file_manager_or_a_killed_run_left(sorting):
    found, people = sorting
    before = set(files_in(people))
    (people / ".eigenfaces-writing-x").mkdir()
    litter = "Ada/.DS_Store", "group-2/Thumbs.db", "Ada/.00001-1.jpg.0123abcd.part.jpg"
    for each in (*litter, ".eigenfaces-writing-x/00001-1.jpg"):
        (people / each).write_bytes(b"left")
    assert [each.name for each in found.save(people, replace=True)] == ["Ada", "group-2"]
    assert set(files_in(people)) == before


def test_a_users_own_photo_stays_with_its_person_and_joins_no_other(sorting):
    found, people = sorting
    own = [Path(shutil.copy(orl_path(1, 3), people / each)) for each in ("Ada", "group-2")]
    assert [each.name for each in found.save(people, replace=True)] == ["Ada", "group-2-2"]
    assert all(each.exists() for each in own)


def test_a_person_keeps_their_folder_however_its_accents_are_stored(sorting):
    found, people = sorting
    shutil.copy(orl_path(1, 3), (people / "Ada").rename(people / "Zoe\u0308"))
    groups = eigenfaces.Group("Zo\xeb", found.groups[0].faces), *found.groups[1:]
    eigenfaces.Grouping(groups, 0, (), ()).save(people, replace=True)
    assert sorted(len(list(each.iterdir())) for each in people.glob("[!.]*")) == [2, 3]
