"""Recipes that learn from the gallery: the dual PCA of its features, and perhaps then LDA."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenfaces.errors import notify
from eigenfaces.matching.scores import Probes
from eigenfaces.matching.search import precision_for
from eigenfaces.recipes.projection import Projection
from eigenfaces.recipes.recipe import Recipe, Settings
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.subspace.gram import lift
from eigenfaces.subspace.projection import LinearMap, squared_lengths
from eigenfaces.subspace.space import Subspace, count_components

_SPACE = "mean", "components", "eigenvalues", "total_variance"


@dataclass(frozen=True, eq=False)
class GalleryProjection(Projection):
    """Onto `axes` (n_features, n_axes), which have these `variances`.

    `space` is the PCA of the gallery's features. The axes start from components that hold these
    `shares` of the variance, which for LDA may be more than `space` keeps.
    """

    settings: Settings
    space: Subspace
    axes: np.ndarray
    variances: np.ndarray
    shares: np.ndarray

    def __post_init__(self) -> None:
        if self.axes.shape != (len(self.space.mean), len(self.variances)):
            raise ValueError(f"axes of shape {self.axes.shape} do not fit the gallery")

    @classmethod
    def onto(cls, space: Subspace, settings: Settings) -> "GalleryProjection":
        """Onto the components themselves, less those that are skipped. One always stays."""
        skip, unit = min(settings.skip_components, space.n_components - 1), settings.extractor.unit
        if skip < settings.skip_components:
            notify(
                f"there are too few eigenfaces to skip {settings.skip_components}; skipping {skip}"
            )
        axes = space.components if (skip, unit) == (0, 1) else space.components[:, skip:] / unit
        return cls(settings, space, axes, space.eigenvalues[skip:] / unit**2, space.explained)

    @property
    def linear(self) -> LinearMap:
        return LinearMap(self.space.mean, self.axes)

    def weigh(self, images: np.ndarray, progress: Progress = silent) -> np.ndarray:
        precision = precision_for(self.settings.metric)
        return self.settings.extractor.project(images, self.linear, precision, progress)

    def probes(self, images: np.ndarray, weights: np.ndarray | None = None) -> Probes:
        """With each face's distance from face space, by Pythagoras."""
        extractor, space = self.settings.extractor, self.space
        features = extractor.describe(images)
        if weights is None:
            weights = self.linear.apply(features, precision_for(self.settings.metric))
        rebuilt = weights if self.axes is space.components else space.project(features)
        lengths = squared_lengths(features - space.mean.astype(np.float32)[:, np.newaxis])
        residuals = np.maximum(lengths - squared_lengths(rebuilt), 0)
        contrasts = extractor.contrasts(features, images.shape[1:])
        scale = self.variances.sum() / space.eigenvalues.sum()
        return Probes(weights, scale * residuals, scale * contrasts)

    def axis_variances(self) -> np.ndarray:
        return self.variances

    def explained(self, eigenfaces: Subspace) -> np.ndarray:
        return self.shares

    def arrays(self, eigenfaces: Subspace) -> dict[str, np.ndarray]:
        arrays = {} if self.axes is self.space.components else {"axes": self.axes}
        if self.space is not eigenfaces:
            arrays |= {f"feature_{name}": np.asarray(getattr(self.space, name)) for name in _SPACE}
        return arrays


@dataclass(frozen=True, kw_only=True)
class GalleryPCA(Recipe):
    """Matches along the principal components of the gallery's features, or along discriminants.

    `discriminants` takes the gallery's PCA weights (k, n), its people (n,) and how many were asked
    for. It gives the directions that are matched in, as columns over the leading components.
    """

    discriminants: Callable[[np.ndarray, np.ndarray, int | None], np.ndarray] | None = None

    @property
    def learns_from(self) -> Literal["faces", "names"]:
        return "names" if self.discriminants else "faces"

    def fit(self, faces: TrainingSet, settings: Settings) -> GalleryProjection:
        space = faces.pca(settings.extractor, settings.variance, settings.n_components)
        basis = faces.basis(settings.extractor)
        if not (self.discriminants and basis.varies):
            return GalleryProjection.onto(space, settings)
        squares, vectors = basis.decompose(np.ones(len(faces.people), bool))
        duals, count = self._duals(squares, vectors, faces.people, settings)
        axes = lift(basis.matrix, space.mean, duals.astype(space.components.dtype))
        variances, shares = (duals.T @ basis.gram).var(axis=1), squares[:count] / basis.gram.trace()
        return GalleryProjection(settings, space, axes, variances, shares)

    def fit_fold(
        self, faces: TrainingSet, chosen: np.ndarray, settings: Settings
    ) -> tuple[Probes, np.ndarray]:
        basis, contrasts = faces.basis(settings.extractor), faces.contrasts(settings.extractor)
        (products, lengths), (squares, vectors) = basis.around(chosen), basis.decompose(chosen)
        if not len(squares):
            return Probes(np.zeros((1, len(chosen))), lengths, contrasts), np.ones(1)
        duals, _ = self._duals(squares, vectors, faces.people[chosen], settings)
        weights = duals.T @ products
        variances = weights[:, chosen].var(axis=1)
        kept = slice(_n_kept(squares, settings))
        rebuilt = np.square(vectors[:, kept].T @ products).T @ (1 / squares[kept])
        scale = variances.sum() * chosen.sum() / squares[kept].sum()
        residuals = np.maximum(lengths - rebuilt, 0)
        return Probes(weights, scale * residuals, scale * contrasts), variances

    def restore(
        self, arrays: Mapping[str, np.ndarray], eigenfaces: Subspace, settings: Settings
    ) -> GalleryProjection:
        space = eigenfaces
        if "feature_mean" in arrays:
            mean, components, eigenvalues, total = (arrays[f"feature_{name}"] for name in _SPACE)
            space = Subspace(mean, components, eigenvalues, float(total))
        axes, shares = arrays.get("axes", space.components), arrays["explained"]
        return GalleryProjection(settings, space, axes, arrays["variances"], shares)

    def _duals(
        self, squares: np.ndarray, vectors: np.ndarray, people: np.ndarray, settings: Settings
    ) -> tuple[np.ndarray, int]:
        """How much of each face each axis holds, and how many components they start from."""
        # Weak components can still tell people apart, so LDA is offered all unless it is told.
        takes_all = self.discriminants and not (settings.variance or settings.n_components)
        count = len(squares) if takes_all else _n_kept(squares, settings)
        skip = min(settings.skip_components, count - 1)
        lengths, vectors = np.sqrt(squares[skip:count]), vectors[:, skip:count]
        duals = vectors / lengths
        if self.discriminants:
            axes = self.discriminants((vectors * lengths).T, people, settings.discriminants)
            duals, count = duals[:, : len(axes)] @ axes, skip + len(axes)
        # Columns that sum to zero cancel any rounding of the mean.
        return (duals - duals.mean(axis=0)) / settings.extractor.unit, count


def _n_kept(squares: np.ndarray, settings: Settings) -> int:
    if settings.n_components:
        return min(settings.n_components, len(squares))
    return count_components(squares, float(squares.sum()), variance=settings.variance)
