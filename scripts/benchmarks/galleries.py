"""Seeded draws of small galleries from a set of faces, and what a model of each one does."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import eigenfaces
from eigenfaces import Faces, Match, Recognizer
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.survey import aligner_for
from eigenfaces.io.collections import Photo, find_images, list_photos
from eigenfaces.recipes.robust import RECIPE, ShippedSpace
from eigenfaces.subspace.projection import unit_columns

N_DRAWS = 20
MOST_IN_A_GROUP = 300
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

    def half(self, which: int) -> "Pool":
        """Every second person. Half 0 is the one on which the constants were chosen."""
        names = np.array(self.faces.labels)
        inside = np.arange(len(names)) < len(names) - self.outsiders
        chosen = [sorted(set(names[side]))[which::2] for side in (inside, ~inside)]
        kept = np.isin(names, chosen[0] + chosen[1])
        return Pool(self.faces.select(kept), int(np.sum(kept & ~inside)))

    def own_split(self) -> "Draw":
        """LFW's own gallery, probes and strangers."""
        folders = np.array(["/".join(path.parts[-3:-1]) for path in self.faces.paths])
        gallery, probes, strangers = (
            np.flatnonzero(np.char.find(folders, kind) >= 0)
            for kind in ("enrol/", "probe/", "strangers")
        )
        return Draw(self, gallery, probes, strangers)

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

    def train(self, **options: Any) -> Recognizer:
        faces = self.pool.faces.select(self.gallery)
        labels = list(faces.labels)
        for place, other in zip(self.swapped, self.swapped[::-1], strict=True):
            labels[place] = faces.labels[other]
        return eigenfaces.train(replace(faces, labels=labels), **options)

    def weights(self, model: Recognizer, which: np.ndarray) -> np.ndarray | None:
        """The pool's, if they are the model's too."""
        return self.pool.weights[:, which] if model.projection == ShippedSpace() else None

    def ask(self, model: Recognizer, which: np.ndarray) -> list[Match]:
        faces = self.pool.faces.select(which).aligned()
        return model.match(faces, top=1, weights=self.weights(model, which))

    def outcome(self, **options: Any) -> "Outcome":
        """Train on the gallery, and ask about everyone else."""
        model = self.train(**options)
        known, strangers = self.ask(model, self.probes), self.ask(model, self.strangers)
        answers = list(zip(known, (self.pool.faces.labels[at] for at in self.probes), strict=True))
        rates = [each.stranger_rate for each in strangers if each.status != "not_a_face"]
        doubted = {photo.index for photo in model.photos() if photo.doubt}
        return Outcome(
            nearest=_share([match.candidates[0].name == name for match, name in answers]),
            named=_share([match.name == name for match, name in answers]),
            probable=_share([name in (match.name, match.probably) for match, name in answers]),
            strangers=_share([each.name is not None for each in strangers]),
            at_tenth=sum(rate is not None and rate < 0.001 for rate in rates) / len(strangers),
            at_ten=sum(rate is not None and rate < 0.1 for rate in rates) / len(strangers),
            false_doubts=len(doubted - set(self.swapped)) / len(self.gallery),
            swaps_found=float(doubted >= set(self.swapped)),
            no_face=_share([each.status == "not_a_face" for each in strangers]),
        )


@dataclass(frozen=True)
class Outcome:
    """Shares, for one gallery or as a mean. `at_tenth` and `at_ten` are of strangers who would be
    named at rates of 0.1% and 10%, and `worst` is the most that one gallery named at its own."""

    nearest: float
    named: float
    probable: float
    strangers: float
    at_tenth: float
    at_ten: float
    false_doubts: float
    swaps_found: float
    no_face: float
    worst: float = 0


def mean_outcome(draws: Iterator[Draw] | Sequence[Draw], **options: Any) -> Outcome:
    """Over the draws, each trained with these options."""
    outcomes = [draw.outcome(**options) for draw in draws]
    means = np.mean([list(vars(each).values()) for each in outcomes], axis=0).tolist()
    return replace(Outcome(*means), worst=max(each.strangers for each in outcomes))


def _share(outcomes: list[bool]) -> float:
    return sum(outcomes) / max(len(outcomes), 1)


def pool_of(*sources: Path, outsiders: Path | None = None, detector: str = "auto") -> Pool:
    """The main face of every photo, aligned as training would align the first source's."""
    photos = [photo for source in sources for photo in list_photos(source)]
    aligner = aligner_for(photos, None, detector)
    others = [Photo(path, path.name) for path in find_images(outsiders or [])]
    known, unknown = face_matrix(photos, aligner), face_matrix(others, aligner)
    return Pool(replace(known.joined(unknown), skipped=()), len(unknown))


def lfw_pool(data: Path, detector: str = "yunet") -> Pool:
    """LFW's 62 people: ten photos of each, then ten more of each, then the 620 strangers."""
    known = data / "lfw/enrol", data / "lfw/probe"
    return pool_of(*known, outsiders=data / "lfw/strangers", detector=detector)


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
