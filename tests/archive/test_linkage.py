"""Average linkage, against SciPy's."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from eigenfaces.archive.linkage import average_linkage


def clusters(labels):
    return {tuple(np.flatnonzero(labels == each)) for each in labels}


@pytest.mark.parametrize("n_photos", [None, 150])
@pytest.mark.parametrize("seed", range(3))
def test_the_clusters_are_scipys_with_the_faces_of_a_photo_far_apart(seed, n_photos):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(25, 12))[random.integers(25, size=600)]
    rows += 0.8 * random.normal(size=rows.shape)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    distances, photos = pdist(rows, "cosine"), None
    if n_photos:
        photos = random.integers(n_photos, size=600)
        distances += 1e9 * (pdist(photos[:, np.newaxis]) == 0)
    expected = fcluster(linkage(distances, "average"), 1 - 0.4, "distance")
    assert clusters(average_linkage(rows, 0.4, photos=photos)) == clusters(expected)


@pytest.mark.parametrize(
    ("one", "other", "count"), [(0.55, 0.55, 1), (0.55, 0.8, 1), (0.8, 0.8, 2)]
)
def test_the_cosine_that_two_clusters_need_may_follow_their_cohesions(one, other, count):
    cosines = np.kron([[one, 0.5], [0.5, other]], np.ones((10, 10)))
    np.fill_diagonal(cosines, 1)
    rows = np.linalg.cholesky(cosines)
    labels = average_linkage(rows, 0.42, needed=lambda *both: 0.75 * np.minimum(*both))
    assert len(set(labels)) == count
