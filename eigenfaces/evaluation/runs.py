"""One method, tried on mated and non-mated probes. Cross-validation makes a run of each fold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.evaluation import metrics
from eigenfaces.evaluation.classifiers import Classifier
from eigenfaces.evaluation.features import Samples
from eigenfaces.faces.matrix import Faces
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.results import finite_or_none
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress

MOST_PICTURED = 9  # mistakes of each kind
_BATCH = 512

Blocks: TypeAlias = Iterator[tuple[slice, np.ndarray]]
"""Some rows at a time of a probes x people matrix of distances, which may not fit in memory."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """What a method made of one photo. The defaults are those of a photo that gave no face.

    Attributes
    ----------
    name : str
        Whom the photo shows.
    status : str
        The match's, or "no_face".
    named, probably, nearest : str or None
        The name that was given, the one that was only suggested, and the nearest enrolled person.
    distance, threshold, stranger_rate
        The match's.
    rank : float
        The place of the right person among the candidates, from 1.
    genuine : float
        The distance to the right person. NaN if they are not enrolled.
    pictures : tuple of uint8 arrays
        Only for the gravest mistakes: the face, the nearest enrolled face and, if that is someone
        else's, its own person's nearest.
    """

    path: Path
    name: str
    status: str = "no_face"
    named: str | None = None
    probably: str | None = None
    nearest: str | None = None
    distance: float = np.inf
    threshold: float | None = None
    stranger_rate: float | None = None
    rank: float = np.inf
    genuine: float = np.inf
    pictures: tuple[np.ndarray, ...] = field(default=(), repr=False)

    def to_row(self, kind: str, fold: int | None) -> dict[str, Any]:
        """Its line in the table of scores. What could not be measured is None."""
        row = {"path": str(self.path), "name": self.name, "kind": kind, "fold": fold}
        measured = {
            key: finite_or_none(value) if isinstance(value, float) else value
            for key, value in vars(self).items()
            if key not in (*row, "pictures")
        }
        return row | measured | {"rank": int(self.rank) if np.isfinite(self.rank) else None}

    @property
    def least_threshold(self) -> float:
        """Any threshold above this would give the photo a name."""
        return np.inf if self.status == "not_a_face" else self.distance

    @property
    def gravity(self) -> tuple[int, float]:
        """Sorts mistakes, the worst first: wrong names, then wrong neighbours, then refusals."""
        if self.named is None and self.nearest == self.name:
            return 2, -self.least_threshold
        return int(self.named is None), self.least_threshold


@dataclass(frozen=True, eq=False)
class Run:
    """What a method made of both kinds of probe.

    Attributes
    ----------
    names : sequence of str
        Who is enrolled.
    mated, non_mated : lists of Attempt
        The probes, and the strangers.
    distances : callable
        Gives the mated probes' `Blocks`; given a number, those along so many leading axes.
    n_axes : int
        How many axes were fitted to the gallery, if any.
    """

    names: Sequence[str]
    mated: list[Attempt]
    non_mated: list[Attempt]
    distances: Callable[..., Blocks]
    threshold: float = np.inf
    n_axes: int = 0

    def impostors(self) -> Iterator[np.ndarray]:
        """Yield, in blocks, the distance from each probe to each person whom it does not show."""
        truth = index_in(self.names, [each.name for each in self.mated])
        return (metrics.impostor(block, truth[part]) for part, block in self.distances())

    def right_with(self, n_axes: int) -> int:
        """How many probes have rank 1 when only the leading axes are kept."""
        truth = index_in(self.names, [each.name for each in self.mated])
        blocks = self.distances(n_axes)
        return sum(int(np.sum(metrics.ranks(block, truth[part]) == 1)) for part, block in blocks)


def index_in(names: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """Each label's place among the names, or -1."""
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(label, -1) for label in labels], np.intp)


def run_model(model: Recognizer, probes: Faces, strangers: Faces, progress: Progress) -> Run:
    """Go through `match`, as recognition does."""
    gallery = model.gallery

    def attempt(faces: Faces, kind: str) -> tuple[list[Attempt], np.ndarray]:
        batches = [model.weigh(faces.images[:0])]  # gives the weights their height if there is none
        for start in range(0, len(faces), _BATCH):
            batches.append(model.weigh(faces.images[start : start + _BATCH]))
            progress(f"Matching {kind}", min(start + _BATCH, len(faces)), len(faces))
        weights = np.hstack(batches)
        matches = model.match(faces.aligned(), top=1, weights=weights)
        attempts = [
            Attempt(
                *(path, name, match.status, match.name, match.probably, match.candidates[0].name),
                *(match.distance, match.threshold, match.stranger_rate),
            )
            for path, name, match in zip(faces.paths, faces.labels, matches, strict=True)
        ]

        def nearest_face(probe: int, name: str) -> np.ndarray:
            found, _ = gallery.nearest(weights[:, [probe]], np.array([[model.names.index(name)]]))
            return model.gallery_face(found.item())

        if kind == "probes":
            attempts = _ranked(attempts, model.names, _leading(gallery, weights))
        return _pictured(attempts, kind, faces, nearest_face), weights

    (mated, weights), (non_mated, _) = attempt(probes, "probes"), attempt(strangers, "strangers")
    distances = partial(_leading, gallery, weights)
    n_axes = 0 if model.recipe.shipped else len(weights)
    return Run(model.names, mated, non_mated, distances, model.threshold, n_axes)


def run_classifier(classifier: Classifier, probes: Samples, strangers: Samples) -> Run:
    """Its prediction is the nearest person, and its scores rank the others."""
    enrolled, names = classifier.faces, classifier.faces.names

    def attempt(samples: Samples, kind: str) -> tuple[list[Attempt], np.ndarray]:
        nearest, distances = classifier.predict(samples), classifier.distances(samples)
        attempts = _always_named(samples.paths, samples.labels, names, distances, nearest)
        if kind == "probes":
            attempts = _ranked(attempts, names, _whole(distances))
        if not (isinstance(samples, Faces) and isinstance(enrolled, Faces)):
            return attempts, distances

        def nearest_face(probe: int, name: str) -> np.ndarray:
            own = enrolled.images[np.array(enrolled.labels) == name]
            return own[np.square(own - samples.images[probe].astype(float)).sum((1, 2)).argmin()]

        return _pictured(attempts, kind, samples, nearest_face), distances

    (mated, distances), (non_mated, _) = attempt(probes, "probes"), attempt(strangers, "strangers")
    return Run(names, mated, non_mated, partial(_whole, distances))


def run_distances(
    names: Sequence[str], labels: Sequence[str], probes: np.ndarray, strangers: np.ndarray
) -> Run:
    """From each probe's and each stranger's distance to each person. A tie is a miss."""
    is_own = np.arange(len(names)) == index_in(names, labels)[:, np.newaxis]
    paths = [Path(f"probe {at + 1}") for at in range(len(probes))]
    mated = _always_named(paths, labels, names, probes, np.lexsort((is_own, probes))[:, 0])
    paths = [Path(f"stranger {at + 1}") for at in range(len(strangers))]
    non_mated = _always_named(paths, list(map(str, paths)), names, strangers, strangers.argmin(1))
    return Run(names, _ranked(mated, names, _whole(probes)), non_mated, partial(_whole, probes))


def mistakes(attempts: Sequence[Attempt], kind: str) -> list[int]:
    """The indices of the faces among the "probes" or "strangers" that went wrong, worst first."""
    wrong = [
        index
        for index, each in enumerate(attempts)
        if each.named != (each.name if kind == "probes" else None)
    ]
    return sorted(wrong, key=lambda index: attempts[index].gravity)


def _always_named(
    paths: Sequence[Path],
    labels: Sequence[str],
    names: Sequence[str],
    distances: np.ndarray,
    nearest: np.ndarray,
) -> list[Attempt]:
    """The attempts of a closed-set method, which has no threshold."""
    return [
        Attempt(path, label, "known", names[at], None, names[at], float(row[at]))
        for path, label, row, at in zip(paths, labels, distances, nearest, strict=True)
    ]


def _ranked(attempts: list[Attempt], names: Sequence[str], blocks: Blocks) -> list[Attempt]:
    """Add the right person's rank and distance. Whom the method put first stays first."""
    truth = index_in(names, [each.name for each in attempts])
    ranks, genuine = np.empty((2, len(truth)))
    for part, distances in blocks:
        ranks[part] = metrics.ranks(distances, truth[part])
        genuine[part] = metrics.genuine(distances, truth[part])
    return [
        replace(each, rank=1 if each.nearest == each.name else max(rank, 2), genuine=own)
        for each, rank, own in zip(attempts, ranks.tolist(), genuine.tolist(), strict=True)
    ]


def _pictured(
    attempts: list[Attempt], kind: str, faces: Faces, nearest_face: Callable[[int, str], np.ndarray]
) -> list[Attempt]:
    """Add pictures to the gravest mistakes. They are copies, so that a fold's can be freed."""
    for index in mistakes(attempts, kind)[:MOST_PICTURED]:
        each = attempts[index]
        shown = [each.nearest, each.name] if 1 < each.rank < np.inf else [each.nearest]
        pictures = [faces.images[index], *(nearest_face(index, str(name)) for name in shown)]
        attempts[index] = replace(each, pictures=tuple(map(np.copy, pictures)))
    return attempts


def _leading(gallery: Gallery, weights: np.ndarray, n_axes: int | None = None) -> Blocks:
    kept = slice(n_axes)
    gallery = replace(gallery, weights=gallery.weights[kept], variances=gallery.variances[kept])
    return gallery.distances_to_people(weights[kept])


def _whole(distances: np.ndarray) -> Blocks:
    yield slice(None), distances
