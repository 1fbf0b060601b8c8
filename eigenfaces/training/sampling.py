"""Which faces are fitted, and which are left out of each fold.

Every choice rests on names and pixels, never on the order of the photos, so enrolling someone
gives the model that training from scratch would.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

N_FOLDS = 5
MOST_FITTED = 2000  # past this, the n^3 eigendecomposition outweighs what more faces teach
_MOST_FITTED_PEOPLE = 500  # which leaves each enough photos to show how one person varies


@dataclass(frozen=True, eq=False)
class Roster:
    """Whose each face is. Every array has shape (n_faces,).

    Attributes
    ----------
    people : int array
        Enrolled people are numbered from 0, and background people after them.
    turns : int array
        A shuffled 0, 1, 2, ... within each person.
    unique : bool array
        Whether no other face has the same pixels. A twin would make any trial trivial.
    n_enrolled : int
    """

    people: np.ndarray
    turns: np.ndarray
    unique: np.ndarray
    n_enrolled: int

    @classmethod
    def of(cls, people: np.ndarray, fingerprints: list[bytes]) -> "Roster":
        """The roster of enrolled faces."""
        order = np.lexsort((np.array(fingerprints), people))
        turns = np.empty_like(people)
        turns[order] = np.arange(len(people)) - np.searchsorted(people[order], people[order])
        copies = Counter(fingerprints)
        unique = np.array([copies[fingerprint] == 1 for fingerprint in fingerprints])
        return cls(people, turns, unique, int(people.max()) + 1)

    def with_background(self, n_people: int, n_photos: int) -> "Roster":
        """Add background people, whose faces follow the others, person by person."""
        people, turns = np.divmod(np.arange(n_people * n_photos), n_photos)
        return Roster(
            np.concatenate([self.people, people + self.n_enrolled]),
            np.concatenate([self.turns, turns]),
            np.concatenate([self.unique, np.ones(len(people), bool)]),
            self.n_enrolled,
        )

    @property
    def enrolled(self) -> np.ndarray:
        """Whether each face belongs in the gallery."""
        return self.people < self.n_enrolled

    def balanced(self, among: np.ndarray, most: int = MOST_FITTED) -> np.ndarray:
        """Indices of at most `most` of the faces in a mask, shared evenly between people."""
        indices = np.flatnonzero(among)
        if len(indices) <= most:
            return indices
        people, turns = self.people[indices], self.turns[indices]
        lottery = np.random.default_rng(0).permutation(self.people.max() + 1)[people]
        order = np.lexsort((lottery, turns, lottery // _MOST_FITTED_PEOPLE))
        return np.sort(indices[order[:most]])

    def fold(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the people who play strangers, and of the photos held out from the others.

        Over the folds, each person is a stranger once, and each of their photos is held out once.
        """
        strangers = self.people % N_FOLDS == number
        held = (self.people + 1 + self.turns % (N_FOLDS - 1)) % N_FOLDS == number
        can_spare = np.bincount(self.people)[self.people] > 1
        return strangers, held & can_spare & self.unique & self.enrolled
