"""What a recipe measures in an aligned face."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import DTypeLike

from eigenfaces.features.normalisation import normalised, unit_of
from eigenfaces.features.population import population_eigenfaces, population_faces
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.subspace.pca import fit_pca
from eigenfaces.subspace.projection import LinearMap, squared_lengths
from eigenfaces.subspace.space import Subspace

_BATCH = 512  # faces whose features are held at a time


@dataclass(frozen=True)
class Extractor:
    """Turns faces into features.

    Attributes
    ----------
    describe : callable
        From uint8 faces (n_samples, height, width) to columns (n_features, n_samples).
    stamp : callable
        Names what it computes. A saved model with another stamp is refitted as it is loaded.
    aligns : bool
        Whether it finds the face's pose, so that exactly how a face was aligned matters little.
    unit : int
        How much of a feature makes one unit of the weights.
    """

    describe: Callable[[np.ndarray], np.ndarray]
    stamp: Callable[[], str]
    aligns: bool = False
    unit: int = 1

    def stamp_for(self, shape: tuple[int, ...]) -> str:
        """The stamp of a model whose faces have this shape."""
        return self.stamp()

    def normalising(self, how: str) -> "Extractor":
        """As `train`'s `normalize` would have it. Most features see to the light themselves."""
        return self

    def contrasts(self, features: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Each face's squared distance from a blank, whose features are all at the face's mean."""
        return squared_lengths(features - features.mean(axis=0))

    def population_space(self, shape: tuple[int, ...]) -> Subspace:
        """How the features of faces in general vary, for a model with too few faces of its own."""
        return fit_pca(self.describe(population_faces(shape)), variance=1.0)

    def project(
        self,
        images: np.ndarray,
        linear: LinearMap,
        dtype: DTypeLike = np.float32,
        progress: Progress = silent,
    ) -> np.ndarray:
        """The weights of faces, of shape (n_components, n_samples)."""
        weights = np.empty((linear.size, len(images)), dtype, order="F")
        for start in range(0, len(images), _BATCH):
            part = slice(start, start + _BATCH)
            weights[:, part] = linear.apply(self.describe(images[part]), dtype)
            progress("Describing faces", min(start + _BATCH, len(images)), len(images))
        return weights


class _Pixels(Extractor):
    """The grey levels themselves."""

    def normalising(self, how: str) -> Extractor:
        return pixels(how)

    def contrasts(self, features: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Neighbouring pixels are so alike that a quarter of them will do."""
        sample = pixel_features(features.T.reshape(-1, *shape)[:, ::2, ::2].astype(np.float32))
        sample -= sample.mean(axis=0)
        return squared_lengths(sample) * (np.prod(shape) / len(sample))

    def population_space(self, shape: tuple[int, ...]) -> Subspace:
        return population_eigenfaces(shape)


def pixel_features(images: np.ndarray) -> np.ndarray:
    """Flatten uint8 faces of shape (n_samples, height, width) into columns, without a copy."""
    return images.reshape(len(images), images.shape[1] * images.shape[2]).T


@cache
def pixels(normalize: str) -> Extractor:
    """The extractor whose features are the pixels, normalised in this way."""
    return _Pixels(
        lambda images: pixel_features(normalised(images, normalize)),
        lambda: "pixels 1",
        unit=unit_of(normalize),
    )


PIXELS = pixels("none")
