"""Seeded ways to part what is learned from and what is tested."""

from dataclasses import dataclass

import numpy as np

from eigenfaces.errors import notify
from eigenfaces.runtime.wording import count

MOST_SPLITS = 100_000


@dataclass(frozen=True)
class Protocol:
    """How a comparison chooses its training photos. With no `per_person`, it takes all."""

    per_person: int | None
    repeats: int
    seed: int
    first: bool
    leave_one_out: bool

    @property
    def is_random(self) -> bool:
        """Whether the seed and the repeats matter."""
        return self.per_person is not None and not self.first

    def masks(self, people: np.ndarray) -> np.ndarray:
        """Which photos each split trains on, of shape (n_splits, n_photos)."""
        if self.per_person is None:
            return leave_each_out(people) if self.leave_one_out else np.ones((1, len(people)), bool)
        if self.first:
            return _leading(people, people.argsort(kind="stable"), self.per_person)[np.newaxis]
        return draw(people, self.per_person, self.repeats, self.seed)


def deal(groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Give each item a fold, from 0.

    Each group is shuffled, then dealt round like cards, so the folds differ by at most one item of
    any group, and by at most one in all.
    """
    if 0 < len(groups) < folds:
        notify(f"with so little to test there can be only {count(len(groups), 'fold')}")
    parts = np.empty(len(groups), np.intp)
    parts[_shuffled(groups, np.random.default_rng(seed))] = np.arange(len(groups)) % folds
    return parts


def deal_photos(people: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Give each photo the fold that tests it, or -1 if it is its person's only one."""
    parts, spare = np.full(len(people), -1), can_spare(people)
    parts[spare] = deal(people[spare], folds, seed)
    return parts


def draw(people: np.ndarray, per_person: int, repeats: int, seed: int) -> np.ndarray:
    """Masks (repeats, n_photos) of so many random photos of each person, or all that they have."""
    random = np.random.default_rng(seed)
    return np.array(
        [_leading(people, _shuffled(people, random), per_person) for _ in range(repeats)]
    )


def leave_each_out(people: np.ndarray) -> np.ndarray:
    """A mask of all the other photos, for each photo that is not its person's only one."""
    return np.arange(len(people)) != np.flatnonzero(can_spare(people))[:, np.newaxis]


def can_spare(people: np.ndarray) -> np.ndarray:
    """Mark each photo that is not its person's only one."""
    _, person, sizes = np.unique(people, return_inverse=True, return_counts=True)
    return sizes[person] > 1


def _leading(people: np.ndarray, order: np.ndarray, per_person: int) -> np.ndarray:
    """Mark each person's first few in an order that goes person by person."""
    mask, in_order = np.empty(len(people), bool), people[order]
    mask[order] = np.arange(len(people)) - np.searchsorted(in_order, in_order) < per_person
    return mask


def _shuffled(groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Indices, group after group, and in a random order within each."""
    return np.lexsort((random.random(len(groups)), groups))
