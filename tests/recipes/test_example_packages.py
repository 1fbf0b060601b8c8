"""The two packages in examples/, as pip installs them, through the commands."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from helpers import copy_orl, orl_path, scene

import eigenfaces

MODEL = "models/eigenfaces.npz"


@pytest.fixture(autouse=True)
def installed(example_packages, monkeypatch):
    monkeypatch.syspath_prepend(example_packages)


@pytest.fixture
def answer(cli):
    def run(*arguments):
        status, out, err = cli(*arguments, "--json")
        assert status == 0, err
        return json.loads(out.splitlines()[0])

    return run


@pytest.fixture
def people(tmp_path):
    return copy_orl(tmp_path / "people", range(1, 5), range(1, 4))


def test_hog_trains_and_is_studied(answer, people):
    hog = "--recipe", "hog"
    assert answer("train", "--faces", people, "--no-figures", *hog)["recipe"] == "hog"
    assert answer("recognize", orl_path(2, 1))["faces"][0]["name"] == "s2"
    assert answer("refit", "--recipe", "classic")["recipe"] == "classic"
    assert answer("refit", *hog)["accuracy"] > 0.5
    assert answer("evaluate", "--faces", people, "--folds", 3, *hog)["rank1"] > 0.7
    rows = answer("compare", "--faces", people, "--per-person", 2, "--recipe", "hog,classic")
    assert {row["recipe"] for row in rows["results"]} == {"hog", "classic"}


def test_hog_names_known_faces_and_few_strangers(pick):
    model = eigenfaces.train(pick(range(1, 26), range(1, 5)), recipe="hog")
    known, strangers = pick(range(1, 26), [9]), pick(range(26, 41), range(1, 7))
    assert np.mean(np.array([x.name for x in model.identify(known)]) == known.labels) > 0.4
    assert sum(x.name is not None for x in model.identify(strangers)) <= 1


def test_an_index_lends_a_plug_in_no_weights(answer, people, tmp_path):
    scene((2, 1, 1.5, 40, 20), size=(240, 220)).save(tmp_path / "a.png")
    eigenfaces.train(people, recipe="robust").save(MODEL)
    answer("find", "s2", "a.png", "--index", "index")
    answer("refit", "--recipe", "hog")
    expected = answer("recognize", "a.png")["faces"][0]["candidates"][0]
    for _ in range(2):
        found = answer("find", expected["name"], "a.png", "--index", "index")
        assert found["distance"] == pytest.approx(expected["distance"], abs=1e-5)


def test_dlib_names_people_from_one_photo(pick, monkeypatch, tmp_path):
    if python := os.environ.get("EIGENFACES_DLIB_PYTHON"):
        where = [python, "-c", "import sysconfig; print(sysconfig.get_path('platlib'))"]
        site = subprocess.check_output(where, text=True).strip()
        monkeypatch.setattr("sys.path", [*sys.path, site])
    elif not (find_spec("dlib") and find_spec("face_recognition_models")):
        pytest.skip("dlib is not installed, and EIGENFACES_DLIB_PYTHON is not set")
    eigenfaces.train(pick([1, 2, 3], [1]), recipe="dlib").save(tmp_path / "m.npz")
    model = eigenfaces.load(tmp_path / "m.npz")
    names = [match.name for match in model.identify(pick(range(1, 7), [3]))]
    assert names == ["s1", "s2", "s3", None, None, None]
    same = [eigenfaces.verify(orl_path(2, 1), orl_path(x, 3), recipe="dlib").same for x in (2, 4)]
    assert same == [True, False]


def test_a_recipe_may_be_named_for_one_run(answer, people, tmp_path):
    photo, hog = people / "s2" / orl_path(2, 1).name, ("--recipe", "hog")
    other = orl_path(2, 9)
    eigenfaces.train(people).save(MODEL)
    before, model = (tmp_path / MODEL).read_bytes(), eigenfaces.train(people, recipe="hog")
    expected = pytest.approx(model.recognize(other)[0].distance, abs=1e-5)
    assert answer("recognize", other, *hog)["faces"][0]["distance"] == expected
    assert answer("verify", *hog, photo, photo)["same"]
    assert not answer("verify", *hog, photo, orl_path(4, 1))["same"]
    assert answer("find", "s2", other, *hog)["distance"] == expected
    alone = eigenfaces.empty_model("hog").enroll("x", photo).recognize(other)[0].distance
    assert answer("find", photo, other, *hog)["distance"] == pytest.approx(alone, abs=1e-5)
    assert answer("tag", photo, "--dry-run", *hog)["names"] == ["s2"]
    assert (tmp_path / MODEL).read_bytes() == before


def test_the_page_starts_a_model_with_it_but_changes_none(cli, monkeypatch):
    monkeypatch.setattr("eigenfaces.web.server.serve", lambda *_, **__: None)
    assert cli("serve", "--recipe", "hog")[0] == 0
    assert eigenfaces.load(MODEL).settings.recipe == "hog"
    status, _, err = cli("serve", "--recipe", "robust")
    assert status == 1 and "refit --recipe robust" in err
