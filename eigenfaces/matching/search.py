"""The nearest-neighbour search in eigenspace. It is exact: every probe meets every face."""

import numpy as np

from eigenfaces.subspace.projection import squared_lengths, unit_columns

METRICS = COSINE, EUCLIDEAN, MAHALANOBIS = ("cosine", "euclidean", "mahalanobis")
_MAHALANOBIS_RIDGE = 0.1  # of the mean variance, so that the weakest axes do not amplify noise


def nearest_neighbours(probes: np.ndarray, faces: np.ndarray, people: np.ndarray) -> np.ndarray:
    """The squared distance from each probe to each person's nearest face, (n_probes, n_people).

    `probes` (k, n_probes) and `faces` (k, n_faces) are weights, and `people` (n_faces,) says whose
    each face is. The least entry of a row is the probe's nearest neighbour, and names it.
    """
    # 1. Measure from every probe to every face.
    squares = squared_distances(probes, faces)

    # 2. Put each person's faces side by side, and keep the least of each run.
    by_person, counts = people.argsort(kind="stable"), np.bincount(people)
    least = np.minimum.reduceat(squares[:, by_person], counts.cumsum() - counts, axis=1)
    return least.astype(np.float64)


def squared_distances(probes: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """|p - g|^2 = |p|^2 + |g|^2 - 2 p'g, so one matrix product gives all (n_probes, n_faces)."""
    squares = (-2 * probes.T.astype(faces.dtype)) @ faces
    squares += squared_lengths(faces)
    squares += squared_lengths(probes)[:, np.newaxis]
    return np.maximum(squares, 0, out=squares)


def placed(weights: np.ndarray, metric: str, variances: np.ndarray) -> np.ndarray:
    """Move weights to where the metric follows from a plain length, so one search serves all."""
    if metric == COSINE:
        return unit_columns(weights)
    if metric == MAHALANOBIS:
        spreads = np.sqrt(variances + _MAHALANOBIS_RIDGE * variances.mean())
        return weights / spreads[:, np.newaxis].astype(weights.dtype)
    return weights


def distance_from(squares: np.ndarray, metric: str) -> np.ndarray:
    """The distance between `placed` weights. For unit vectors, |p - g|^2 / 2 = 1 - cos."""
    return squares / 2 if metric == COSINE else np.sqrt(squares)


def precision_for(metric: str) -> type[np.floating]:
    """Lengths come from differences of large numbers, which need float64. Angles do not."""
    return np.float32 if metric == COSINE else np.float64
