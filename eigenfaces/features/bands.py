"""Robust weighting: a band of the face counts for less when it lies far outside the population.

A linear map has no defence against outliers. The rim of a hat or a pair of sunglasses pushes
everyone's weights the same way, and each shape its own way, so no few directions hold them all.
This knows nothing of such things: only how far plain faces lie from their mean.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenfaces.detection.filters import gaussian

N_BANDS = 14  # from the hair to the chin: one for each row of Gabor magnitudes
# The least leaky of those tried in `scripts/benchmark.py disguises`; the others differ little.
LIMIT, STEEPNESS = 1.8, 3
_CALM = 0.3  # the quantile of a face's own bands that shows what its light does to all of them
_NEIGHBOURS = gaussian(np.arange(N_BANDS), np.arange(N_BANDS), 0.7)
_REACH = gaussian(np.arange(N_BANDS), np.arange(N_BANDS), 1)  # filters see past their own band


@dataclass(frozen=True, eq=False)
class Bands:
    """Its methods take deviations from the mean face's features, as rows (n_samples, n_features).

    Attributes
    ----------
    bands : int array of shape (n_features,)
        In which each feature lies.
    precisions : float32 array of shape (n_features,)
        Times the squared deviations, they add up to about 1 in each band of a plain face.
    distances : float array of shape (2, N_BANDS)
        The population's `log_distances`: its median, and about its ninth decile.
    """

    bands: np.ndarray
    precisions: np.ndarray
    distances: np.ndarray

    def log_distances(self, rows: np.ndarray) -> np.ndarray:
        """How much further from the mean each band lies than the face's calmer ones."""
        logs = np.log(np.square(rows) @ self._pooling + 1e-6) @ _NEIGHBOURS.T
        calm = np.sort(logs, axis=1)[:, [int(_CALM * N_BANDS)]]
        return logs - np.maximum(calm, 0)

    def damped(self, rows: np.ndarray) -> np.ndarray:
        """With outlying bands drawn towards the mean, where they resemble nobody."""
        usual, unusual = self.distances
        excess = (self.log_distances(rows).astype(np.float64) - usual) / (unusual - usual)
        doubts = np.exp(STEEPNESS * (excess - LIMIT)) @ _REACH.T
        trust = np.round(1 / (1 + doubts**2), 6).astype(np.float32)  # denormals are slow
        return rows * trust.take(self.bands, axis=1)

    @cached_property
    def _pooling(self) -> np.ndarray:
        return np.eye(N_BANDS, dtype=np.float32)[self.bands] * self.precisions[:, np.newaxis]
