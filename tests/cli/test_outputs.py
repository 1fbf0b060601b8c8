"""One rule for every file that a command writes: ours is replaced, and another only if asked."""

import csv
import os
from pathlib import Path

import pytest
from helpers import copy_orl, orl_path
from PIL import Image

import eigenfaces
from eigenfaces.io.atomic import is_ours
from eigenfaces.plots.redraw import draw_figures

COMPARE = "compare --faces few --per-person 2 --repeats 1 --components 1,2 --figure"


@pytest.mark.parametrize(
    ("command", "file", "theirs"),
    [
        (
            "evaluate --faces few --folds 2 --report index.html",
            "index.html",
            "<!DOCTYPE html><p>Mine",
        ),
        ("evaluate --faces few --folds 2 --scores s.csv", "s.csv", "path,name,kind,fold,note\n"),
        ("plot --figures slides", "slides/gallery.png", "mine"),
        ("train --faces few --model m.npz --figures slides", "slides/variance.png", "mine"),
        (f"{COMPARE} c.svg", "c.svg", "<svg>Accuracy against components</svg>"),
        (f"{COMPARE} c.pdf", "c.pdf", "%PDF-1.4"),
        ("find s1 few --sheet sheet.jpg", "sheet.jpg", "mine"),
        ("embed few --output e.npz", "e.npz", "mine"),
        ("export e.yml", "e.yml", "%YAML:1.0\n---\nopencv_eigenfaces:\n   threshold: 1.\n"),
    ],
)
def test_only_our_own_file_is_replaced_unasked(
    cli, model, tmp_path, draw_only, command, file, theirs
):
    draw_only()
    copy_orl(tmp_path / "few", [1, 2, 3], range(1, 4))
    (path := tmp_path / file).parent.mkdir(exist_ok=True)
    path.write_text(theirs)
    before, refused = set(tmp_path.rglob("*")), cli(*command.split())
    assert (refused.code, refused.out, path.read_text()) == (1, "", theirs)
    assert ("--replace" in refused.err, set(tmp_path.rglob("*"))) == (True, before)
    assert cli(*command.split(), "--replace").code == 0
    first = path.stat().st_mtime_ns
    assert cli(*command.split()).code == 0
    assert path.stat().st_mtime_ns > first


def test_replace_stops_the_numbering_but_not_within_one_run(cli, model):
    photos = orl_path(1, 1), orl_path(2, 1)
    for _ in range(2):
        assert cli("recognize", *photos, "--annotate", "out", "--replace").code == 0
    assert sorted(os.listdir("out")) == [
        "1-annotated-2.png",
        "1-annotated-3.png",
        "1-annotated.png",
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_pictures_beside_a_model_are_marked_and_as_private_as_it(cli, model, people, draw_only):
    draw_only()
    (folder := model.with_name("eigenfaces-figures")).mkdir()
    Image.new("RGB", (9, 9)).save(folder / "reconstruction.png")  # as release 0.1.0 left it
    (folder / "reconstruction.png").chmod(0o644)
    assert cli("train", "--faces", people).code == 0
    assert cli("recognize", orl_path(1, 1), "--explain", folder).code == 0
    found = [(is_ours(path), path.stat().st_mode & 0o777) for path in folder.iterdir()]
    assert found == [(True, 0o600)] * 6


def test_a_removal_through_the_library_erases_the_figures(model):
    (folder := model.with_name("eigenfaces-figures")).mkdir()
    (folder / "gallery.png").write_text("s1")
    eigenfaces.load(model).enroll("Ada", orl_path(30, 1)).save(model)
    assert os.listdir(folder) == ["gallery.png"]
    eigenfaces.load(model).remove("s1").save(model)
    assert os.listdir(folder) == []


def test_figures_of_someone_removed_meanwhile_are_not_written(model):
    stale, folder = eigenfaces.load(model), model.with_name("eigenfaces-figures")
    eigenfaces.remove_from(model, "s1")
    with pytest.raises(eigenfaces.ModelError, match="changed meanwhile"):
        draw_figures(stale, model, folder, replace=False)
    assert not folder.exists()


@pytest.mark.skipif(os.name != "posix", reason="needs odd file names")
def test_a_name_stays_text_in_csv_whatever_separates_the_cells(cli, tmp_path):
    names = ["x;=2+2", "=2+2", 'x; "@A1', "a\x1b[31mb", "y\t=1", "z\n=1"]
    copy_orl(tmp_path / "few", {name: person for person, name in enumerate(names, 1)}, [1, 2])
    cli("train", "--faces", "few", "--no-figures")
    cli("evaluate", "--faces", "few", "--folds", 2, "--scores", "s.csv")
    for text in (cli("recognize", "few", "--csv").out, Path("s.csv").read_text()):
        lines = text.splitlines()
        assert (len(lines), all(line.isprintable() for line in lines)) == (13, True)
        for separator in ",;":
            cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
            assert not [cell for cell in cells if cell.lstrip(' "').startswith(("=", "@"))]
