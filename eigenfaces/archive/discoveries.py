"""The arithmetic of naming a batch. A face's stranger rate is its p-value.

`python scripts/benchmark.py tagging` shows how the constants were chosen.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from eigenfaces.matching.calibration import Impostors
from eigenfaces.matching.gallery import NearestMean
from eigenfaces.subspace.projection import unit_columns

FDR = 0.01
RIDGE = 5.0  # the strangers' scatter along a direction, at which that direction counts for half
SURE = 0.002  # the false discovery rate of the faces that join their person's mean
PRIOR_STRANGERS = 100  # the model's own calibration counts for as many of the batch's
DRIFT = 1.5  # one more person lifts about nine in ten stranger rates by less than this factor
_ROUNDS = 3  # with more, a lookalike who once joined draws in their other photos
_MOST_STRANGERS = 3000  # more tell nothing new
_LOW = 0.15  # this quantile and the median show the scale: the person's own faces lie above both


def count_strangers(rates: np.ndarray) -> int:
    """Storey's estimate: half of all strangers have a rate over a half, and hardly anyone else."""
    return min(2 * (int(np.sum(rates > 0.5)) + 1), len(rates))


def rate_needed(rates: np.ndarray, n_strangers: int, fdr: float) -> float:
    """Benjamini and Hochberg's limit: the laxest that lets in `fdr` strangers per face passed."""
    passing = np.sort(rates) * n_strangers <= fdr * np.arange(1, len(rates) + 1)
    return float(fdr * (np.flatnonzero(passing).max(initial=0) + 1) / max(n_strangers, 1))


def adapted_rates(
    gallery: NearestMean,
    impostors: Impostors,
    weights: Sequence[np.ndarray],
    people: np.ndarray,
    rates: np.ndarray,
    laxest: float,
) -> np.ndarray:
    """Score faces again with what the batch shows of its strangers, and of the enrolled people.

    Each person's mean m becomes the discriminant (S + RIDGE I)^-1 m, where S is the strangers'
    scatter, so that what strangers share counts for less. The strangers' scores along it give that
    person's own impostor distribution. The surest faces join m, and the others are scored again.

    Parameters
    ----------
    weights : sequence of unit vectors, one for each face
    people : int array of shape (n_faces,)
        Whom each face may be named as, or -1.
    rates : float array of shape (n_faces,)
        Under `impostors`, as the model gave them.
    laxest : float
        No face with a higher rate joins a mean.
    """
    n_strangers = count_strangers(rates)
    # In one person's own album, those left unnamed are no strangers but their worst photos.
    unnamed = np.flatnonzero(rates > rate_needed(rates, n_strangers, FDR))
    unlikeliest = unnamed[np.argsort(-rates[unnamed])[: 2 * n_strangers]]
    strangers = _stacked(weights, unlikeliest[:: len(unlikeliest) // _MOST_STRANGERS + 1])
    discriminants = _ridge_solver(strangers)

    present = np.unique(people[people >= 0])
    sums = (gallery.means[:, present] * np.bincount(gallery.people)[present]).T
    rates, doubtful, prior = rates.copy(), people.copy(), impostors.straightened()
    for _ in range(_ROUNDS):
        axes = unit_columns(discriminants(sums.T)).T.astype(np.float32)
        for person, axis in zip(present, axes, strict=True):
            own, seen = np.flatnonzero(doubtful == person), _updated(prior, strangers @ axis)
            rates[own] = seen.rate(_stacked(weights, own) @ axis)
        sure = (doubtful >= 0) & (rates <= min(rate_needed(rates, n_strangers, SURE), laxest))
        if not sure.any():
            break
        sums += [_stacked(weights, np.flatnonzero(sure & (people == x))).sum(0) for x in present]
        doubtful[sure] = -1  # scored against a mean that holds it, any face would pass
    return rates


def _ridge_solver(rows: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplies by (rows' rows + RIDGE I)^-1. Of few rows, the Gram matrix serves (Woodbury)."""
    if len(rows) >= rows.shape[1]:
        scatter = rows.T @ rows + RIDGE * np.eye(rows.shape[1])
        return lambda columns: np.linalg.solve(scatter, columns)
    gram = rows @ rows.T + RIDGE * np.eye(len(rows))
    return lambda columns: (columns - rows.T @ np.linalg.solve(gram, rows @ columns)) / RIDGE


def _updated(prior: Impostors, scores: np.ndarray) -> Impostors:
    """Move towards what these strangers scored against one person."""
    if not len(scores):
        return prior
    low, median = np.quantile(scores, [_LOW, 0.5])
    trust = len(scores) / (len(scores) + PRIOR_STRANGERS)
    centre = prior.centre + trust * (median - prior.centre)
    scale = prior.scale + trust * ((median - low) / math.log(1 / _LOW - 1) - prior.scale)
    return Impostors(float(centre), float(scale), prior.shape)


def _stacked(rows: Sequence[np.ndarray], which: np.ndarray) -> np.ndarray:
    return np.array([rows[at] for at in which], np.float32).reshape(len(which), len(rows[0]))
