"""Looking for one person in a heap of photos."""

import shutil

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
    assert set(done.lines[0]) == {"path", "box", "distance", "stranger_rate", "status", "decision"}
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


@pytest.fixture
def couple(tmp_path):
    """Photos of Ada and Bob, alone and together, and a model that knows them from others."""
    model = eigenfaces.empty_model()
    for name, person in ("Ada", 1), ("Bob", 5):
        scenes = [scene((person, photo, 1.5, 40, 40), size=(240, 240)) for photo in (1, 3, 7)]
        model = model.enroll(name, scenes)
    model.save(tmp_path / "models" / "eigenfaces.npz")
    (folder := tmp_path / "couple").mkdir()
    for name, pair in {"both": (1, 5), "ada": (1, 21), "bob": (22, 5)}.items():
        placed = (pair[0], 4, 1.5, 30, 40), (pair[1], 4, 1.5, 230, 40)
        scene(*placed, size=(400, 240)).save(folder / f"{name}.png")
    return folder


def test_with_keeps_only_the_photos_that_show_both(cli, couple, tmp_path):
    cli("find", "Ada", couple, "--output", "ada")
    done = cli("find", "Ada", couple, "--with", "Bob", "--output", "both", "--json")
    assert [(line["path"], line["status"], line["box"][0] < 200) for line in done.lines] == [
        (str(couple / "both.png"), "known", True)
    ]
    copies = [sorted(x.name for x in (tmp_path / name).glob("*.png")) for name in ("ada", "both")]
    assert copies == [["ada.png", "both.png"], ["both.png"]]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["s6", "--with", "S11"], 1, "did you mean s11?"),
        ([orl_path(6, 1), "--with", "s2"], 1, "only enrolled people"),
        (["s6", "--fdr", 0.1, "--far", 0.1], 2, "not both"),
        (["s6", "--output", "models/eigenfaces.npz"], 1, "a file is in the way"),
    ],
)
def test_a_search_that_cannot_be_done_is_refused(cli, model, heap, arguments, code, said):
    done = cli("find", *arguments, heap)
    assert (done.code, done.out, said in done.err) == (code, "", True)


def files_in(folder):
    return {x.name: x.read_bytes() for x in folder.iterdir() if not x.name.startswith(".")}


def test_every_yes_is_copied_once_and_over_nothing(cli, model, tmp_path):
    photos, output = [orl_path(6, x).read_bytes() for x in (1, 2, 3)], tmp_path / "out"
    for year, (name, photo) in enumerate(zip(["a.pgm", "a.pgm", "A.pgm"], photos, strict=True)):
        (tmp_path / "all" / str(year)).mkdir(parents=True)
        (tmp_path / "all" / str(year) / name).write_bytes(photo)
    shutil.copy(orl_path(21, 1), tmp_path / "all")
    output.mkdir()
    (output / "a.pgm").write_bytes(b"mine")
    done = cli("find", "s6", "all", "--top", 1, "--output", output)
    expected = files_in(output)
    assert sorted(expected.values()) == sorted([b"mine", *photos])
    assert (len({name.lower() for name in expected}), "copied 3 photos" in done.err) == (4, True)
    expected["renamed.pgm"] = expected.pop("a-2.pgm")
    (output / "a-2.pgm").rename(output / "renamed.pgm")
    done = cli("find", "s6", "all", "--output", output)
    assert (files_in(output), "copied 0 photos" in done.err) == (expected, True)


def test_copies_are_searched_only_on_request(cli, model, tmp_path):
    copy_orl(tmp_path / "all", [6, 21], [1, 2])
    cli("find", "s6", "all", "--output", "all/s21")  # among the user's own photos
    assert "in 4 photos" in cli("find", "s6", "all").err
    assert "in 4 photos" in cli("find", "s6", "all/s6", "all/s21", "--output", "all/s21").err
    assert "in 4 photos" in cli("find", "s6", "all/s21").err


def test_thorough_finds_someone_in_the_background(cli, couple, tmp_path):
    """A large face ends the first look, which has shrunk the other one past finding."""
    scene((21, 1, 8, 100, 20), (1, 4, 0.6, 4400, 500), size=(4800, 960)).save(tmp_path / "far.png")
    usual, thorough = (cli("find", "Ada", "far.png", "--json", *x) for x in ([], ["--thorough"]))
    assert [line["box"][0] > 4000 for line in usual.lines] == [False]
    assert (thorough.lines[0]["box"][0] > 4000, thorough.lines[0]["status"]) == (True, "known")
