"""Both matchers, against brute force and scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from eigenfaces.matching.gallery import NearestFace, NearestMean
from eigenfaces.matching.scores import Probes
from eigenfaces.matching.search import METRICS

EACH_METRIC = pytest.mark.parametrize("metric", METRICS)
SPREADS = np.geomspace(50, 1, 7)
VARIANCES = SPREADS**2


def points(count, seed):
    return np.random.default_rng(seed).normal(size=(7, count)) * SPREADS[:, np.newaxis]


def gallery_of(metric, n_people=9):
    people = np.repeat(np.arange(n_people), np.arange(1, n_people + 1))
    people = np.random.default_rng(0).permutation(people)
    return NearestFace(points(len(people), 1), people, metric, VARIANCES)


def options(metric):
    return {"VI": np.diag(1 / (VARIANCES + VARIANCES.mean() / 10))} if metric == METRICS[2] else {}


def to_people(gallery, probes, metric):
    distances = cdist(probes.T, gallery.weights.T, metric, **options(metric))
    return np.array([distances[:, gallery.people == x].min(1) for x in set(gallery.people)]).T


@EACH_METRIC
def test_the_nearest_face_is_scikit_learns(metric):
    gallery, probes = gallery_of(metric), points(30, 2)
    peer = NearestNeighbors(algorithm="brute", metric=metric, metric_params=options(metric) or None)
    expected_distances, expected_faces = peer.fit(gallery.weights.T).kneighbors(probes.T, 1)
    faces, distances = gallery.nearest(probes, gallery.distances(probes).argmin(1, keepdims=True))
    np.testing.assert_array_equal(faces, expected_faces)
    np.testing.assert_allclose(distances, expected_distances)


@EACH_METRIC
def test_distances_to_people_are_those_of_brute_force_across_blocks(metric):
    gallery, probes = gallery_of(metric), points(100_000, 2)
    blocks = [block for _, block in gallery.distances_to_people(probes)]
    assert len(blocks) > 1
    np.testing.assert_allclose(np.vstack(blocks), to_people(gallery, probes, metric), atol=1e-9)


@EACH_METRIC
def test_an_enrolled_face_is_at_distance_zero_from_itself(metric):
    gallery = gallery_of(metric)
    faces, distances = gallery.nearest(gallery.weights, gallery.people[:, np.newaxis])
    np.testing.assert_array_equal(faces[:, 0], np.arange(45))
    np.testing.assert_allclose(distances, 0, atol=1e-12)


@pytest.mark.parametrize("n_people", [1, 2, 3, 4, 9])
def test_the_score_is_the_ratio_to_the_next_three_people_or_to_a_blank(n_people):
    gallery, random = gallery_of("cosine", n_people), np.random.default_rng(3)
    probes = Probes(points(20, 2), *random.uniform(500, 9000, (2, 20)))
    squares = to_people(gallery, probes.weights, "sqeuclidean") + probes.residuals[:, np.newaxis]
    for (probe, person), score in np.ndenumerate(gallery.scores(probes)):
        others = [*sorted(np.delete(squares[probe], person)), *[probes.contrasts[probe]] * 3]
        assert score == pytest.approx(np.log(np.mean(others[:3]) / squares[probe, person]))


def test_a_barred_person_is_as_if_not_enrolled():
    gallery, probes = gallery_of("cosine", 4), Probes(points(20, 2), np.ones(20), np.full(20, 5e3))
    kept = gallery.people < 3
    without = NearestFace(gallery.weights[:, kept], gallery.people[kept], "cosine", VARIANCES)
    scores = gallery.scores(probes, barred=np.full(20, 3))
    np.testing.assert_allclose(scores[:, :3], without.scores(probes))
    assert (scores[:, 3] == -np.inf).all()


def test_a_person_is_the_mean_of_their_faces_but_for_those_omitted():
    faces, probes = normalize(points(6, 1), axis=0), points(20, 2)
    gallery = NearestMean(faces, np.array([0, 1, 0, 1, 0, 2]), "cosine", VARIANCES, omitted=(4, 5))
    means = [faces[:, own].mean(axis=1) for own in ([0, 2], [1, 3], [5])]
    np.testing.assert_allclose(gallery.distances(probes), cdist(probes.T, means, "cosine"))
    assert 4 not in gallery.nearest(faces, np.zeros((6, 1), int))[0]
