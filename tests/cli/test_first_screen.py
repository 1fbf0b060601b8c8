"""What `train` and its neighbours tell a newcomer is true, and agrees between commands."""

import pickle
import re
import shlex
import shutil
from dataclasses import replace

import pytest
from helpers import orl_path

import eigenfaces
from eigenfaces import evaluation, plots

pytestmark = pytest.mark.filterwarnings("ignore::eigenfaces.Notice")
TRAIN = "train", "--no-figures", "--faces"


def lines(done):
    return {line[:12].strip(): line[12:] for line in done.out.splitlines()}


@pytest.fixture(scope="module")
def photos(pick):
    """Faces as if a detector had found them."""
    faces = pick(range(1, 5), range(1, 5))
    alignment = replace(faces.alignment, detector="cascade")
    return replace(faces, alignment=alignment, detected=(True,) * len(faces))


def test_train_tells_the_story_of_dual_pca(cli, people):
    told = lines(cli(*TRAIN, people, "--holdout", 1, "--model", "my model.npz"))
    (info,) = cli("info", "--json", "--model", "my model.npz").lines
    assert told["Faces"].startswith("12 people with 3 photos each")
    assert told["Matrix"].startswith("10,304 x 36:")
    dual = r"the 36 x 36 Gram matrix, .* in [\d,]+ ms, in place of 10,304 x 10,304"
    assert re.fullmatch(dual, told["Dual PCA"])
    assert told["Eigenfaces"].startswith(f"{info['components']} kept")
    figures = [f"{share:.1%}" for share in (info["accuracy"], 1 - info["refused"])]
    assert re.findall(r"[\d.]+%", told["Self-test"]) == figures
    assert not re.search(r"0\.\d{3}", told["Names"])  # no one distance decides
    suggested = cli(*shlex.split(told["Next"])[1:])
    assert (suggested.code, str(people / "s1" / "4.pgm") in suggested.out) == (0, True)


def test_the_time_is_measured_and_never_stored(dozen, tmp_path, monkeypatch):
    stored = []
    for step in (1, 7):
        monkeypatch.setattr(
            "eigenfaces.training.fitting.perf_counter", iter(range(0, 99, step)).__next__
        )
        model = eigenfaces.train(dozen)
        assert model.pca_seconds == 2 * step
        model.save(tmp_path / "m.npz")
        stored.append((tmp_path / "m.npz").read_bytes())
    assert stored[0] == stored[1]
    assert pickle.loads(pickle.dumps(model)).pca_seconds is None


def test_more_faces_than_pixels_claim_no_saving(cli, people):
    told = lines(cli(*TRAIN, people, "--size", "4x5"))
    assert re.fullmatch(r"the 48 x 48 .* ms; the covariance is only 20 x 20", told["Dual PCA"])


def test_a_sample_is_called_one_and_only_once(cli, people, monkeypatch):
    monkeypatch.setattr("eigenfaces.training.fitting.MOST_FITTED", 36)
    told = lines(cli(*TRAIN, people))
    assert re.fullmatch("10,304 x 36: .* a sample of the 48 faces", told["Matrix"])
    assert told["Dual PCA"].startswith("the 36 x 36 ")
    assert "sample" not in cli("rename", "s1", "Ada").err


def test_one_photo_claims_no_decomposition(cli, tmp_path):
    (tmp_path / "one" / "Ada").mkdir(parents=True)
    shutil.copy(orl_path(1, 1), tmp_path / "one" / "Ada")
    told = lines(cli(*TRAIN, "one"))
    assert "Dual PCA" not in told
    assert "population's" in told["Eigenfaces"]
    assert told["Self-test"].startswith("none")


def test_robust_gives_the_eigenfaces_no_credit_and_prints_its_own_threshold(cli, people):
    told = lines(cli(*TRAIN, people, "--recipe", "robust", "--components", 2))
    assert re.fullmatch("2 kept, .* only drawn, not matched", told["Eigenfaces"])
    model = eigenfaces.load("models/eigenfaces.npz")
    (match,) = model.recognize(orl_path(30, 1))
    assert f"under {match.threshold:.3f}," in told["Names"]
    drawn = plots.eigenfaces_figure(model), plots.gallery_figure(model)
    for figure in (*drawn, plots.explanation_figure(model, match)):
        assert any("drawn" in text.get_text() for text in figure.texts)


@pytest.mark.parametrize(
    "option",
    [{"n_components": 2}, {"variance": 0.9}, {"skip_components": 1}, {"normalize": "equalize"}],
)
def test_an_option_of_the_eigenfaces_chooses_classic(photos, option):
    with pytest.warns(eigenfaces.Notice, match="so the recipe is classic"):
        model = eigenfaces.train(photos, **option)
    assert model.remove("s1").settings.recipe == "classic"
    assert evaluation.compare(photos, per_person=2, **option).results[0]["recipe"] == "classic"


def test_a_named_recipe_outlasts_such_an_option(photos):
    usual = eigenfaces.train(photos, metric="euclidean", far=0.1)
    assert usual.settings.recipe == "robust"
    with pytest.warns(eigenfaces.Notice, match="so the recipe is classic"):
        assert usual.refit(n_components=2).settings.recipe == "classic"
    named = usual.refit(recipe="robust", n_components=2)
    assert named.refit(n_components=3).settings.recipe == "robust"


def test_evaluate_asks_for_no_repair_of_a_model_that_it_drops(cli, people, tmp_path):
    shutil.copy(orl_path(2, 5), shutil.copytree(people, tmp_path / "p") / "s1" / "5.pgm")
    assert "moved or confirmed" in cli(*TRAIN, "p").err
    for split in (["--folds", 2], ["--probes", people]):
        done = cli("evaluate", "--faces", "p", "--components", 99, *split)
        assert "moved or confirmed" not in done.err
        assert "99 components were asked for" in done.err
        assert ("self-test" in done.out) == ("--folds" in split)


def test_a_change_says_only_what_changed(cli, model):
    photo = cli("photos", "--json").lines[0]["photos"][0]["id"]
    for change in (["confirm", photo], ["rename", "s1", "Ada"], ["remove", "s2"]):
        assert len(cli(*change).out.splitlines()) == 1
    assert "Doubt" not in cli("photos").out
