"""The faces that recipes are fitted to."""

from functools import cache

import numpy as np

from eigenfaces.features.extractors import Extractor
from eigenfaces.recipes.projection import Projection
from eigenfaces.subspace.dual_basis import DualBasis
from eigenfaces.subspace.pca import fit_pca_from_gram
from eigenfaces.subspace.space import Subspace


class TrainingSet:
    """Faces (n_faces, height, width), and whose each is. What two fits share is computed once."""

    def __init__(self, images: np.ndarray, people: np.ndarray) -> None:
        shape = images.shape[1:]

        @cache
        def basis(extractor: Extractor) -> DualBasis:
            return DualBasis(extractor.describe(images) if len(images) else np.empty((0, 0)))

        @cache
        def contrasts(extractor: Extractor) -> np.ndarray:
            features = basis(extractor).matrix
            return extractor.contrasts(features, shape) if len(images) else np.empty(0)

        @cache
        def pca(extractor: Extractor, variance: float | None, count: int | None) -> Subspace:
            if not (own := basis(extractor)).varies:
                return extractor.population_space(shape)
            return fit_pca_from_gram(own.matrix, own.gram, variance=variance, n_components=count)

        self.images, self.people = images, people
        self.basis, self.contrasts, self.pca = basis, contrasts, pca
        self.weighed: dict[Projection, np.ndarray] = {}

    def weights(self, projection: Projection) -> np.ndarray:
        """Of shape (n_components, n_faces). They are kept in `weighed`."""
        if projection not in self.weighed:
            self.weighed[projection] = projection.weigh(self.images)
        return self.weighed[projection]
