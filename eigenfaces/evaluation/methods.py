"""What is evaluated: a model, a scikit-learn classifier, or precomputed distances."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.evaluation.features import Features, Samples
from eigenfaces.evaluation.records import alignment_options, model_options
from eigenfaces.faces.matrix import Faces, number_people
from eigenfaces.features.normalisation import normalised, unit_of
from eigenfaces.io.names import natural_key
from eigenfaces.matching.gallery import Gallery
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.progress import Progress

Blocks: TypeAlias = Iterator[tuple[slice, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Distances:
    """From each probe to each enrolled person.

    Attributes
    ----------
    names : sequence of str
        Whose each column is.
    blocks : callable
        Yields some rows at a time, since the matrix may not fit in memory. Given a number, it
        measures along only so many of the `n_axes` that were fitted to the gallery.
    threshold : float
        Within which a typical probe gets a name.
    """

    names: Sequence[str]
    blocks: Callable[..., Blocks]
    n_axes: int = 0
    threshold: float = np.inf


@dataclass(frozen=True, eq=False)
class Answers:
    """What a method says of some probes.

    Attributes
    ----------
    verdicts : dict
        Columns for the table of attempts.
    pictures : callable, optional
        From a probe's index and some names: its face, and then each one's face nearest to it.
    """

    distances: Distances
    verdicts: dict[str, Any]
    pictures: Callable[[int, Sequence[str]], list[np.ndarray]] | None = None

    @classmethod
    def closed_set(cls, names: Sequence[str], matrix: np.ndarray, nearest: np.ndarray) -> "Answers":
        """Of a method with no threshold: every probe gets the name at its index in `nearest`."""
        named, distance = [names[at] for at in nearest], matrix[np.arange(len(matrix)), nearest]
        verdicts = {"status": "known", "named": named, "nearest": named, "distance": distance}
        return cls(Distances(names, partial(_one_block, matrix)), verdicts)


class Method(ABC):
    """A method that has been fitted. All that an evaluation asks of it is `answer`."""

    settings: dict[str, Any]  # as a result records them
    model: Any = None
    enrolled: Any = None  # the `Samples` that it was fitted to, if they are known
    aligns_as: Any = None  # the model, or the faces, that photos are aligned for

    @abstractmethod
    def answer(self, probes: Any, progress: Progress) -> Answers:
        """Match aligned faces, or features."""


class Recognition(Method):
    """A model of any recipe, which goes through `match` as recognition does."""

    def __init__(self, model: Recognizer) -> None:
        self.model = self.aligns_as = model
        self.enrolled = model.faces if model.has_faces else None
        self.settings = model_options(model.settings) | alignment_options(model.alignment)

    def answer(self, probes: Faces, progress: Progress) -> Answers:
        model, gallery, images = self.model, self.model.gallery, probes.images
        # Row by row, as `_along_leading_axes` cuts them.
        weights = np.ascontiguousarray(model.projection.weigh(images, progress))
        matches = model.match(probes.aligned(), top=1, weights=weights)
        verdicts = {
            column: [getattr(match, column) for match in matches]
            for column in ("status", "probably", "distance", "threshold", "stranger_rate")
        }
        verdicts["named"] = [match.name for match in matches]
        verdicts["nearest"] = [match.candidates[0].name for match in matches]

        def pictures(probe: int, names: Sequence[str]) -> list[np.ndarray]:
            people = np.array([list(map(model.names.index, names))])
            found, _ = gallery.nearest(weights[:, [probe]], people)
            return [images[probe], *map(model.gallery_face, found[0])]

        blocks = partial(_along_leading_axes, gallery, weights)
        distances = Distances(model.names, blocks, model.n_ranked, model.threshold)
        return Answers(distances, verdicts, pictures)


class Classifier(Method):
    """A copy of an estimator, fitted to some samples. Its prediction is the nearest person."""

    def __init__(self, estimator: Any, enrolled: Samples, normalize: str = "none") -> None:
        from sklearn.base import clone

        Settings(normalize=normalize)  # refuses an unknown one
        self.model, self._normalize = clone(estimator, safe=False), normalize
        self.enrolled = self.aligns_as = enrolled
        self.settings = classifier_options(estimator, normalize)
        self.settings |= alignment_options(enrolled.alignment)
        targets = enrolled.targets.tolist() if isinstance(enrolled, Features) else enrolled.labels
        self._names = dict(zip(targets, enrolled.labels, strict=True))  # of each class
        rows = self._rows(enrolled)
        with _refusing(self.model):
            self.model.fit(rows, np.array(targets))

    def answer(self, probes: Samples, progress: Progress) -> Answers:
        enrolled, nearest = self.enrolled, self.predict(probes)
        answers = Answers.closed_set(enrolled.names, self._distances(probes, nearest), nearest)
        if isinstance(probes, Faces) and isinstance(enrolled, Faces):
            return replace(answers, pictures=partial(_nearest_in_pixels, enrolled, probes))
        return answers

    def predict(self, probes: Samples) -> np.ndarray:
        """Each probe's person, as an index into the enrolled names."""
        rows = self._rows(probes)
        with _refusing(self.model):
            return self._people(self.model.predict(rows) if len(rows) else [])

    def _distances(self, probes: Samples, predicted: np.ndarray) -> np.ndarray:
        """Minus the decision function, or 1 less the probability.

        With neither, it is 0 to the predicted person and 1 to the others.
        """
        estimator, rows = self.model, self._rows(probes)
        distances = np.ones((len(probes), len(self.enrolled.names)))
        if not len(probes):
            return distances
        with _refusing(estimator):
            # One-against-one scores are for pairs of classes, not for classes.
            if hasattr(estimator, "decision_function") and "'ovo'" not in _name_of(estimator):
                scores = estimator.decision_function(rows)
                by_class = np.column_stack([scores, -scores]) if scores.ndim == 1 else -scores
            elif hasattr(estimator, "predict_proba"):
                by_class = 1 - estimator.predict_proba(rows)
            else:
                return distances - np.eye(distances.shape[1])[predicted]
        distances[:, self._people(estimator.classes_)] = by_class
        return distances

    def _rows(self, samples: Samples) -> np.ndarray:
        """A copy that the estimator may change. Pixels become floats, since uint8 wraps around."""
        if isinstance(samples, Features):
            if self._normalize != "none":
                raise InputError("only pictures are normalised; scale features in a pipeline")
            return samples.matrix.T.copy()
        rows = normalised(samples.images, self._normalize).reshape(samples.matrix.T.shape)
        if self._normalize == "standardize":
            return (rows - rows.mean(axis=1, keepdims=True)) / unit_of(self._normalize)
        return rows.astype(float)

    def _people(self, classes: Any) -> np.ndarray:
        if strays := [each for each in classes if each not in self._names]:
            raise InputError(f"it predicts {strays[0]}, which is nobody's label; give a classifier")
        return number_people([self._names[each] for each in classes], self.enrolled.names)


class Precomputed(Method):
    """Each probe's features are its distances to the gallery's items. A tie is a miss."""

    def __init__(self, gallery_labels: Sequence[str]) -> None:
        self.settings = model_options("A matrix of distances") | alignment_options(None)
        self._names = sorted(set(gallery_labels), key=natural_key)
        self._people = number_people(gallery_labels, self._names)

    def answer(self, probes: Features, progress: Progress) -> Answers:
        everyone = np.arange(len(self._names))
        matrix = np.column_stack([probes.matrix[self._people == at].min(axis=0) for at in everyone])
        is_own = everyone == number_people(probes.labels, self._names)[:, np.newaxis]
        return Answers.closed_set(self._names, matrix, np.lexsort((is_own, matrix))[:, 0])


def is_classifier(recipe: object) -> bool:
    """Tell an estimator from a recipe's name or a list. One that cannot classify is refused."""
    if not hasattr(recipe, "fit"):
        return False
    if isinstance(recipe, type):
        raise InputError(f"{recipe.__name__} is a class; give {recipe.__name__}()")
    if not hasattr(recipe, "predict"):
        raise InputError(
            f"{_name_of(recipe)} cannot predict; put it in a pipeline that ends in a classifier"
        )
    return True


def classifier_options(estimator: Any, normalize: str) -> dict[str, Any]:
    """Its name, and the only one of a model's settings that bears on it."""
    return model_options(_name_of(estimator)) | {"normalize": normalize}


def _name_of(estimator: Any) -> str:
    """One line, such as "PCA(n_components=50) + SVC()"."""
    if hasattr(estimator, "steps"):
        return " + ".join(_name_of(step) for _, step in estimator.steps)
    return " ".join(repr(estimator).split())


@contextmanager
def _refusing(estimator: Any) -> Iterator[None]:
    """scikit-learn raises ValueError for a setting that does not suit the data."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{_name_of(estimator)} failed: {error}") from error


def _nearest_in_pixels(
    enrolled: Faces, probes: Faces, probe: int, names: Sequence[str]
) -> list[np.ndarray]:
    face = probes.images[probe]
    owned = (enrolled.images[np.array(enrolled.labels) == name] for name in names)
    return [face, *(own[np.square(own - face.astype(float)).sum((1, 2)).argmin()] for own in owned)]


def _along_leading_axes(gallery: Gallery, weights: np.ndarray, n_axes: int | None = None) -> Blocks:
    kept = slice(n_axes)
    gallery = replace(gallery, weights=gallery.weights[kept], variances=gallery.variances[kept])
    return gallery.distances_to_people(weights[kept])


def _one_block(matrix: np.ndarray) -> Blocks:
    yield slice(None), matrix
