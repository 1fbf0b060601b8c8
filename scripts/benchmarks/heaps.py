"""Heaps of faces whose people are known, and how well a rule sorts them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from benchmarks.common import ORL
from benchmarks.galleries import Pool, lfw_pool, pool_of
from eigenfaces.archive.clustering import Rule, find_groups
from eigenfaces.faces.loading import face_matrix
from eigenfaces.features.face_space import IDENTITY_WEIGHT, N_IDENTITY
from eigenfaces.io.collections import Photo, find_images
from eigenfaces.model.api import empty_model
from eigenfaces.subspace.projection import unit_columns

N_DRAWS = 10
N_BURSTS, N_FRAMES = 60, 6
UNEVEN = 20, 20, 15, 12, 10, 6, 4, 2, 2, 1


class Score(NamedTuple):
    """Shares of pairs; groups that are mostly no one person; people mostly in one group."""

    precision: float = 0
    recall: float = 0
    nobody: float = np.inf
    whole: float = 0

    def meets(self, target: "Score") -> bool:
        shares = zip(self, target._replace(nobody=0), strict=True)
        return self.nobody <= target.nobody and all(own >= least for own, least in shares)

    def __str__(self) -> str:
        return f"{self.precision:.1%}, {self.recall:.1%}, {self.nobody:.1f}, {self.whole:.0%}"


AMONG_STRANGERS = "20 people and 2,100 strangers"
TARGETS = {
    AMONG_STRANGERS: Score(0.96, 0.65, nobody=5),
    "12 people and 200 strangers": Score(0.97, 0.75),
    "Three people alone": Score(whole=1),
    "One alone": Score(whole=1),
    "Caltech": Score(0.98, 0.9),
    "ORL": Score(0.98, 0.9),
    "Yale A": Score(0.98, 0.9),
    "ORL, 4 photos each": Score(0.98, 0.9),
    "ORL, 1 to 10 photos each": Score(0.98),
    "Lookalikes, 21 photos each (a stand-in)": Score(0.98),
    "Lookalikes, 4 photos each (a stand-in)": Score(0.98),
    "Lookalikes, 1 to 20 photos each (a stand-in)": Score(0.98),
    "Children, one photo each": Score(nobody=2),
    "Passers-by, one burst each": Score(nobody=3),
}


@dataclass(frozen=True, eq=False)
class Heap:
    """Some faces of a pool: `weights` has a row for each of the pool's, and so do the others."""

    weights: np.ndarray
    people: np.ndarray
    chosen: np.ndarray
    paths: Sequence[Path] = ()

    def score(self, rule: Rule) -> Score:
        people = self.people[self.chosen]
        groups = find_groups(self.weights[self.chosen], self.chosen, rule=rule)
        return score([people[each] for each in groups], people)


def score(groups: Sequence[np.ndarray], everyone: np.ndarray) -> Score:
    """From who is in each group, and who is in the heap."""

    def pairs(sizes: Iterable[int]) -> int:
        return sum(size * (size - 1) // 2 for size in sizes)

    counts = [np.unique(each, return_counts=True)[1] for each in groups]
    people, sizes = np.unique(everyone, return_counts=True)
    right, grouped = sum(map(pairs, counts)), pairs(map(len, groups))
    whole = [
        any(2 * np.sum(each == person) > size for each in groups)
        for person, size in zip(people[sizes > 2], sizes[sizes > 2], strict=True)
    ]
    nobody = sum(bool(2 * each.max() <= each.sum()) for each in counts)
    precision, recall = right / grouped if grouped else 1, right / max(pairs(sizes), 1)
    return Score(precision, recall, nobody, sum(whole) / max(len(whole), 1))


def mean_score(scores: Iterable[Score]) -> Score:
    return Score(*np.mean(list(scores), axis=0).tolist())


def pools(data: Path) -> dict[str, Pool]:
    """The main face of every photo, as `group` aligns it. LFW's outsiders include its crowd."""
    with open(data / "groups.csv", encoding="utf-8", newline="") as file:
        young = [data / x["path"] for x in csv.DictReader(file) if x["age"] in ("0-2", "3-9")]
    aligner, passing = empty_model().aligner("yunet"), find_images(data / "lfw/crowd")[:N_BURSTS]
    sets = {"Caltech": data / "caltech", "ORL": ORL, "Yale A": data / "yale-a"}
    return {name: pool_of(folder, detector="yunet") for name, folder in sets.items()} | {
        "LFW": lfw_pool(data, crowd=True),
        "Children": Pool(face_matrix([Photo(path, path.name) for path in young], aligner)),
        "Bursts": Pool(face_matrix(list(_frames(passing)), aligner)),
    }


def heaps(pools: dict[str, Pool], half: int | None = None) -> dict[str, list[Heap]]:
    """The heaps of each target, from every second person, or else from everyone."""
    random = np.random.default_rng(half or 2)
    taken = slice(None) if half is None else slice(half, None, 2)

    def heap(name: str) -> Heap:
        pool = pools[name]
        people = np.array(pool.faces.labels)
        inside = sorted(set(people[: len(people) - pool.outsiders]))[taken]
        chosen = np.flatnonzero(np.isin(people, inside))
        return Heap(pool.weights.T, people, chosen, pool.faces.paths)

    def draws(n_people: int, n_strangers: int) -> Iterator[Heap]:
        lfw = heap("LFW")
        strangers = np.arange(len(lfw.people))[-pools["LFW"].outsiders :]
        for _ in range(N_DRAWS):
            people = random.choice(np.unique(lfw.people[lfw.chosen]), n_people, replace=False)
            own = [random.permutation(np.flatnonzero(lfw.people == each)) for each in people]
            chosen = [each[: random.integers(10, 21)] for each in own]
            chosen.append(random.permutation(strangers)[:n_strangers])
            yield Heap(lfw.weights, lfw.people, np.concatenate(chosen), lfw.paths)

    every = [
        *(list(draws(*size)) for size in ((20, 2100), (12, 200), (3, 0), (1, 0))),
        *([heap(name)] for name in ("Caltech", "ORL", "Yale A")),
        *([_few_of_each(heap("ORL"), x, n) for n in range(N_DRAWS)] for x in ([4], [1, 2, 6, 10])),
        *([_room(n_photos, random) for _ in range(N_DRAWS)] for n_photos in (21, 4, UNEVEN)),
        [heap("Children")],
        [_as_strangers(heap("Bursts"))],
    ]
    return dict(zip(TARGETS, every, strict=True))


def _few_of_each(heap: Heap, counts: Sequence[int], seed: int) -> Heap:
    """Where it tells most if two photos are taken for one burst, or a passer-by joins a group."""
    people, random = heap.people[heap.chosen], np.random.default_rng(seed)
    own = [random.permutation(heap.chosen[people == each]) for each in np.unique(people)]
    return replace(heap, chosen=np.concatenate([x[: random.choice(counts)] for x in own]))


def _frames(paths: Iterable[Path]) -> Iterator[Photo]:
    """Each photo as a shaky camera would take it several times."""
    random = np.random.default_rng(0)
    for path, _ in product(paths, range(N_FRAMES)):
        frame, side = Image.open(path).convert("L"), round(150 * random.uniform(0.85, 1.2))
        turn = random.uniform(-3, 3)
        shift: Any = tuple(random.uniform(-4, 4, 2))  # Pillow takes fractions, though not by type
        frame = frame.rotate(turn, Image.Resampling.BICUBIC, translate=shift).resize((side, side))
        pixels = np.array(frame) * random.uniform(0.85, 1.15) + random.normal(0, 3, frame.size)
        file = io.BytesIO()
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=75)
        yield Photo(path, path.name, image=file.getvalue())


def _as_strangers(bursts: Heap) -> Heap:
    """So that any group of frames counts as one of nobody."""
    return Heap(bursts.weights, np.arange(len(bursts.people)), bursts.chosen)


def _room(n_photos: int | Sequence[int], random: np.random.Generator) -> Heap:
    """Made-up weights for ten lookalikes before one camera, since no such photos are at hand.

    The identity part has the cosines measured on ten women of one age and ancestry: 0.76 within a
    person and 0.47 between. The texture's are as ORL's and Caltech's would be at those. The people
    differ along few directions, so that some pairs are far more alike than the mean.
    """
    people, parts = np.repeat(range(10), n_photos), []
    for length, within, between, n_directions in (N_IDENTITY, 0.76, 0.47, 12), (1000, 0.5, 0.2, 36):
        axes = np.linalg.qr(random.normal(size=(length, n_directions + 1)))[0]
        own = axes[:, 1:] @ unit_columns(random.normal(size=(n_directions, 10)))
        noise = unit_columns(random.normal(size=(length, len(people))))
        mixed = between**0.5 * axes[:, :1] + (within - between) ** 0.5 * own[:, people]
        parts.append(unit_columns(mixed + (1 - within) ** 0.5 * noise))
    weights = unit_columns(np.vstack([IDENTITY_WEIGHT * parts[0], parts[1]]))
    return Heap(weights.T, people, np.arange(len(people)))
