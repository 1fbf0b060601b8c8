"""Recipes from other packages, which only describe a face. See docs/recipes.md."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.detection.template import PHOTO_SHAPE
from eigenfaces.errors import InputError, RecipeError
from eigenfaces.features.extractors import Extractor
from eigenfaces.features.population import population_faces
from eigenfaces.matching.calibration import Prior
from eigenfaces.matching.gallery import NearestFace, NearestMean
from eigenfaces.recipes import entry_point
from eigenfaces.recipes.gallery_pca import GalleryPCA
from eigenfaces.recipes.projection import Projection
from eigenfaces.recipes.recipe import Recipe, Settings
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.subspace.projection import LinearMap, squared_lengths, unit_columns

# Bounds and not fits: wider than the impostors of any features in scripts/benchmarks/plug_ins.py.
CAUTIOUS = Prior(2, 0.5, 1, 10)
CAUTIOUS_OF_PAIRS = Prior(20, 4, 0.05, 10)


@dataclass(frozen=True)
class Embedder:
    """A plug-in whose features are compared as they are, by the cosine with each person's mean.

    `describe` takes one uint8 face of shape (height, width), and gives a vector. `prior` is of the
    cosine between a stranger and an enrolled person, and `pair_prior` between two strangers.
    """

    describe: Callable[[np.ndarray], ArrayLike]
    prior: Prior
    pair_prior: Prior

    def __post_init__(self) -> None:
        if not (isinstance(self.prior, Prior) and isinstance(self.pair_prior, Prior)):
            raise InputError("an Embedder takes a function, and then two of eigenfaces.Prior")


@cache
def installed_recipe(name: str) -> Recipe:
    """Import what a package declares under this name: a function, or an `Embedder`."""
    entry = entry_point(name)
    with _blaming(name):
        found = entry.load()
        if not (callable(found) or isinstance(found, Embedder)):
            raise TypeError(f"{entry.value} is neither a function nor an Embedder")
    version = f"{name} {entry.dist and entry.dist.version}"
    if isinstance(found, Embedder):
        features = _Features(_checked(name, found.describe), lambda: version, aligns=True)
        return _Embedding(
            matcher=NearestMean, prior=found.prior, pair_prior=found.pair_prior, extractor=features
        )
    features = _Features(_checked(name, found, centred=True), lambda: version)
    return GalleryPCA(
        matcher=NearestFace, prior=CAUTIOUS, pair_prior=CAUTIOUS_OF_PAIRS, extractor=features
    )


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise RecipeError(
            f"the recipe {name!r} does not work ({cause}); mend its package, or use another recipe"
        ) from error


@cache
def _samples(shape: tuple[int, ...]) -> np.ndarray:
    """The population's mean face and a few others, to try features on."""
    faces = population_faces(shape)
    return np.array([faces.mean(axis=0).round(), *faces[1 :: len(faces) // 3 + 1]], np.uint8)


def _checked(
    name: str, describe: Callable[[np.ndarray], ArrayLike], centred: bool = False
) -> Callable[[np.ndarray], np.ndarray]:
    """An extractor's function from a plug-in's, which need not be safe in threads.

    The samples set the features' unit and, if `centred`, the mean face is their origin. So neither
    their scale nor their offset matters.
    """
    lock = Lock()

    def vector(face: np.ndarray, size: int | None = None) -> np.ndarray:
        with lock:
            features = np.ravel(describe(face.copy())).astype(np.float64, casting="same_kind")
        if size not in (None, len(features)):
            raise ValueError(f"how many features it gives varies: {size}, then {len(features)}")
        if not np.isfinite(features).all():
            raise ValueError("its features hold NaN or infinity")
        return features

    @cache
    def reference(shape: tuple[int, ...]) -> tuple[np.ndarray, float]:
        mean = vector(_samples(shape)[0])
        others = np.array([vector(face, len(mean)) for face in _samples(shape)[1:]])
        if not (unit := np.abs(others - mean).max(initial=0)):
            raise ValueError("it gives every face the same features")
        return mean if centred else 0 * mean, unit

    def columns(images: np.ndarray) -> np.ndarray:
        with _blaming(name):
            origin, unit = reference(images.shape[1:])
            rows = np.empty((len(images), len(origin)), np.float32)
            for row, face in zip(rows, images, strict=True):
                row[:] = (vector(face, len(origin)) - origin) / unit
        return rows.T

    return columns


class _Features(Extractor):
    def stamp_for(self, shape: tuple[int, ...]) -> str:
        """Code can change while its version does not, so this covers what it computes too."""
        rounded = self.describe(_samples(shape)).astype(np.float16)
        return f"{self.stamp()} {zlib.crc32(rounded.tobytes()):08x}"

    def contrasts(self, features: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """The mean face stands for the blank."""
        return squared_lengths(features)


@dataclass(frozen=True)
class _Directions(Projection):
    """An embedder's features, at unit length."""

    recipe: str
    size: int

    @property
    def linear(self) -> LinearMap:
        return LinearMap(np.zeros(self.size), np.eye(self.size, dtype=np.float32))

    def weigh(self, images: np.ndarray, progress: Progress = silent) -> np.ndarray:
        extractor = installed_recipe(self.recipe).extractor
        return unit_columns(extractor.project(images, self.linear, progress=progress))


class _Embedding(Recipe):
    def fit(self, faces: TrainingSet, settings: Settings) -> Projection:
        if settings.skip_components:
            raise InputError(f"{settings.recipe} has no components to skip; skip 0")
        none = np.empty((0, *PHOTO_SHAPE), np.uint8)
        return _Directions(settings.recipe, len(self.extractor.describe(none)))
