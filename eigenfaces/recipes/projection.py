"""What fitting a recipe gives."""

from abc import ABC, abstractmethod

import numpy as np

from eigenfaces.matching.scores import Probes
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.subspace.projection import LinearMap
from eigenfaces.subspace.space import Subspace


class Projection(ABC):
    """From aligned faces to the weights that are matched. Equal projections give equal weights.

    `images` are uint8 of shape (n_samples, height, width). `eigenfaces` is the PCA of the gallery's
    pixels, which every model keeps.
    """

    @property
    @abstractmethod
    def linear(self) -> LinearMap:
        """From features to weights."""

    @abstractmethod
    def weigh(self, images: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """The weights, of shape (n_components, n_samples)."""

    def probes(self, images: np.ndarray, weights: np.ndarray | None = None) -> Probes:
        """Faces as the matcher takes them. `weights` spares weighing them."""
        return Probes.of(self.weigh(images) if weights is None else weights)

    def axis_variances(self) -> np.ndarray:
        """The variance along each axis."""
        return np.ones(self.linear.size)

    def explained(self, eigenfaces: Subspace) -> np.ndarray:
        """The share of the variance in each principal component that the model reports."""
        return eigenfaces.explained

    def arrays(self, eigenfaces: Subspace) -> dict[str, np.ndarray]:
        """What `Recipe.restore` needs of a model's file, besides the gallery and the eigenfaces."""
        return {}
