"""Clustering, against SciPy's, and naming the clusters."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from eigenfaces.archive.clustering import cluster, name_groups


@pytest.mark.parametrize("n_photos", [None, 150])
@pytest.mark.parametrize("seed", range(5))
def test_the_groups_are_scipys_with_the_faces_of_a_photo_far_apart(seed, n_photos):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(25, 12))[random.integers(25, size=600)]
    rows += 0.8 * random.normal(size=rows.shape)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    photos = random.integers(n_photos, size=600) if n_photos else np.arange(600)
    distances = pdist(rows, "cosine") + 1e9 * (pdist(photos[:, np.newaxis]) == 0)
    labels = fcluster(linkage(distances, "average"), 1 - 0.4, "distance")
    groups = cluster(rows, photos, 1, cosine=0.4, cohesion=1)
    assert {tuple(each) for each in groups} == {tuple(np.flatnonzero(labels == x)) for x in labels}
    assert list(map(len, groups)) == sorted(map(len, groups), reverse=True)


@pytest.mark.parametrize(("within", "sizes"), [(0.55, [20]), (0.9, [10, 10])])
def test_one_likeness_joins_loose_groups_but_not_tight_ones(within, sizes):
    cosines = np.kron([[within, 0.5], [0.5, within]], np.ones((10, 10)))
    np.fill_diagonal(cosines, 1)
    assert list(map(len, cluster(np.linalg.cholesky(cosines), range(20)))) == sizes


def test_copies_are_one_group_and_small_groups_are_left_out():
    rows = np.eye(3)[[0, 1, 1, 2, 1, 0, 1]]
    assert [list(each) for each in cluster(rows, range(7))] == [[1, 2, 4, 6]]


@pytest.mark.parametrize("n_faces", [0, 1])
def test_too_few_faces_give_no_group(n_faces):
    assert cluster(np.ones((n_faces, 1)), list(range(n_faces))) == []


def named(groups, names, photos):
    matches = [SimpleNamespace(name=None if name == "." else name) for name in names]
    return [(x, list(y)) for x, y in name_groups(list(map(np.array, groups)), matches, photos)]


def test_a_group_needs_a_majority_and_groups_of_one_name_are_joined():
    found = named([[0, 1, 2, 3], [4, 5, 6], [7, 8]], "BB..AA.AA", range(9))
    assert found == [("A", [4, 5, 6, 7, 8]), (None, [0, 1, 2, 3])]


def test_two_faces_of_a_photo_never_get_one_name():
    found = named([[0, 1, 2], [3, 4, 5]], "AA.AAA", [0, 1, 2, 2, 3, 4])
    assert found == [(None, [0, 1, 2]), ("A", [3, 4, 5])]
