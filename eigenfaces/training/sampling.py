"""Which faces are fitted, and which are left out of each fold.

Every choice rests on names and pixels, never on the order of the photos, so enrolling someone
gives the model that training from scratch would.
"""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from eigenfaces.detection.filters import correlation_rows
from eigenfaces.faces.matrix import Faces

N_FOLDS = 5
_MOST_FITTED_PEOPLE = 500  # which leaves each enough photos to show how one person varies
_NEAR_COPY = 0.986  # thumbnails' correlation: a burst's frames reach it, and few other photos do


@dataclass(frozen=True, eq=False)
class SampleIndex:
    """Whose each face is. Every array has shape (n_faces,).

    Attributes
    ----------
    people : int array
    ranks : int array
        A shuffled 0, 1, 2, ... within each person. Near copies share a rank, so that they are
        held out together: one left in the gallery would make the trial trivial.
    distinct : bool array
        True for one face of each rank.
    """

    people: np.ndarray
    ranks: np.ndarray
    distinct: np.ndarray

    @classmethod
    def of(cls, faces: Faces) -> "SampleIndex":
        """The index of these faces."""
        people, prints = faces.people, faces.fingerprints()
        ranks, distinct = np.full(len(faces), -1), np.zeros(len(faces), bool)
        order = sorted(range(len(faces)), key=lambda at: (people[at], prints[at]))
        for _, group in groupby(order, people.__getitem__):
            own = np.array(list(group))
            rows, rank = correlation_rows(faces.images[own], (28, 23)), 0
            for face, row in zip(own, rows, strict=True):
                if ranks[face] < 0:
                    ranks[own[(rows @ row > _NEAR_COPY) & (ranks[own] < 0)]] = rank
                    ranks[face], distinct[face], rank = rank, True, rank + 1
        return cls(people, ranks, distinct)

    def __getitem__(self, which: np.ndarray) -> "SampleIndex":
        """Some of the faces, with their people numbered again."""
        people = np.unique(self.people[which], return_inverse=True)[1]
        return SampleIndex(people, self.ranks[which], self.distinct[which])

    @property
    def n_people(self) -> int:
        """How many people there are."""
        return int(self.people.max(initial=-1)) + 1

    def balanced(self, most: int) -> np.ndarray:
        """Indices of at most `most` faces, shared evenly between people, in an order of its own."""
        lot = np.random.default_rng(0).permutation(self.n_people)[self.people]
        return np.lexsort((lot, self.ranks, ~self.distinct, lot // _MOST_FITTED_PEOPLE))[:most]

    def fold(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the people who play impostors, and of the photos held out from the others.

        Over the folds, each person is an impostor once, and each photo is held out once, if its
        person has another.
        """
        impostors = self.people % N_FOLDS == number
        held = (self.people + 1 + self.ranks % (N_FOLDS - 1)) % N_FOLDS == number
        return impostors, held & (np.bincount(self.people, ~held)[self.people] > 0)
