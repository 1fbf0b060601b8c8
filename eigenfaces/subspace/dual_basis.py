"""Fit to any part of some samples from one Gram matrix.

Every axis that PCA or LDA can find is a combination of the centred samples. So a fit is a matrix of
dual coefficients, and the weights are that matrix times the Gram matrix: the features are not
touched again.
"""

import numpy as np

from eigenfaces.subspace.gram import centre_gram, decompose, gram_matrix


class DualBasis:
    """Samples of shape (n_features, n_samples), and their Gram matrix. `chosen` is a mask."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix
        self.gram = gram_matrix(matrix) if matrix.size else np.zeros((0, 0))
        self.varies = bool(self.gram.any())
        self._decomposed: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}  # the last mask's

    def decompose(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues and eigenvectors of the chosen samples' own Gram matrix."""
        if chosen.sum() < 2:
            return np.empty(0), np.empty((0, 0))
        found = self._decomposed.get(key := chosen.tobytes())
        found = found or decompose(centre_gram(self.gram[np.ix_(chosen, chosen)]))
        self._decomposed = {key: found}
        return found

    def around(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the chosen ones' mean: their products with all samples, and all squared lengths."""
        share = chosen / max(chosen.sum(), 1)
        towards = self.gram @ share
        products = self.gram[chosen] - towards[chosen, np.newaxis] - towards + share @ towards
        return products, self.gram.diagonal() - 2 * towards + share @ towards
