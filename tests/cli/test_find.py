"""Looking for one person in a heap of photos."""

import gc

import numpy as np
import pytest
from helpers import copy_orl, orl_face, orl_path, scene
from PIL import Image

import eigenfaces
from eigenfaces.plots.sheet import contact_sheet_figure


@pytest.fixture
def heap(tmp_path):
    """Three new photos each of two enrolled people and three strangers."""
    return copy_orl(tmp_path / "heap", [2, 6, 21, 22, 23], [5, 6, 7]).name


def people_in(done):
    return [line["path"].replace("\\", "/").split("/")[1] for line in done.lines]


def test_faces_are_ranked_by_their_distance_to_that_person(cli, model, heap, tmp_path):
    done = cli("find", "s6", heap, "--top", 5, "--json")
    assert (done.code, people_in(done)[:3]) == (0, ["s6"] * 3)
    assert set(done.lines[0]) == {"path", "box", "distance", "stranger_rate", "status"}
    recognized = cli("recognize", heap, "--top", 12, "--json").lines
    distances = sorted(
        (each["distance"], line["path"])
        for line in recognized
        for each in line["faces"][0]["candidates"]
        if each["name"] == "s6"
    )
    assert [(line["distance"], line["path"]) for line in done.lines] == [
        (pytest.approx(distance, abs=1e-4), path) for distance, path in distances[:5]
    ]


def test_someone_else_who_is_enrolled_is_not_a_match(cli, model, heap):
    done = cli("find", "s6", heap, "--json")
    known = [
        who
        for who, line in zip(people_in(done), done.lines, strict=True)
        if line["status"] == "known"
    ]
    assert set(known) == {"s6"}


def test_a_photo_needs_no_model(cli, heap, tmp_path):
    done = cli("find", orl_path(22, 1), heap, "--top", 3, "--json")
    assert (done.code, people_in(done)) == (0, ["s22"] * 3)
    assert not (tmp_path / "models").exists()


def test_each_face_of_a_group_is_ranked(cli, tmp_path):
    scene((1, 1, 2, 40, 100), (5, 1, 1.5, 400, 120)).save(tmp_path / "example.png")
    scene((5, 2, 1.5, 40, 100), (1, 3, 2, 400, 120)).save(tmp_path / "party.png")
    for face, on_the_left in ((1, [False, True]), (2, [True, False])):
        flags = "--face", face, "--detector", "cascade", "--json"
        lines = cli("find", "example.png", "party.png", *flags).lines
        assert [line["box"][0] < 300 for line in lines] == on_the_left


def test_the_search_goes_on_past_a_bad_file(cli, model, heap, tmp_path):
    (tmp_path / heap / "s2" / "1.jpg").touch()
    done = cli("find", "s6", "missing.png", heap)
    assert (done.code, len(done.out.splitlines())) == (1, 1 + 15)
    assert "1.jpg is empty" in done.err
    assert "2 files could not be read" in done.err


def test_a_wrong_name_gets_a_suggestion(cli, model, heap):
    done = cli("find", "S11", heap)
    assert (done.code, done.out, "did you mean s11?" in done.err) == (1, "", True)


@pytest.mark.parametrize("name", ["sheet.png", "sheet.JPG"])
def test_a_sheet_replaces_only_a_sheet_and_is_not_searched(cli, model, heap, tmp_path, name):
    sheet = tmp_path / heap / name
    _, second = (cli("find", "s6", heap, "--top", 2, "--sheet", sheet) for _ in range(2))
    assert (second.code, "searched 15 faces in 15 photos" in second.err) == (0, True)
    with Image.open(sheet) as image:
        assert image.format == {"sheet.png": "PNG", "sheet.JPG": "JPEG"}[name]
    Image.fromarray(orl_face(1, 1)).save(sheet)
    photo, done = sheet.read_bytes(), cli("find", "s6", heap, "--sheet", sheet)
    assert (done.code, done.out, sheet.read_bytes()) == (1, "", photo)


def test_the_sheet_shows_the_faces_in_order(small_model):
    photos = [orl_face(21, 1), orl_face(6, 1), orl_face(6, 9)]
    search = eigenfaces.find("s6", photos, model=small_model, top=2, captions=["a", "$b$", "c"])
    figure = contact_sheet_figure(search)
    np.testing.assert_array_equal([each.get_array() for each in figure.axes[0].images], photos[1:])
    texts = [each.get_text() for each in figure.texts]
    assert texts[:4] == [
        "Most like s6",
        "2 of 3 faces in 3 photos, likeliest first",
        "1. yes",
        "$b$",
    ]


def test_only_the_best_faces_are_held(small_model):
    held = []

    def count_matches(task, done, total):
        if done in (1, total):
            held.append(sum(type(each) is eigenfaces.Match for each in gc.get_objects()))

    photos = [orl_path(person, photo) for person in range(1, 41) for photo in range(5, 10)]
    eigenfaces.find("s6", photos, model=small_model, top=3, progress=count_matches)
    assert held[1] - held[0] < 25  # those of the threads' queue, and not all 200
