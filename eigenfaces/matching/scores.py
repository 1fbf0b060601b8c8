"""Distances rank the people. A score, where higher is stronger, says how much a match means."""

from dataclasses import dataclass

import numpy as np

from eigenfaces.subspace.projection import squared_lengths

COHORT = 3  # the next people, against whom the nearest is judged
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Probes:
    """Faces to be matched. Squared lengths are on the scale of the weights.

    Attributes
    ----------
    weights : float array of shape (n_components, n_probes)
    residuals : float array of shape (n_probes,)
        The squared distance from face space.
    contrasts : float array of shape (n_probes,)
        The squared distance from a blank of the same brightness.
    """

    weights: np.ndarray
    residuals: np.ndarray
    contrasts: np.ndarray

    @classmethod
    def of(cls, weights: np.ndarray) -> "Probes":
        """For a matcher that goes by the weights alone."""
        return cls(weights, *np.zeros((2, weights.shape[1])))

    def __getitem__(self, which: np.ndarray) -> "Probes":
        return Probes(self.weights[:, which], self.residuals[which], self.contrasts[which])


def ratio_test(squares: np.ndarray, probes: Probes, barred: np.ndarray | None) -> np.ndarray:
    """Score the squared distances to each person, (n_probes, n_people), against the cohort's.

    Each is first added to the squared distance from face space: Turk and Pentland's two distances.
    """
    residuals = probes.residuals[:, np.newaxis]
    if len(probes.weights) > 2:  # then only the same photo has the very same weights
        residuals = np.minimum(residuals, 1e4 * squares)
    squares = squares + (residuals + _TINY)
    if barred is not None:
        squares[np.arange(len(squares)), barred] = np.inf
    # With too few people, a blank picture makes up the cohort.
    padded = np.pad(squares, ((0, 0), (0, COHORT)), constant_values=np.inf)
    best = np.sort(np.partition(padded, COHORT, axis=1)[:, : COHORT + 1], axis=1)
    filled = np.where(np.isinf(best), probes.contrasts[:, np.newaxis], best)
    itself = np.where(squares <= best[:, -1:], squares, filled[:, -1:])
    cohort = (filled.sum(axis=1, keepdims=True) - itself) / COHORT
    return np.log(np.maximum(cohort, _TINY)) - np.log(squares)


def pair_ratio(first: np.ndarray, second: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Score corresponding columns of weights against how far apart any two faces lie."""
    total = variances.sum()
    scores = np.log(2 * total / (squared_lengths(first - second) + _TINY))
    return scores * (total / np.linalg.norm(variances))  # more axes spread chance pairs less
