"""The gallery: the enrolled faces as weights, and two ways to match a probe with a person."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from eigenfaces.matching.scores import Probes, pair_ratio, ratio_test
from eigenfaces.matching.search import distance_from, nearest_neighbours, placed, squared_distances
from eigenfaces.subspace.projection import squared_lengths, unit_columns

_BLOCK_CELLS = 1 << 22  # of a probes x gallery matrix, held at a time


@dataclass(frozen=True, eq=False)
class Gallery(ABC):
    """Who is enrolled, and where each of their faces lies.

    Attributes
    ----------
    weights : float array of shape (n_components, n_faces)
    people : int array of shape (n_faces,)
        Whose each face is, numbered from 0 with no gaps.
    metric : {"cosine", "euclidean", "mahalanobis"}
    variances : float array of shape (n_components,)
        Along each axis, when it was fitted.
    omitted : tuple of int
        Doubted faces and near copies, which add nothing to a person's mean.
    """

    weights: np.ndarray
    people: np.ndarray
    metric: str
    variances: np.ndarray
    omitted: tuple[int, ...] = ()
    has_one_threshold: ClassVar[bool]  # or each match has its own

    @abstractmethod
    def distances(self, weights: np.ndarray) -> np.ndarray:
        """From each column to each person, as float64 of shape (n_probes, n_people)."""

    @abstractmethod
    def scores(self, probes: Probes, barred: np.ndarray | None = None) -> np.ndarray:
        """Of shape (n_probes, n_people). Each probe's `barred` person is as if not enrolled."""

    @abstractmethod
    def nearest(self, weights: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For `people` of shape (n_probes, top), each one's nearest face, and their distance."""

    @abstractmethod
    def compare(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distance and the score between corresponding columns of two arrays of weights."""

    @abstractmethod
    def thresholds(self, distances: np.ndarray, scores: np.ndarray, needed: float) -> np.ndarray:
        """For each match, a distance that it is within just when its score is over `needed`."""

    def distances_to_people(self, weights: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield `distances` in blocks of probes, so that no probes x gallery matrix is held."""
        step = max(_BLOCK_CELLS // len(self.people), 1)
        for start in range(0, weights.shape[1], step):
            part = slice(start, start + step)
            yield part, self.distances(weights[:, part])


class NearestFace(Gallery):
    """A person is as near as their nearest face. The score is a ratio test."""

    has_one_threshold = False

    def distances(self, weights: np.ndarray) -> np.ndarray:
        squares = nearest_neighbours(self._place(weights), self._points, self.people)
        return distance_from(squares, self.metric)

    def scores(self, probes: Probes, barred: np.ndarray | None = None) -> np.ndarray:
        squares = nearest_neighbours(probes.weights, self.weights, self.people)
        return ratio_test(squares, probes, barred)

    def nearest(self, weights: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        squares = squared_distances(self._place(weights), self._points)
        faces = np.column_stack(
            [np.where(self.people == each[:, None], squares, np.inf).argmin(1) for each in people.T]
        )
        # The matrix product loses half the digits of a small distance, so these are taken again.
        pairs = np.repeat(weights, people.shape[1], axis=1), self.weights[:, faces.ravel()]
        return faces, self.compare(*pairs)[0].reshape(faces.shape)

    def compare(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, second = first.astype(np.float64), second.astype(np.float64)
        squares = squared_lengths(self._place(first) - self._place(second))
        return distance_from(squares, self.metric), pair_ratio(first, second, self.variances)

    def thresholds(self, distances: np.ndarray, scores: np.ndarray, needed: float) -> np.ndarray:
        """The score is a log ratio, so the distance has about that factor to spare."""
        typical = np.linalg.norm(self._place(np.sqrt(self.variances)[:, np.newaxis]))
        floor = typical / 20  # even an enrolled face lies some way from face space
        return np.maximum(
            distances + (distances + floor) * np.expm1(np.minimum(scores - needed, 2)), 0
        )

    @cached_property
    def _points(self) -> np.ndarray:
        return self._place(self.weights)

    def _place(self, weights: np.ndarray) -> np.ndarray:
        return placed(weights, self.metric, self.variances)


class NearestMean(Gallery):
    """A person is the mean of their faces: Turk and Pentland's face class.

    The score is the cosine. Only directions count, so every metric ranks people alike.
    """

    has_one_threshold = True

    @cached_property
    def means(self) -> np.ndarray:
        """Each person's, at unit length, of shape (n_components, n_people)."""
        sums = [self.weights[:, own].sum(axis=1) for own in self._counted]
        return unit_columns(np.array(sums).T)

    def take_means(self, means: np.ndarray) -> None:
        """Use those that were saved with these weights, and spare reading them all."""
        vars(self)["means"] = means

    def distances(self, weights: np.ndarray) -> np.ndarray:
        return self._distance_at(self._cosines(weights))

    def scores(self, probes: Probes, barred: np.ndarray | None = None) -> np.ndarray:
        cosines = self._cosines(probes.weights)
        if barred is not None:
            cosines[np.arange(len(cosines)), barred] = -np.inf
        return cosines

    def nearest(self, weights: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        faces = np.empty_like(people)
        for person in np.unique(people):
            own, asked = self._counted[person], np.nonzero(people == person)
            products = weights[:, asked[0]].T @ unit_columns(self.weights[:, own])
            faces[asked] = own[products.argmax(axis=1)]
        return faces, np.take_along_axis(self.distances(weights), people, 1)

    def compare(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, second = (unit_columns(each.astype(np.float64)) for each in (first, second))
        cosines = np.einsum("ij,ij->j", first, second)
        return self._distance_at(cosines), cosines

    def thresholds(self, distances: np.ndarray, scores: np.ndarray, needed: float) -> np.ndarray:
        return self._distance_at(np.full(len(scores), needed))

    def _cosines(self, weights: np.ndarray) -> np.ndarray:
        return (unit_columns(weights).T @ self.means).astype(np.float64)

    def _distance_at(self, cosines: np.ndarray) -> np.ndarray:
        return distance_from(2 * np.clip(1 - cosines, 0, 2), self.metric)

    @cached_property
    def _counted(self) -> list[np.ndarray]:
        """Each person's faces that are not omitted, or all of them if that leaves none."""
        counts = np.ones(len(self.people), bool)
        counts[list(self.omitted)] = False
        counts |= (np.bincount(self.people, counts) == 0)[self.people]
        faces, owners = np.flatnonzero(counts), self.people[counts]
        return np.split(faces[owners.argsort(kind="stable")], np.bincount(owners).cumsum()[:-1])
