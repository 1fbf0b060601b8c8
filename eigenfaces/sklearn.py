"""scikit-learn estimators, in its conventions: samples are rows, and variances divide by n - 1."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.errors import InputError
from eigenfaces.matching.gallery import NearestFace
from eigenfaces.matching.search import METRICS
from eigenfaces.subspace.pca import fit_pca
from eigenfaces.subspace.space import Subspace

try:
    from sklearn.base import (
        BaseEstimator,
        ClassifierMixin,
        ClassNamePrefixFeaturesOutMixin,
        TransformerMixin,
    )
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "eigenfaces.sklearn needs scikit-learn 1.9 or later; run `pip install -U scikit-learn`"
    ) from error

__all__ = ["DualPCA", "EigenfacesClassifier"]

_DTYPES = [np.float64, np.float32, np.uint8]  # used as they are; others become float64


class DualPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """PCA by way of the Gram matrix: quick when there are far more features than samples.

    Parameters
    ----------
    n_components : int, float or None
        How many components to keep or, as a float, the share of the variance that they must
        hold. None keeps every direction in which the samples vary.
    whiten : bool
        Scale each output to unit variance.

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_)
    explained_variance_, explained_variance_ratio_, singular_values_ : arrays (n_components_,)
    mean_ : array of shape (n_features_in_,)
    n_components_ : int
    """

    def __init__(self, n_components: int | float | None = None, *, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the components of X, of shape (n_samples, n_features). `y` is ignored."""
        if not isinstance(self.whiten, bool | np.bool_):
            raise InputError(f"whiten must be True or False, not {self.whiten!r}")
        samples = validate_data(self, X, dtype=_DTYPES, ensure_min_samples=2)
        self._space = space = _fit_space(samples, self.n_components)
        self.mean_ = space.mean
        self.components_ = space.components.T
        self.n_components_ = self._n_features_out = space.n_components
        self.explained_variance_ = space.eigenvalues * len(samples) / (len(samples) - 1)
        self.explained_variance_ratio_ = space.explained
        self.singular_values_ = np.sqrt(space.eigenvalues * len(samples))
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return weights of shape (n_samples, n_components_): float32 if X is, else float64."""
        check_is_fitted(self)
        samples = validate_data(self, X, dtype=_DTYPES, reset=False)
        return _in_precision_of(samples, self._space.project(samples.T).T / self._scales())

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """Return the samples, of shape (n_samples, n_features_in_), that have these weights."""
        check_is_fitted(self)
        weights = check_array(X, dtype=_DTYPES)
        if weights.shape[1] != self.n_components_:
            raise InputError(
                f"expected weights of shape (n_samples, {self.n_components_}), got "
                f"{weights.shape}; give what transform returns"
            )
        return _in_precision_of(weights, self._space.reconstruct((weights * self._scales()).T).T)

    def _scales(self) -> np.ndarray | float:
        return np.sqrt(self.explained_variance_) if self.whiten else 1.0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class EigenfacesClassifier(ClassifierMixin, BaseEstimator):
    """The classic recipe on flattened faces: dual PCA, then the nearest training sample.

    Like any scikit-learn classifier it always picks a class, so strangers get a name too.

    Parameters
    ----------
    n_components : int, float or None
        As for `DualPCA`.
    metric : {"cosine", "euclidean", "mahalanobis"}

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    components_ : array of shape (n_components_, n_features_in_)
        The eigenfaces.
    mean_ : array of shape (n_features_in_,)
    n_components_ : int
    """

    def __init__(self, n_components: int | float | None = 0.9, *, metric: str = "cosine") -> None:
        self.n_components = n_components
        self.metric = metric

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Enrol the samples of X, of shape (n_samples, n_features), under the labels y."""
        if self.metric not in METRICS:
            raise InputError(f"metric must be one of {', '.join(METRICS)}, not {self.metric!r}")
        samples, labels = validate_data(self, X, y, dtype=_DTYPES, ensure_min_samples=2)
        check_classification_targets(labels)
        self._space = space = _fit_space(samples, self.n_components)
        self.classes_, people = np.unique(labels, return_inverse=True)
        self._gallery = NearestFace(
            space.project(samples.T), people, self.metric, space.eigenvalues
        )
        self.mean_ = space.mean
        self.components_ = space.components.T
        self.n_components_ = space.n_components
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the label of each sample's nearest training sample, of shape (n_samples,)."""
        nearest = self._distances(X).argmin(axis=1)
        return self.classes_[nearest]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return minus the distance to each class, of shape (n_samples, n_classes).

        For two classes, how much nearer the second is than the first, of shape (n_samples,).
        """
        distances = self._distances(X)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def _distances(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        samples = validate_data(self, X, dtype=_DTYPES, reset=False)
        blocks = self._gallery.distances_to_people(self._space.project(samples.T))
        return np.concatenate([block for _, block in blocks])


def _fit_space(samples: np.ndarray, n_components: Any) -> Subspace:
    if isinstance(n_components, Real) and not isinstance(n_components, int | np.integer):
        if not 0 < float(n_components) <= 1:
            raise InputError(
                f"n_components must be a whole number, or a share above 0 and at most 1, "
                f"not {n_components!r}"
            )
        return fit_pca(samples.T, variance=float(n_components))
    if n_components is None:
        return fit_pca(samples.T, variance=1.0)
    return fit_pca(samples.T, n_components=n_components)


def _in_precision_of(given: np.ndarray, result: np.ndarray) -> np.ndarray:
    return result.astype(np.float32) if given.dtype == np.float32 else result
