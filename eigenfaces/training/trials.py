"""Cross-validation: what a gallery shows when each person, and each photo, is left out in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from eigenfaces.matching.calibration import Calibration, Impostors
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.scores import Probes
from eigenfaces.recipes.recipe import Recipe, Settings, recipe_named
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import streamed
from eigenfaces.training.sampling import N_FOLDS, SampleIndex

_MOST_EACH = 10  # photos of one person that count, or one with 200 would speak for everybody
_MOST_AVERAGED = 20  # photos of one person: more change their mean no further
_PAIRS = 400  # of impostors, in a fold
_ENOUGH_TRIALS = 20  # to tell an accuracy from chance


@dataclass(frozen=True, eq=False)
class Trials:
    """Some faces of the gallery, whom each was matched with, and how well. All of one length.

    `genuine` is each one's score against its own person.
    """

    faces: np.ndarray
    people: np.ndarray
    distances: np.ndarray
    scores: np.ndarray
    genuine: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Trials"]) -> "Trials":
        """All of these, which may be none."""
        nothing = np.empty(0, np.intp)
        columns = ([nothing, *(getattr(part, each.name) for part in parts)] for each in fields(cls))
        return cls(*map(np.concatenate, columns))

    def __getitem__(self, which: np.ndarray | slice) -> "Trials":
        return Trials(*(getattr(self, each.name)[which] for each in fields(self)))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The results of leaving out.

    Attributes
    ----------
    held : Trials
        Faces that were left out alone, with the nearest person.
    impostors : Trials
        Faces whose whole person was left out, with the nearest of the others.
    pairs : Trials
        Those faces, each with one face of someone else, as verification compares them.
    """

    recipe: Recipe
    index: SampleIndex
    held: Trials
    impostors: Trials
    pairs: Trials

    def without(self, duplicates: Sequence[tuple[int, int]]) -> "Evidence":
        """Less the impostor trials of people with two names, who were no strangers at all."""
        others = ~np.isin(self.index.people, duplicates)
        if not others.any():  # they may as well be two people whom one studio makes alike
            return self
        impostors, pairs = (each[others[each.faces]] for each in (self.impostors, self.pairs))
        return replace(self, impostors=impostors, pairs=pairs)

    @property
    def right(self) -> np.ndarray:
        """Whether each held-out photo was nearest to its own person."""
        return self.held.people == self.index.people[self.held.faces]

    @property
    def at_chance(self) -> bool:
        """Whether the names say next to nothing of the faces."""
        if len(self.right) < _ENOUGH_TRIALS or self.index.n_people < 2:
            return False
        chance = np.square(np.bincount(self.index.people) / len(self.index.people)).sum()
        return bool(self.right.mean() < chance + min(chance, (1 - chance) / 3))

    def distribution(self, n_people: int, whole: Gallery | None = None) -> Impostors:
        """How strangers score against `n_people`: these, or the `whole` of which they are part."""
        photos = _photos_each(self.index.people[self.index.distinct])
        enrolled = _photos_each(np.delete(whole.people, whole.omitted)) if whole else photos
        genuine = self.held.genuine[self.index.ranks[self.held.faces] < _MOST_EACH]
        return self.recipe.prior.updated(
            self.impostors.scores,
            self._n_tried(self.impostors),
            cohort=self.index.n_people - 1,
            shape=max(n_people, 1),
            genuine=float(np.median(genuine)) if len(genuine) else None,
            photos=(max(photos * (1 - 1 / N_FOLDS), 1), enrolled),
        )

    def calibrate(self, gallery: Gallery, n_people: int, settings: Settings) -> Calibration:
        """Describe impostors' scores, and measure what the threshold costs in known faces."""
        impostors = self.distribution(n_people, gallery)
        pairs = self.recipe.pair_prior.updated(
            self.pairs.scores, self._n_tried(self.pairs), cohort=1, shape=1, genuine=None
        )
        needed, right = impostors.score_at(settings.far), self.right
        tried = Trials.joined([self.impostors, self.held])
        return Calibration(
            threshold=_typical_threshold(gallery, tried, needed),
            verify_threshold=_typical_threshold(gallery, self.pairs, pairs.score_at(settings.far)),
            accuracy=float(right.mean()) if len(right) and n_people > 1 else None,
            refused=float(np.mean(self.held.scores <= needed)) if len(right) else None,
            cautious=n_people * settings.far < 0.25,
            at_chance=self.at_chance,
            impostors=impostors,
            pair_impostors=pairs,
        )

    def _n_tried(self, trials: Trials) -> int:
        return len(set(self.index.people[trials.faces].tolist()))


class CrossValidation:
    """Five fits to some faces, each without some people and some photos of the others."""

    def __init__(
        self,
        faces: TrainingSet,
        index: SampleIndex,
        settings: Settings,
        progress: Progress = silent,
    ) -> None:
        self.faces, self.index, self.settings = faces, index, settings
        self._recipe = recipe_named(settings.recipe)
        seen = [~np.logical_or(*index.fold(number)) for number in range(N_FOLDS)]
        self._folds = []
        for fold in streamed(partial(self._recipe.fit_fold, faces, settings=settings), seen):
            self._folds.append(fold)
            progress("Fitting", len(self._folds), N_FOLDS)

    def evidence(self, trusted: np.ndarray) -> Evidence:
        """Only the faces in this mask are matched with, or play impostors."""
        index, held, impostors, pairs = self.index, [], [], []
        recipe, metric, usable = self._recipe, self.settings.metric, trusted & index.distinct
        for number, (probes, variances) in enumerate(self._folds):
            whole = recipe.matcher(probes.weights, index.people, metric, variances)
            left_out, spared = index.fold(number)
            asked = left_out & usable & (index.ranks < _MOST_EACH)
            held.append(_match(whole, usable & ~spared, probes, spared & index.distinct))
            impostors.append(_match(whole, usable, probes, asked, as_impostors=True))
            pairs.append(_pair(whole, recipe, asked, (left_out | spared) & usable))
        return Evidence(recipe, index, *map(Trials.joined, (held, impostors, pairs)))


def _photos_each(people: np.ndarray) -> float:
    """How many photos a person's mean rests on, given whose each photo is."""
    return float(np.bincount(people, minlength=1).clip(1, _MOST_AVERAGED).mean())


def _match(
    whole: Gallery, among: np.ndarray, probes: Probes, asked: np.ndarray, as_impostors: bool = False
) -> Trials:
    """Match the `asked` faces with the people of those `among`, where their own must be."""
    present, people = np.unique(whole.people[among], return_inverse=True)
    faces = np.flatnonzero(asked & np.isin(whole.people, present))
    if not len(faces) or len(present) <= as_impostors:
        return Trials.joined([])
    gallery = replace(whole, weights=whole.weights[:, among], people=people)
    probes, rows = probes[faces], np.arange(len(faces))
    own = np.searchsorted(present, whole.people[faces])
    distances = gallery.distances(probes.weights)
    scores = gallery.scores(probes, own if as_impostors else None)
    if as_impostors:
        distances[rows, own] = np.inf
    best = distances.argmin(axis=1)
    return Trials(
        faces, present[best], distances[rows, best], scores[rows, best], scores[rows, own]
    )


def _pair(whole: Gallery, recipe: Recipe, asked: np.ndarray, unseen: np.ndarray) -> Trials:
    """Pair faces by lot with others that the fit has not seen, as it sees neither in real use."""
    firsts, seconds = np.flatnonzero(asked), np.flatnonzero(unseen)
    candidates = np.argwhere(whole.people[firsts, np.newaxis] != whole.people[seconds])
    one, other = np.random.default_rng(0).permutation(candidates)[:_PAIRS].T
    firsts, seconds, weights = firsts[one], seconds[other], whole.weights[recipe.verified]
    distances, scores = whole.compare(weights[:, firsts], weights[:, seconds])
    return Trials(firsts, whole.people[seconds], distances, scores, np.full(len(scores), np.nan))


def _typical_threshold(gallery: Gallery, tried: Trials, needed: float) -> float:
    """The threshold that faces have whose score is about what is needed."""
    near = tried[np.argsort(np.abs(tried.scores - needed))[: len(tried.faces) // 10 + 5]]
    distances, scores = (near.distances, near.scores) if len(near.faces) else ([1], [needed])
    return float(np.median(gallery.thresholds(np.array(distances), np.array(scores), needed)))
