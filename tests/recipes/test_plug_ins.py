"""A recipe from another package: what it gets, and whom it can harm."""

import pickle
import sys
from dataclasses import replace
from math import inf

import numpy as np
import pytest
from helpers import copy_orl, orl_path
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

import eigenfaces
from eigenfaces import Embedder, Prior, RecipeError

MODEL = "models/eigenfaces.npz"


def profiles(face):
    """The mean of each row and column."""
    assert face.dtype == np.uint8
    return np.r_[face.mean(axis=0), face.mean(axis=1)]


def rows(faces):
    return np.array(list(map(profiles, faces.images)))


EMBEDDER = Embedder(profiles, Prior(0.99, 0.001, inf), Prior(0.99, 0.001, inf))
BOTH_KINDS = pytest.mark.parametrize("recipe", [profiles, EMBEDDER], ids=["function", "embedder"])


@pytest.fixture
def train(declare):
    def train(faces, recipe=profiles, **options):
        declare(recipe)
        return eigenfaces.train(faces, recipe="own", **options)

    return train


def test_a_function_is_matched_in_the_pca_of_its_features(train, dozen, pick, small_model):
    model, probes = train(dozen, n_components=10, normalize="standardize"), pick(range(1, 21), [9])
    pca = PCA(10, svd_solver="full").fit(rows(dozen))
    expected = cdist(pca.transform(rows(probes)), pca.transform(rows(dozen)), "cosine").min(axis=1)
    np.testing.assert_allclose([x.distance for x in model.identify(probes)], expected, atol=1e-4)
    assert model.space.mean.shape == small_model.space.mean.shape  # it still shows eigenfaces


def test_an_embedder_is_matched_with_each_persons_mean(train, dozen, pick):
    units = rows(dozen) / np.linalg.norm(rows(dozen), axis=1, keepdims=True)
    probes = pick(range(1, 21), [9])
    expected = cdist(rows(probes), units.reshape(12, 4, -1).mean(axis=1), "cosine").min(axis=1)
    found = train(dozen, EMBEDDER).identify(probes)
    np.testing.assert_allclose([x.distance for x in found], expected, atol=1e-5)


@BOTH_KINDS
def test_it_answers_the_same_when_saved_or_pickled(train, recipe, dozen, pick, tmp_path, recwarn):
    model, probes = train(dozen, recipe), pick(range(1, 21), [9])
    model.save(tmp_path / "m.npz")
    recwarn.clear()
    for copy in (eigenfaces.load(tmp_path / "m.npz"), pickle.loads(pickle.dumps(model))):
        assert (copy.identify(probes), copy.info()) == (model.identify(probes), model.info())
    assert not recwarn and b"own:RECIPE" not in (tmp_path / "m.npz").read_bytes()


def test_its_gallery_is_audited(train, dozen, pick):
    model = train(dozen.joined(replace(pick([2], [8]), labels=["s1"])))
    assert [(x.index, x.looks_like) for x in model.photos() if x.doubt] == [(48, "s2")]


@BOTH_KINDS
def test_its_gallery_may_have_one_photo_or_none(train, recipe, pick):
    model = train(face := pick([2], [1]), recipe)
    assert model.identify(face)[0].name == "s2"
    assert model.remove("s2").identify(face)[0].status == "unknown"


@pytest.mark.parametrize("people, photos", [(1, 1), (1, 5), (2, 1), (5, 1), (12, 4)])
def test_few_strangers_are_named_at_any_scale_or_offset(train, pick, people, photos):
    gallery = pick(range(1, people + 1), range(1, photos + 1))
    strangers, rates = pick(range(13, 41), range(1, 6)), []
    for scale, offset in (1, 0), (1e-40, 0), (1e30, 0), (1, 1e9):
        model = train(gallery, lambda face, a=scale, b=offset: a * profiles(face) + b)
        rates.append([x.stranger_rate for x in model.identify(strangers)])
    np.testing.assert_allclose(rates, [rates[0]] * 4, atol=1e-3)
    assert np.mean(np.array(rates) < 0.01) <= 0.015


@pytest.mark.parametrize("recipe", [lambda x: x, lambda x: replace(EMBEDDER, describe=x)])
def test_changed_features_are_fitted_afresh(train, declare, recipe, dozen, pick, tmp_path):
    train(dozen, recipe(profiles)).save(tmp_path / "m.npz")
    expected = train(dozen, recipe(lambda face: profiles(face)[::-1]))
    with pytest.warns(eigenfaces.Notice, match="another version of own"):
        model = eigenfaces.load(tmp_path / "m.npz")
    probes = pick(range(1, 13), [9])
    assert model.identify(probes) == expected.identify(probes)
    model.save(tmp_path / "m.npz")
    declare(sys.modules["own"].RECIPE, version="2")
    with pytest.warns(eigenfaces.Notice, match="another version of own"):
        eigenfaces.load(tmp_path / "m.npz")


@pytest.mark.parametrize(
    "recipe, target, cause",
    [
        (None, "absent_module:RECIPE", "No module named"),
        (None, "own:absent", "AttributeError"),
        (42, None, "neither a function nor"),
        (lambda face: 1 / 0, None, "ZeroDivisionError"),
        (lambda face: sys.exit(3), None, "SystemExit"),
        (lambda face: None, None, "TypeError"),
        (lambda face: [], None, "the same features"),
        (lambda face: np.ones(9), None, "the same features"),
        (lambda face: profiles(face) * np.nan, None, "NaN"),
        (lambda face: profiles(face)[: face[0, 0]], None, "how many"),
    ],
)
def test_a_broken_one_harms_only_those_who_ask(declare, cli, pick, recipe, target, cause, tmp_path):
    declare(recipe, target=target)
    people = copy_orl(tmp_path / "people", {"Ada": 1, "Bob": 2}, [1, 2])
    status, out, err = cli("train", "--faces", people, "--recipe", "own")
    assert (status, out) == (1, "") and "'own' does not work" in err and cause in err
    assert not (tmp_path / MODEL).exists()
    declare(profiles, name="sound", package="sound")
    assert eigenfaces.train(pick([1, 2], [1, 2]), recipe="sound").names == ("s1", "s2")


def test_a_function_cannot_change_the_faces(train, dozen):
    def wiping(face):
        features, face[:] = profiles(face), 0
        return features

    assert np.array_equal(train(dozen, wiping).faces.images, dozen.images) and dozen.images.any()


def test_a_name_means_one_recipe(declare, dozen, small_model):
    declare(lambda face: 1 / 0, name="classic")
    assert eigenfaces.train(dozen, recipe="classic").threshold == small_model.threshold
    declare(profiles, package="one")
    declare(profiles, package="other")
    with pytest.raises(RecipeError, match="declared by both"):
        eigenfaces.train(dozen, recipe="own")


@pytest.mark.parametrize("recipe", ["os", "os:getcwd", "gallery_pca", "../robust"])
def test_a_name_is_never_imported(recipe, dozen):
    with pytest.raises(RecipeError, match="is not installed"):
        eigenfaces.train(dozen, recipe=recipe)


@pytest.mark.parametrize("fate", [{"name": "other"}, {"target": "absent_module:RECIPE"}])
@pytest.mark.parametrize(
    "command, recipe, names",
    [
        ("refit --recipe classic", "classic", ("Ada", "Bob")),
        ("remove Bob", "robust", ("Ada",)),
        ("train --faces people --no-figures", "classic", ("Ada", "Bob")),
    ],
)
def test_the_faces_outlive_their_recipe(
    train, declare, cli, fate, command, recipe, names, tmp_path
):
    train(copy_orl(tmp_path / "people", {"Ada": 1, "Bob": 2}, [1, 2]), far=0.05).save(MODEL)
    declare(profiles, **fate)
    status, _, err = cli("recognize", orl_path(1, 1))
    assert status == 1 and "refit --recipe" in err and "damaged" not in err
    assert ("'own' is not installed" if "name" in fate else "'own' does not work") in err
    assert cli(*command.split())[0] == 0
    model = eigenfaces.load(MODEL)
    assert (model.settings.recipe, model.names) == (recipe, names)
    assert model.settings.far == (0.01 if "train" in command else 0.05)
