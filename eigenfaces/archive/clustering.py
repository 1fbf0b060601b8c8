"""Sort faces by person with no names given.

Among thousands of faces some always look alike by chance. But a person's faces stand apart from
everyone else, and a chance group has outsiders all around it. So linkage only proposes groups, and
each is then judged against the outsiders who come nearest to it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.archive.linkage import average_linkage, blocks
from eigenfaces.features.face_space import N_IDENTITY
from eigenfaces.runtime.threads import in_threads, one_blas_thread
from eigenfaces.subspace.projection import unit_columns

_ROUNDS = 3  # of judging the groups and dealing out the faces; more change next to nothing
# The leading components follow pose and light, but not the detail that resizing and noise spoil.
_COARSE_TEXTURE = slice(N_IDENTITY, N_IDENTITY + 100)
_SPARE_OUTSIDERS = 5  # so that a small group is not judged by a face or two of its own person


@dataclass(frozen=True)
class Rule:
    """The cosines that decide. `python scripts/learn.py grouping` derives them.

    Attributes
    ----------
    copy : float
        Faces whose coarse texture is this alike are copies, or frames of a burst. They count once.
    alike : float
        The mean cosine that links a rough cluster, in the identity part alone, which is quick.
    link : float
        The mean cosine with which each is linked anew on all the weights.
    slack, of_looser, of_tighter, luck : float
        What tight clusters need instead. See `needed` and `average_linkage`.
    face_margin, group_margin : float
        By how much each face, and a group's faces on average, must stand apart from its outsiders.
    of_members : float
        The share of its members' mean cosine that a group asks of a face, however few outsiders
        there are to judge by.
    """

    copy: float = 0.92
    alike: float = 0.36
    link: float = 0.23
    slack: float = 0.13
    of_looser: float = 0.74
    of_tighter: float = 0.59
    luck: float = 0.08
    face_margin: float = 0.285
    group_margin: float = 0.31
    of_members: float = 0.56

    def needed(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The cosine that joins two clusters, given the mean cosine within each.

        With one camera in one room everyone looks more alike, but each person more so still. So
        two clusters must be nearly as like each other as they are like themselves.
        """
        looser, tighter = np.minimum(one, other), np.maximum(one, other)
        nearly = np.minimum(looser - self.slack, self.of_looser * looser)
        return np.maximum(nearly, self.of_tighter * tighter)


RULE = Rule()


def find_groups(
    weights: ArrayLike, photos: ArrayLike, min_size: int = 3, rule: Rule = RULE
) -> list[np.ndarray]:
    """Return the indices of each group's faces, the largest group and its most typical face first.

    Parameters
    ----------
    weights : array of shape (n_faces, n_components)
        Unit vectors in the shipped face space.
    photos : array of shape (n_faces,)
        Which photo each face is in. Two faces of one photo are never in one group.
    min_size : int
        Groups of fewer faces, not counting copies, are left out.
    """
    photos = np.unique(photos, return_inverse=True)[1]
    if not len(photos):
        return []
    with one_blas_thread():
        rows = np.asarray(weights, np.float32)
        distinct, original = np.unique(originals(rows, photos, rule.copy), return_inverse=True)
        rows, fewest = rows[distinct], 2 if min_size < 3 else 3
        labels = _proposed(rows, photos[distinct], rule)
        for _ in range(_ROUNDS):
            labels, typicality = _dealt(rows, labels, fewest, rule)
    groups = []
    for faces in _members(labels[original], min_size):
        typical = typicality[original[faces]]
        order = np.argsort(-typical, kind="stable")
        faces = faces[order]
        faces = faces[np.sort(np.unique(photos[faces], return_index=True)[1])]
        if len(set(original[faces])) >= min_size:
            groups.append(faces)
    return sorted(groups, key=lambda faces: (-len(faces), faces.min()))


def halves(weights: ArrayLike) -> list[np.ndarray]:
    """Part a group's faces where they differ most: 2-means, from their first principal axis."""
    rows = np.asarray(weights, np.float32)
    identity = rows[:, :N_IDENTITY] - rows[:, :N_IDENTITY].mean(axis=0)
    along = identity @ np.linalg.svd(identity, full_matrices=False)[2][0]
    second = np.argsort(along.argsort()) >= len(rows) / 2
    for _ in range(10 if len(rows) > 1 else 0):
        one, other = rows[~second].mean(axis=0), rows[second].mean(axis=0)
        nearer = (rows - (one + other) / 2) @ (other - one) > 0
        second = nearer if 0 < nearer.sum() < len(rows) else second
    return sorted(_members(second.astype(int), 1), key=len, reverse=True)


def originals(rows: np.ndarray, photos: np.ndarray, cosine: float) -> np.ndarray:
    """For each face, the first of its copies, which may be itself."""
    coarse, first = unit_columns(rows[:, _COARSE_TEXTURE].T).T, np.arange(len(rows))

    def search(block: np.ndarray) -> None:
        earlier = slice(block[-1] + 1)
        copies = coarse[block] @ coarse[earlier].T >= cosine
        copies &= photos[block, np.newaxis] != photos[earlier]
        copies[np.arange(len(block)), block] = True
        first[block] = copies.argmax(axis=1)

    in_threads(search, blocks(first.copy()))
    for face, earlier in enumerate(first):  # a burst drifts, so follow it to its start
        first[face] = first[earlier]
    return first


def _proposed(rows: np.ndarray, photos: np.ndarray, rule: Rule) -> np.ndarray:
    """Label each face with the first of its cluster."""
    labels = average_linkage(_identity(rows), rule.alike, photos=photos)
    for faces in _members(labels, 4):  # fewer are one group or none
        parts = average_linkage(rows[faces], rule.link, needed=rule.needed, luck=rule.luck)
        labels[faces] = faces[parts]
    return labels


def _dealt(
    rows: np.ndarray, labels: np.ndarray, fewest: int, rule: Rule
) -> tuple[np.ndarray, np.ndarray]:
    """Give each face to the nearest group that stands apart and admits it, or else to none.

    Returns the new labels, in which a lone face has its own, and each face's cosine to its group.
    """
    groups, labels = _members(labels, fewest), np.arange(len(rows))
    for faces in groups:
        labels[faces] = faces[0]
    sizes = np.bincount(labels)[labels]

    def admitted(faces: np.ndarray, products: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`products` are those of every face with the sum of the group's."""
        square = products[faces].sum()
        cosines = products / np.sqrt(square)
        # A member is measured against the others alone, as an outsider is.
        cosines[faces] = (products[faces] - 1) / np.sqrt(square - 2 * products[faces] + 1)
        # Someone with more photos is as near as their mean, and not as their luckiest few.
        evened = np.where(sizes > len(faces), np.bincount(labels, cosines)[labels] / sizes, cosines)
        bar = _bar(np.delete(evened, faces), len(faces))
        typical = cosines[faces].mean()
        stands_apart = typical >= np.hypot(bar, rule.group_margin)
        least = max(np.hypot(bar, rule.face_margin), rule.of_members * typical)
        near = np.flatnonzero(stands_apart & (cosines >= least))
        return near, cosines[near]

    def judged(block: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        part = [groups[at] for at in block]
        sums = np.array([rows[faces].sum(axis=0) for faces in part])
        return list(map(admitted, part, sums @ rows.T))

    dealt, best = np.arange(len(rows)), np.zeros(len(rows))
    parts = in_threads(judged, blocks(np.arange(len(groups))))
    for label, (near, cosines) in enumerate((x for part in parts for x in part), len(rows)):
        nearer = cosines > best[near]
        dealt[near[nearer]], best[near[nearer]] = label, cosines[nearer]
    return dealt, best


def _bar(outsiders: np.ndarray, n_faces: int) -> float:
    """The cosine that about as many outsiders reach as the group has faces.

    In a bell curve's tail, a fixed share of them also reach sqrt(bar² + margin²). So a margin
    holds the share of strangers in a group, however large the group or the heap.
    """
    rank = n_faces + _SPARE_OUTSIDERS
    return max(np.partition(outsiders, -rank)[-rank], 0) if rank <= len(outsiders) else 0


def _identity(rows: np.ndarray) -> np.ndarray:
    return unit_columns(rows[:, :N_IDENTITY].T).T


def _members(labels: np.ndarray, fewest: int) -> list[np.ndarray]:
    """The indices of each label that has so many."""
    faces = np.flatnonzero(np.bincount(labels)[labels] >= fewest)
    faces = faces[labels[faces].argsort(kind="stable")]
    return np.split(faces, np.flatnonzero(np.diff(labels[faces])) + 1) if len(faces) else []
