"""`eigenfaces recognize` on awkward photos and folders."""

import csv
import os
import re
import shutil

import numpy as np
import pytest
from helpers import orl_path, scene
from PIL import Image

import eigenfaces


def test_far_moves_the_line_between_known_and_unknown(cli, model):
    photos = [orl_path(person, 9) for person in range(1, 25)]
    known = []
    for far in (0.001, 0.2):
        faces = [
            line["faces"][0] for line in cli("recognize", *photos, "--json", "--far", far).lines
        ]
        known.append(sum(face["status"] == "known" for face in faces))
        assert all((face["status"] == "known") == (face["stranger_rate"] < far) for face in faces)
    assert known[0] < known[1]
    assert cli("recognize", photos[0], "--far", 0.1, "--threshold", 0).code == 2


def test_a_probable_face_is_a_hint_in_the_table_and_in_the_last_columns(cli, model):
    arguments = "recognize", orl_path(3, 1), "--threshold", 0, "--top", 1
    table = cli(*arguments)
    assert table.out.splitlines()[1].split()[1:3] == ["probably", "s3"]
    assert "not under the threshold of 0.000" in table.out
    assert "not a name" in table.err
    (row,) = csv.DictReader(cli(*arguments, "--csv").out.splitlines())
    assert list(row)[-3:] == ["error", "stranger_rate", "probably"]
    assert (row["status"], row["name"], row["probably"]) == ("unknown", "", "s3")
    assert float(row["stranger_rate"]) < 0.01


def test_each_answer_gives_what_settled_it(cli, model):
    enrolled, rejected, dismissed, new = (orl_path(2, number) for number in (1, 7, 8, 9))
    cli("reject", rejected, "--name", "s2")
    cli("reject", dismissed)
    table = cli("recognize", enrolled, rejected, dismissed, new).out
    rows = [re.split(r"  +", line)[1:3] for line in table.splitlines()[1:]]
    assert rows[0] == ["s2", "this very face is enrolled"]
    assert rows[1][1].startswith("you rejected this face as s2")
    assert rows[2] == ["unknown", "you dismissed this face as nobody"]
    (match,) = eigenfaces.load(model).recognize(new)
    one_in = int(re.search(r"1 in ([\d,]+) strangers", rows[3][1])[1].replace(",", ""))
    assert one_in == pytest.approx(min(1 / match.stranger_rate, 1000), rel=0.06)


def test_a_model_of_nobody_says_so_and_gives_no_distance(cli):
    eigenfaces.empty_model().save("empty.npz")
    scene((1, 1, 1.5, 40, 20), size=(260, 220)).save("photo.png")
    done = cli("recognize", "photo.png", "--model", "empty.npz", "--csv")
    (row,) = csv.DictReader(done.out.splitlines())
    assert (done.code, row["status"], row["distance"]) == (0, "unknown", "")
    assert "nobody is enrolled in empty.npz" in done.err
    assert "unknown" in cli("recognize", "photo.png", "--model", "empty.npz").out


def test_a_faceless_photo_says_what_was_tried(cli, model):
    Image.new("L", (200, 100)).save("wall.png")
    tried = "tried cascade at every quarter turn"
    (row,) = cli("recognize", "wall.png", "--detector", "cascade").out.splitlines()[1:]
    assert " ".join(row.split()) == f"wall.png no face found {tried}"
    as_json = cli("recognize", "wall.png", "--detector", "cascade", "--json")
    assert as_json.lines == [{"path": "wall.png", "error": None, "faces": []}]
    assert as_json.err == f"note: no face was found in wall.png ({tried})\n"


def test_thorough_finds_a_face_on_its_side_beside_an_upright_one(cli, model):
    halves = (np.array(scene((n, 1, 1.5, 40, 20), size=(220, 220))) for n in (1, 5))
    Image.fromarray(np.hstack([next(halves), np.rot90(next(halves))])).save("two.png")

    def nearest(*options):
        (line,) = cli("recognize", "two.png", "--json", *options).lines
        return sorted(
            (face["box"][0] > 220, face["candidates"][0]["name"]) for face in line["faces"]
        )

    assert (True, "s5") not in nearest()
    assert nearest("--thorough") == [(False, "s1"), (True, "s5")]


def test_drawings_of_a_folders_photos_are_left_out(cli, model, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("ada.pgm", "subject01.happy", "map-annotated.png"):
        shutil.copy(orl_path(1, 1), tmp_path / "in" / name)
    first = cli("recognize", "in", "--json", "--annotate", "in")
    cli("recognize", "in/ada.pgm", "--annotate", "in/out", "--explain", "in/out")
    again = cli("recognize", "in", "--json")
    assert len(first.lines) == 3
    assert again.lines == first.lines
    assert "and 2 more: drawn by eigenfaces" in again.err
    assert len(cli("recognize", "in/ada.pgm", "in/ada-annotated.png", "--json").lines) == 2


def test_a_folder_that_cannot_be_opened_fails_in_its_turn(cli, model, tmp_path, monkeypatch):
    (tmp_path / "locked").mkdir()
    scandir = os.scandir

    def refusing(path):  # permissions do not bind an administrator
        if os.path.basename(path) == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    done = cli("recognize", orl_path(1, 1), "locked", orl_path(2, 1), "--json")
    assert done.code == 1
    assert [[face["name"] for face in line["faces"]] for line in done.lines] == [["s1"], [], ["s2"]]
    assert "locked cannot be read (Permission denied)" in done.err
