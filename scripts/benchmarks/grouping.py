"""Grouping faces with no names: how well, at what scale, and what an index saves."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import chdir
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import eigenfaces
from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, duration, print_table, verdict
from benchmarks.galleries import Pool, lfw_pool, pool_of
from benchmarks.processes import EIGENFACES, setting, time_and_memory
from eigenfaces.archive.clustering import LINKING_COSINE, USUAL_COHESION, cluster
from eigenfaces.features.face_space import N_IDENTITY
from eigenfaces.io.collections import find_images
from eigenfaces.subspace.projection import unit_columns

COSINES, COHESIONS = (0.38, 0.42, 0.46, 0.5, 0.56), (0.5, 0.55, 0.6, 1)  # 1 discounts nothing
N_PEOPLE, N_STRANGERS, N_DRAWS = 12, 200, 10
TARGETS = {"LFW": (0.95, 0.65), "Caltech": (0.93, 0.9), "ORL": (0.93, 0.9)}


def run() -> None:
    """Measure and print."""
    data = data_folder()
    pools = {
        "LFW": lfw_pool(data),
        "Caltech": pool_of(data / "caltech", detector="yunet"),
        "ORL": pool_of(ORL, detector="yunet"),
    }
    _choosing(pools)
    _accuracy(pools)
    fairface = find_images(setting("EIGENFACES_FAIRFACE", "the folder of FairFace's 40,000 photos"))
    _index(fairface[:2000], find_images(data / "caltech")[0])
    _scale(fairface[:40_000])


def _choosing(pools: dict[str, Pool]) -> None:
    """On half of the people. The other half had no say."""
    halves = [pool.half(0) for pool in pools.values()]
    rows = []
    for cosine, cohesion in product(COSINES, COHESIONS):
        scores = [_of_faces(half, cosine=cosine, cohesion=cohesion) for half in halves]
        chosen = "chosen" * ((cosine, cohesion) == (LINKING_COSINE, USUAL_COHESION))
        rows.append([cosine, cohesion, *map(_shown, scores), chosen])
    header = "Linking cosine", "Cohesion", *pools, ""
    print_table("Pairwise precision and recall, on half 0", header, rows)


def _accuracy(pools: dict[str, Pool]) -> None:
    rows = []
    for name, pool in pools.items():
        with tempfile.TemporaryDirectory() as folder:
            index = Path(folder, "index")
            whole = np.mean([_of_photos(pool, heap, index) for heap in _heaps(pool)], axis=0)
        shown = _shown(_of_faces(pool.half(1))), _shown(whole), _shown(TARGETS[name])
        rows.append([name, *shown, verdict(all(whole >= TARGETS[name]))])
    header = "Heap", "Half 1", "Everyone, from the photos", "Target", ""
    print_table("Pairwise precision and recall", header, rows)


def _heaps(pool: Pool) -> list[np.ndarray]:
    """Draws of a few people among strangers or, for a set without strangers, all of it."""
    if not pool.outsiders:
        return [np.arange(len(pool.faces))]
    random = np.random.default_rng(0)
    return [
        np.concatenate([draw.gallery, random.choice(draw.strangers, N_STRANGERS, replace=False)])
        for draw in pool.draws(N_PEOPLE, 20, N_DRAWS)
    ]


def _shown(shares: Iterable[float]) -> str:
    return ", ".join(f"{share:.1%}" for share in shares)


def _of_faces(pool: Pool, **options: Any) -> np.ndarray:
    """The mean over the heaps, from each photo's main face."""
    rows, labels = unit_columns(pool.weights[:N_IDENTITY]).T, np.array(pool.faces.labels)
    scores = [
        _pairwise(
            [labels[heap[each]] for each in cluster(rows[heap], heap, **options)], labels[heap]
        )
        for heap in _heaps(pool)
    ]
    return np.mean(scores, axis=0)


def _of_photos(pool: Pool, heap: np.ndarray, index: Path) -> tuple[float, float]:
    """`group` itself. A face counts as its photo's person, so a bystander can only do harm."""
    person = {pool.faces.paths[at]: pool.faces.labels[at] for at in heap}
    found = eigenfaces.group(person, index=index, detector="yunet")
    groups = [[person[face.path] for face in each.faces] for each in found.groups]
    return _pairwise(groups, list(person.values()))


def _pairwise(groups: Sequence[ArrayLike], everyone: ArrayLike) -> tuple[float, float]:
    """The share of grouped pairs that are genuine, and of genuine pairs that are grouped."""

    def pairs(sizes: Iterable[int]) -> int:
        return sum(size * (size - 1) // 2 for size in sizes)

    right = sum(pairs(np.unique(each, return_counts=True)[1]) for each in groups)
    genuine = pairs(np.unique(everyone, return_counts=True)[1])
    return right / pairs(map(np.size, groups)), right / genuine


def _index(photos: list[Path], wanted: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index")
        command = *EIGENFACES, "find", wanted, _linked(photos, folder), "--index", index
        (first, _), (second, _) = time_and_memory(*command), time_and_memory(*command)
        size = f"{index.stat().st_size / 1e6:.0f} MB"
    row = duration(first), duration(second), f"{first / second:.1f}", size
    header = "First", "Second", "Ratio (at least 10)", "Index", ""
    title = f"`find --index` in {len(photos):,} photos"
    print_table(title, header, [(*row, verdict(first >= 10 * second))])


def _scale(photos: list[Path]) -> None:
    runs = []
    for heap in photos[: len(photos) // 10], photos:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):  # away from any model
            runs.append((len(heap), *time_and_memory(*EIGENFACES, "group", _linked(heap, folder))))
    (_, short, _), (_, long, memory) = runs
    met = verdict(long <= 12 * short and memory <= 2e9)
    rows = [(f"{n:,}", duration(seconds), f"{peak / 1e6:,.0f} MB") for n, seconds, peak in runs]
    title = f"`group`, in 2 GB and 12 times as long for 10 times the photos: {met}"
    print_table(title, ("Photos", "Time", "Memory"), rows)


def _linked(photos: list[Path], folder: str) -> Path:
    """A folder of these photos, which are too many for a command line."""
    (heap := Path(folder, "photos")).mkdir()
    for photo in photos:
        (heap / photo.name).symlink_to(photo.resolve())
    return heap
