"""The linear map from a face's features to the weights that are compared."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from eigenfaces.subspace.gram import centred_blocks


@dataclass(frozen=True, eq=False)
class LinearMap:
    """weights = axes' (features - mean).

    The axes are the eigenfaces, or PCA and LDA folded into one step, or the shipped face space.

    Attributes
    ----------
    mean : float64 array of shape (n_features,)
    axes : float array of shape (n_features, n_components)
    """

    mean: np.ndarray
    axes: np.ndarray

    @property
    def size(self) -> int:
        """How many weights a face has."""
        return self.axes.shape[1]

    def apply(self, features: np.ndarray, dtype: DTypeLike = np.float32) -> np.ndarray:
        """Map features (n_features, n_samples) to weights (n_components, n_samples)."""
        axes = self.axes.astype(dtype, copy=False)
        weights = np.empty((axes.shape[1], features.shape[1]), dtype, order="F")
        for part, block in centred_blocks(features, self.mean, dtype, axis=1):
            np.matmul(block.T, axes, out=weights[:, part].T)
        return weights


def squared_lengths(columns: np.ndarray) -> np.ndarray:
    """Of each column."""
    return np.einsum("ij,ij->j", columns, columns)


def unit_columns(weights: np.ndarray) -> np.ndarray:
    """Each column at length 1, unless it is zero."""
    return weights / np.maximum(np.sqrt(squared_lengths(weights)), 1e-30)
