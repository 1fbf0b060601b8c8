"""Average linkage, in memory that grows linearly.

SciPy's and scikit-learn's keep every pair's distance, 6 GB for 40,000 faces, and cannot keep two
faces apart. But the mean cosine between two clusters is the dot product of their means, so only
the means are needed. Clusters that are each other's nearest can be merged in any order (Murtagh,
1983), so each round merges all such pairs.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from eigenfaces.runtime.threads import in_threads

_BLOCK = 256  # rows that are compared with all the others at a time


def average_linkage(
    rows: np.ndarray,
    cosine: float,
    *,
    photos: np.ndarray | None = None,
    needed: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
    luck: float = 0,
) -> np.ndarray:
    """Label each face with the first face of its cluster.

    Parameters
    ----------
    rows : array of shape (n_faces, n_components)
        Unit vectors.
    cosine : float
        Two clusters are joined while the mean cosine between their faces is at least this.
    photos : int array of shape (n_faces,), optional
        Which photo each face is in. Two faces of one photo are never joined.
    needed : callable, optional
        A higher cosine that pairs of clusters need, from the mean cosine within each.
    luck : float
        Taken off that mean for two or three faces, which were joined for being the most alike.
    """
    n_faces = len(rows)
    means, sizes = np.array(rows, np.float32, order="C"), np.ones((n_faces, 1), np.float32)
    labels, nearest, scores = np.arange(n_faces), np.arange(n_faces), np.zeros(n_faces)
    growing = stale = np.arange(n_faces)

    def search(block: np.ndarray, others: np.ndarray) -> None:
        cosines = means[block] @ others
        if needed:
            cosines *= cosine / needed(within[block, np.newaxis], within[growing]).clip(min=cosine)
        if photos is not None:
            cosines[(seen_in[block] @ showing).nonzero()] = -np.inf
        each = np.arange(len(block))
        cosines[each, growing.searchsorted(block)] = -np.inf
        best = cosines.argmax(axis=1)
        nearest[block], scores[block] = growing[best], cosines[each, best]

    while len(growing):
        if photos is not None:
            seen_in = csr_array((np.ones(n_faces, bool), (labels, photos)))
            showing = seen_in[growing].T.tocsr()
        within = _cohesions(means, sizes[:, 0]) - np.float32(luck) * (sizes[:, 0] <= 3)
        in_threads(partial(search, others=means[growing].T), blocks(stale))
        # A mean is no nearer than the nearest of its parts, so a lone cluster is finished.
        growing = growing[scores[growing] >= cosine]
        if not len(growing):
            break
        best = growing[scores[growing].argmax()]
        nearest[nearest[best]] = best  # as it is, but for ties and rounding
        mutual = growing[nearest[nearest[growing]] == growing]
        kept = np.unique(np.minimum(mutual, nearest[mutual]))
        gone = nearest[kept]
        sums = sizes[kept] * means[kept] + sizes[gone] * means[gone]
        sizes[kept] += sizes[gone]
        means[kept] = sums / sizes[kept]
        labels[gone] = kept
        labels = labels[labels]
        growing = growing[labels[growing] == growing]
        unchanged = np.zeros(n_faces, bool)
        unchanged[growing], unchanged[kept] = True, False
        stale = growing[~unchanged[nearest[growing]]]
    return labels


def _cohesions(means: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The mean cosine within each cluster, or 0 for a single face."""
    with_the_others = sizes * np.einsum("ij,ij->i", means, means) - 1
    return with_the_others / np.maximum(sizes - 1, 1)


def blocks(indices: np.ndarray) -> list[np.ndarray]:
    """Parts so short that comparing one with every face takes little memory."""
    return [indices[start : start + _BLOCK] for start in range(0, len(indices), _BLOCK)]
