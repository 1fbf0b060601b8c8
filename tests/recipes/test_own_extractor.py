"""Nothing between an extractor and an answer takes the features for pixels."""

import pickle
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

import eigenfaces
from eigenfaces.features.extractors import Extractor
from eigenfaces.recipes import RECIPES, classic, fisher


def profiles(images):
    """The mean of each row and column, from -0.5 to 0.5."""
    assert images.dtype == np.uint8 and len(images)
    return np.hstack([images.mean(axis=1), images.mean(axis=2)]).T.astype(np.float32) / 255 - 0.5


@pytest.fixture
def train(monkeypatch):
    def train(faces, like=classic, **options):
        recipe = replace(like.RECIPE, extractor=Extractor(profiles, lambda: "profiles 1"))
        monkeypatch.setitem(sys.modules, "eigenfaces.recipes.own", SimpleNamespace(RECIPE=recipe))
        monkeypatch.setattr("eigenfaces.recipes.recipe.RECIPES", (*RECIPES, "own"))
        return eigenfaces.train(faces, recipe="own", **options)

    return train


def test_it_matches_in_the_pca_of_its_features(train, dozen, pick, small_model):
    model, probes = train(dozen, n_components=10, normalize="standardize"), pick(range(1, 21), [9])
    enrolled, asked = (profiles(each.images).T.astype(float) for each in (dozen, probes))
    pca = PCA(10, svd_solver="full").fit(enrolled)
    expected = cdist(pca.transform(asked), pca.transform(enrolled), "cosine").min(axis=1)
    np.testing.assert_allclose([x.distance for x in model.identify(probes)], expected, atol=1e-4)
    residuals = np.square(asked - pca.inverse_transform(pca.transform(asked))).sum(axis=1)
    np.testing.assert_allclose(model.projection.probes(probes.images).residuals, residuals, 1e-3)
    assert model.space.mean.shape == small_model.space.mean.shape  # it still shows eigenfaces


@pytest.mark.parametrize("like", [classic, fisher], ids=["pca", "lda"])
def test_it_answers_the_same_when_saved_or_pickled(train, like, dozen, pick, tmp_path):
    model, probes = train(dozen, like), pick(range(1, 21), [9])
    model.save(tmp_path / "m.npz")
    for copy in (eigenfaces.load(tmp_path / "m.npz"), pickle.loads(pickle.dumps(model))):
        assert (copy.identify(probes), copy.info()) == (model.identify(probes), model.info())


def test_its_gallery_is_audited(train, dozen, pick):
    model = train(dozen.joined(replace(pick([2], [8]), labels=["s1"])))
    assert [(x.index, x.looks_like) for x in model.photos() if x.doubt] == [(48, "s2")]


def test_its_gallery_may_have_one_photo_or_none(train, pick):
    model = train(face := pick([2], [1]))
    assert model.identify(face)[0].name == "s2"
    assert model.remove("s2").identify(face)[0].status == "unknown"
