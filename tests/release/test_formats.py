"""Models that were saved by any release keep working. See tests/fixtures/README.md."""

import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import ORL, ROOT, orl_path

import eigenfaces

FIXTURES = ROOT / "tests" / "fixtures"
RECORDED = {
    f"{listing.stem}-{recipe}": recorded
    for listing in sorted(FIXTURES.glob("format-?.json"))
    for recipe, recorded in json.loads(listing.read_bytes()).items()
}
KEPT = "recipe", "detector", "names", "counts", "shape", "components", "metric", "far"
EACH_MODEL = pytest.mark.parametrize("name", RECORDED)


@pytest.fixture
def path(name, tmp_path):
    return Path(shutil.copy(FIXTURES / f"{name}.npz", tmp_path))


@EACH_MODEL
def test_it_opens_whole(path, name):
    model, recorded = eigenfaces.load(path), RECORDED[name]
    assert [model.info()[key] for key in KEPT] == [recorded["info"][key] for key in KEPT]
    with np.load(path) as file:
        np.testing.assert_array_equal(model.faces.images, file["faces"])
        assert list(map(Path, json.loads(file["paths"].tobytes()))) == model.faces.paths
    if "photos" in recorded:
        assert [x.id for x in model.photos()] == [x["id"] for x in recorded["photos"]]


@EACH_MODEL
def test_it_names_whom_it_named_and_no_stranger(path, name):
    model = eigenfaces.load(path)
    for photo, recorded in RECORDED[name]["answers"].items():
        (match,) = model.recognize(ORL / photo, far=0.05)
        person = Path(photo).parent.name
        assert match.name == person if recorded["name"] == person else match.name in (None, person)


@pytest.mark.parametrize("name", [each for each in RECORDED if each < "format-3"])
def test_an_old_model_is_refitted_with_a_notice_and_written_only_when_it_is_changed(path):
    before = path.read_bytes()
    with pytest.warns(eigenfaces.Notice, match="was refitted from its faces") as notices:
        model = eigenfaces.load(path)
    assert (len(notices), path.read_bytes()) == (1, before)
    eigenfaces.update(path, lambda model: model.refit())
    with warnings.catch_warnings(action="error"):
        assert eigenfaces.load(path).photos() == model.photos()


@EACH_MODEL
@pytest.mark.parametrize("refit", [True, False])
def test_it_can_be_enrolled_into(path, refit):
    eigenfaces.enroll_into(path, "Ada", [orl_path(30, 1), orl_path(30, 2)], refit=refit)
    model = eigenfaces.load(path)
    assert [model.recognize(orl_path(person, 1))[0].name for person in (30, 2)] == ["Ada", "s2"]


@pytest.mark.parametrize("name", [f"format-{n}-imported" for n in (1, 2, 3)])
def test_an_imported_model_has_no_faces_and_answers_by_its_own_numbers(path):
    with warnings.catch_warnings(action="error"):
        model = eigenfaces.load(path)
    (match,) = model.recognize(orl_path(2, 7))
    with np.load(path) as file:
        weights = file["components"].T @ (match.face.ravel() - file["mean"])
        expected = np.linalg.norm(file["weights"].T - weights, axis=1).min()
        threshold = json.loads(file["description"].tobytes())["calibration"]["threshold"]
    assert (match.distance, match.threshold) == pytest.approx((expected, threshold))
    assert (model.has_faces, match.candidates[0].name, match.stranger_rate) == (False, "s2", None)


def test_format_3_keeps_what_was_confirmed_and_edited():
    faces = eigenfaces.load(FIXTURES / "format-3-classic.npz").faces
    assert (faces.confirmed, faces.edited) == ({faces.ids[-1]}, {faces.ids[-1]})


def test_format_3_keeps_what_was_found_in_a_photo_and_doubted():
    model = eigenfaces.load(FIXTURES / "format-3-fisher.npz")
    assert [x.path.name for x in model.photos() if x.doubt] == ["misfiled.pgm"]
    assert [x.path.name for x in model.photos() if model.faces.detected[x.index]] == ["photo.png"]


@pytest.mark.parametrize("recipe", ["classic", "robust"])
def test_format_4_keeps_its_memory_and_its_keys_still_fit_their_photos(recipe):
    model = eigenfaces.load(FIXTURES / f"format-4-{recipe}.npz")
    matches = [
        model.recognize(orl_path(*each), person="s3")[0] for each in [(3, 1), (3, 7), (4, 7)]
    ]
    assert [match.decision for match in matches] == ["enrolled", "rejected", "dismissed"]
    assert [model.memory.was_removed(name) for name in ("s6", "s7")] == [True, False]
    assert [x.path.parent.name for x in model.photos("s5") if x.doubt] == ["s20", "s20"]
