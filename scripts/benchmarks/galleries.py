"""Seeded draws of small galleries from a set of faces, and what a model of each one does."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from eigenfaces import Faces, Match, Recognizer
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.survey import aligner_for
from eigenfaces.io.collections import Photo, find_images, list_photos
from eigenfaces.recipes.recipe import Settings
from eigenfaces.recipes.robust import RECIPE, ShippedSpace
from eigenfaces.runtime.progress import silent
from eigenfaces.subspace.projection import unit_columns
from eigenfaces.training.fitting import fit_parts

N_DRAWS = 20
MOST_IN_A_GROUP = 300
_LFW_FOLDERS = "enrol/", "probe/"
AGES = dict.fromkeys(["0-2", "3-9", "10-19"], "0-19") | dict.fromkeys(
    ["20-29", "30-39", "40-49"], "20-49"
)


@dataclass(frozen=True, eq=False)
class Pool:
    """Faces to draw from. Without `outsiders`, the people who are not drawn are the strangers.

    The outsiders are the last so many faces. A photo that gave no face is not among any.
    """

    faces: Faces
    outsiders: int = 0

    @cached_property
    def weights(self) -> np.ndarray:
        """Under `robust`."""
        return ShippedSpace().weigh(self.faces.images)

    def pair_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """The cosine that verification takes of every pair, and whether it shows one person."""
        units = unit_columns(self.weights[RECIPE.verified])
        labels, pairs = np.array(self.faces.labels), np.triu_indices(len(self.faces), 1)
        return (units.T @ units)[pairs], (labels[:, np.newaxis] == labels)[pairs]

    def half(self, which: int, outsiders_only: bool = False) -> "Pool":
        """Every second person. Half 0 is the one on which the constants were chosen."""
        names = np.array(self.faces.labels)
        inside = np.arange(len(names)) < len(names) - self.outsiders
        chosen = [sorted(set(names[side]))[which::2] for side in (inside, ~inside)]
        kept = np.isin(names, chosen[0] + chosen[1]) | (inside & outsiders_only)
        return Pool(self.faces.select(kept), int(np.sum(kept & ~inside)))

    def own_split(self) -> "Draw":
        """LFW's own gallery, probes and strangers."""
        folders = np.array(["/".join(path.parts[-3:-1]) for path in self.faces.paths])
        gallery, probes = (np.flatnonzero(np.char.startswith(folders, x)) for x in _LFW_FOLDERS)
        return Draw(self, gallery, probes, np.arange(len(folders) - self.outsiders, len(folders)))

    def draws(self, n_people: int, n_photos: int, count: int = N_DRAWS) -> Iterator["Draw"]:
        """Galleries of so many people, with so many photos each."""
        random, labels = np.random.default_rng(0), np.array(self.faces.labels)
        inside = np.arange(len(labels)) < len(labels) - self.outsiders
        for _ in range(count):
            people = random.choice(sorted(set(labels[inside])), n_people, replace=False)
            own = [random.permutation(np.flatnonzero(labels == each)) for each in people]
            gallery = np.concatenate([each[:n_photos] for each in own])
            probes = np.concatenate([each[n_photos:] for each in own])
            strangers = np.flatnonzero(~inside if self.outsiders else ~np.isin(labels, people))
            yield Draw(self, gallery, probes, strangers)


@dataclass(frozen=True, eq=False)
class Draw:
    """Which faces of a pool are enrolled, which are their people's other photos, and the rest."""

    pool: Pool
    gallery: np.ndarray
    probes: np.ndarray
    strangers: np.ndarray
    swapped: tuple[int, ...] = ()  # places in the gallery, whose names are exchanged

    def train(self, recipe: str = "robust") -> Recognizer:
        """As `eigenfaces.train` would, but no face is weighed again."""
        faces = self.pool.faces.select(self.gallery).with_ids()
        labels = list(faces.labels)
        for place, other in zip(self.swapped, self.swapped[::-1], strict=True):
            labels[place] = faces.labels[other]
        known = dict(zip(faces.ids, self.pool.weights[:, self.gallery].T, strict=True))
        faces, settings = replace(faces, labels=labels), Settings(recipe)
        return Recognizer(**fit_parts(faces, settings, silent, {ShippedSpace(): known}, {}))

    def weights(self, model: Recognizer, which: np.ndarray) -> np.ndarray | None:
        """The pool's, if they are the model's too."""
        return self.pool.weights[:, which] if model.projection == ShippedSpace() else None

    def ask(self, model: Recognizer, which: np.ndarray) -> list[Match]:
        if not len(which):
            return []
        faces = self.pool.faces.select(which).aligned()
        return model.match(faces, top=1, weights=self.weights(model, which))

    def best(self, model: Recognizer, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest name and its score, far sooner than `ask` for thousands of faces."""
        probes = model.projection.probes(self.pool.faces.images[which], self.weights(model, which))
        nearest = model.gallery.distances(probes.weights).argmin(axis=1)
        scores = model.gallery.scores(probes)[range(len(nearest)), nearest]
        return np.array(model.names)[nearest], scores

    def outcome(self, recipe: str = "robust") -> "Outcome":
        """Train on the gallery, and ask about everyone else."""
        model = self.train(recipe)
        known, impostors = self.ask(model, self.probes), model.calibration.impostors
        assert impostors
        rates = impostors.rate(self.best(model, self.strangers)[1])
        answers = list(zip(known, (self.pool.faces.labels[at] for at in self.probes), strict=True))
        doubted = {photo.index for photo in model.photos() if photo.doubt}
        return Outcome(
            nearest=_share([match.candidates[0].name == name for match, name in answers]),
            named=_share([match.name == name for match, name in answers]),
            probable=_share([name in (match.name, match.probably) for match, name in answers]),
            strangers=float(np.mean(rates < 0.01)),
            at_hundredth=float(np.mean(rates < 0.0001)),
            at_tenth=float(np.mean(rates < 0.001)),
            at_ten=float(np.mean(rates < 0.1)),
            false_doubts=len(doubted - set(self.swapped)) / len(self.gallery),
            swaps_found=float(doubted >= set(self.swapped)),
        )


@dataclass(frozen=True)
class Outcome:
    """Shares, for one gallery or as a mean. Those `at_` are of strangers who would be named at
    rates of 0.01%, 0.1% and 10%, and `worst` is the most that one gallery named at its own 1%."""

    nearest: float
    named: float
    probable: float
    strangers: float
    at_hundredth: float
    at_tenth: float
    at_ten: float
    false_doubts: float
    swaps_found: float
    worst: float = 0


def mean_outcome(draws: Iterator[Draw] | Sequence[Draw], recipe: str = "robust") -> Outcome:
    """Over the draws, each trained with this recipe."""
    outcomes = [draw.outcome(recipe) for draw in draws]
    means = np.mean([list(vars(each).values()) for each in outcomes], axis=0).tolist()
    return replace(Outcome(*means), worst=max(each.strangers for each in outcomes))


def _share(outcomes: list[bool]) -> float:
    return sum(outcomes) / max(len(outcomes), 1)


def pool_of(*sources: Path, outsiders: Sequence[Path] = (), detector: str = "auto") -> Pool:
    """The main face of every photo, aligned as training would align the first source's."""
    photos = [photo for source in sources for photo in list_photos(source)]
    aligner = aligner_for(photos, None, detector)
    others = [Photo(path, path.name) for at in outsiders for path in find_images(at)]
    known, unknown = face_matrix(photos, aligner), face_matrix(others, aligner)
    return Pool(replace(known.joined(unknown), skipped=()), len(unknown))


def lfw_pool(data: Path, detector: str = "yunet", crowd: bool = False) -> Pool:
    """LFW's 62 people, ten photos of each and then ten more; 620 strangers; a `crowd` of 1,522."""
    known = (data / "lfw" / each for each in _LFW_FOLDERS)
    outsiders = [data / "lfw/strangers", *[data / "lfw/crowd"] * crowd]
    return pool_of(*known, outsiders=outsiders, detector=detector)


def group_pools(data: Path) -> dict[str, Pool]:
    """FairFace's people by race, gender and age, as its authors labelled them."""
    with open(data / "groups.csv", encoding="utf-8", newline="") as file:
        about = {Path(row["path"]).name: row for row in csv.DictReader(file)}
    photos = [Photo(data / "groups" / name, name) for name in about]
    faces = face_matrix(photos, aligner_for(photos, None, "auto"))
    rows = [about[name] for name in faces.labels]
    ages = [f"Aged {AGES.get(row['age'], '50 or more')}" for row in rows]
    return {
        group: Pool(faces.select(np.flatnonzero(np.array(groups) == group)[:MOST_IN_A_GROUP]))
        for groups in ([row["race"] for row in rows], [row["gender"] for row in rows], ages)
        for group in sorted(set(groups))
    }
