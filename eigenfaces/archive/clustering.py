"""Sort faces by person with no names given: average linkage, in memory that grows linearly.

SciPy's and scikit-learn's keep every pair's distance, 6 GB for 40,000 faces, and cannot keep two
faces apart. But the mean cosine between two clusters is the dot product of their means, so only
the means are needed. Clusters that are each other's nearest can be merged in any order (Murtagh,
1983), so each round merges all such pairs.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

# The benchmark's `grouping` part shows what other values of these two give.
LINKING_COSINE = 0.42
USUAL_COHESION = 0.55
_BLOCK = 256  # clusters that are compared with all the others at a time


class Named(Protocol):
    """A face with the name that a model gave it, such as a `Match`."""

    @property
    def name(self) -> str | None: ...


def cluster(
    rows: np.ndarray,
    photos: ArrayLike,
    min_size: int = 3,
    *,
    cosine: float = LINKING_COSINE,
    cohesion: float = USUAL_COHESION,
) -> list[np.ndarray]:
    """Return the indices of each group's faces, the largest group first.

    Parameters
    ----------
    rows : array of shape (n_faces, n_components)
        Unit vectors, from `identity_rows`.
    photos : int array of shape (n_faces,)
        Which photo each face is in. Two faces of one photo are never in one group.
    min_size : int
        Smaller groups are left out.
    cosine : float
        Two groups are joined while the mean cosine between their faces is at least this.
    cohesion : float
        About the mean cosine within a group. Where it is higher, as with one camera in one room,
        different people look more alike too, so that group's cosines with others are discounted.
    """
    labels = _average_linkage(rows, np.unique(photos, return_inverse=True)[1], cosine, cohesion)
    order = labels.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return sorted((each for each in groups if len(each) >= min_size), key=len, reverse=True)


def name_groups(
    groups: Sequence[np.ndarray], matches: Sequence[Named], photos: ArrayLike
) -> list[tuple[str | None, np.ndarray]]:
    """Give a group the name that most of its faces got, and join the groups of one name.

    `matches` and `photos` have an entry for each face. Where two groups share a photo, only the one
    with more recognised faces gets the name. The largest group comes first.
    """
    photos = np.asarray(photos)
    votes = [Counter(matches[at].name for at in each).most_common(1)[0] for each in groups]
    named: dict[str, list[int]] = defaultdict(list)
    result: list[tuple[str | None, np.ndarray]] = []
    for (name, n_votes), faces in sorted(zip(votes, groups, strict=True), key=lambda x: -x[0][1]):
        if name and 2 * n_votes > len(faces) and set(photos[faces]).isdisjoint(photos[named[name]]):
            named[name].extend(faces)
        else:
            result.append((None, faces))
    result += [(name, np.sort(faces)) for name, faces in named.items()]
    return sorted(result, key=lambda each: (-len(each[1]), each[1][0]))


def _average_linkage(
    rows: np.ndarray, photos: np.ndarray, cosine: float, cohesion: float
) -> np.ndarray:
    """Label each face with the first face of its cluster."""
    n_faces = len(rows)
    means, sizes = np.array(rows, np.float32, order="C"), np.ones((n_faces, 1), np.float32)
    labels, nearest, scores = np.arange(n_faces), np.arange(n_faces), np.zeros(n_faces)
    growing = stale = np.arange(n_faces)
    while len(growing):
        seen_in = csr_array((np.ones(n_faces, bool), (labels, photos)), shape=(n_faces, n_faces))
        within = np.square(means).sum(axis=1, keepdims=True) - 1 / sizes  # less the self-pairs
        discounted = means / np.sqrt(np.maximum(within / cohesion, 1))
        others, showing = discounted[growing].T, seen_in[growing].T.tocsr()
        for start in range(0, len(stale), _BLOCK):
            block = stale[start : start + _BLOCK]
            cosines = discounted[block] @ others
            cosines[(seen_in[block] @ showing).nonzero()] = -np.inf  # as is each with itself
            nearest[block], scores[block] = growing[cosines.argmax(axis=1)], cosines.max(axis=1)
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
        labels = np.where(np.isin(labels, gone), nearest[labels], labels)
        growing = np.setdiff1d(growing, gone)
        stale = growing[~np.isin(nearest[growing], np.setdiff1d(growing, kept))]
    return labels
