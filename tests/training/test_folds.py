"""Cross-validation: who is left out, and that the fit really does not see them."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

import eigenfaces
from eigenfaces import Faces
from eigenfaces.recipes.recipe import Settings, recipe_named
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.subspace.fisher import fit_fisher
from eigenfaces.training.sampling import N_FOLDS, SampleIndex


def index_of(counts):
    people = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(0).integers(0, 256, (len(people), 8, 8), np.uint8)
    return SampleIndex.of(Faces.from_images(noise, people))


def test_everyone_is_a_stranger_once_and_every_spare_photo_is_held_once():
    index = index_of([1, 2, 3, 4, 5, 11, 1, 7])
    strangers, held = np.array([index.fold(number) for number in range(N_FOLDS)]).swapaxes(0, 1)
    assert (strangers.sum(axis=0) == 1).all()
    np.testing.assert_array_equal(held.sum(axis=0), ~np.isin(index.people, [0, 6]))
    assert not (strangers & held).any()


@pytest.mark.parametrize("number", range(N_FOLDS))
def test_a_stranger_leaves_whole_and_everyone_else_keeps_a_photo(number):
    index = index_of([1, 2, 3, 4, 5, 11, 1, 7])
    strangers, held = index.fold(number)
    assert set(index.people[~strangers & ~held]) == set(range(8)) - set(index.people[strangers])


def test_near_copies_are_held_out_together_and_count_once(pick):
    faces = pick([1], [1, 2, 1, 1])
    noisy = faces.images + np.random.default_rng(0).normal(0, 3, faces.images.shape)
    index = SampleIndex.of(Faces.from_images(noisy.clip(0, 255), faces.labels))
    held = np.array([index.fold(number)[1] for number in range(N_FOLDS)])
    assert held[:, 0].tolist() == held[:, 2].tolist() == held[:, 3].tolist() != held[:, 1].tolist()
    assert index.distinct.sum() == 2


def test_a_balanced_sample_shares_its_places_evenly():
    index = index_of([50, 2, 9, 30])
    assert np.bincount(index.people[index.balanced(20)]).tolist() == [6, 2, 6, 6]


@pytest.mark.parametrize("number", [0, 4])
@pytest.mark.parametrize("recipe", ["classic", "fisher"])
def test_a_fold_equals_a_fresh_fit_to_only_the_faces_that_it_may_see(dozen, recipe, number):
    rows, seen = dozen.matrix.T.astype(float), ~np.logical_or(*SampleIndex.of(dozen).fold(number))
    faces = TrainingSet(dozen.images, dozen.people)
    probes, variances = recipe_named(recipe).fit_fold(faces, seen, Settings(recipe))
    pca = PCA(0.9 if recipe == "classic" else seen.sum() - 1, svd_solver="full").fit(rows[seen])
    expected = pca.transform(rows)
    if recipe == "classic":
        residuals = np.square(rows - pca.inverse_transform(expected)).sum(axis=1)
        np.testing.assert_allclose(probes.residuals, residuals, rtol=1e-6)
    else:
        expected = expected @ fit_fisher(expected[seen].T, dozen.people[seen])
    for metric in ("cosine", "euclidean"):  # both, as one ignores scale and one the origin
        found = pdist(probes.weights.T, metric)
        np.testing.assert_allclose(found, pdist(expected, metric), atol=1e-3 * found.mean())
    np.testing.assert_allclose(variances, expected[seen].var(axis=0), rtol=1e-3)


def test_a_higher_rate_gives_higher_thresholds(dozen, small_model):
    lenient = eigenfaces.train(dozen, far=0.2).calibration
    assert lenient.threshold > small_model.threshold
    assert lenient.verify_threshold > small_model.calibration.verify_threshold
    assert small_model.calibration.cautious and not lenient.cautious
