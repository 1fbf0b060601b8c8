"""Grouping faces with no names: how well, at what scale, and what an index saves."""

import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np

import eigenfaces
from benchmarks.accuracy import data_folder
from benchmarks.common import duration, print_table, verdict
from benchmarks.galleries import Pool, mean_outcome
from benchmarks.heaps import TARGETS, Heap, Score, heaps, mean_score, pools, score
from benchmarks.processes import EIGENFACES, setting, time_and_memory
from eigenfaces.archive.clustering import RULE
from eigenfaces.io.collections import find_images


def run() -> None:
    """Measure and print."""
    data = data_folder()
    sets = pools(data)
    _accuracy(sets)
    _children(sets["Children"])
    fairface = find_images(setting("EIGENFACES_FAIRFACE", "the folder of FairFace's 40,000 photos"))
    _index(fairface[:2000], find_images(data / "caltech")[0])
    _scale(fairface[:40_000])


def _accuracy(pools: dict[str, Pool]) -> None:
    """The rule was chosen on half 0 of the people. The other half had no say."""
    halves, rows = [heaps(pools, half) for half in (0, 1)], []
    with tempfile.TemporaryDirectory() as folder:
        for name, drawn in heaps(pools).items():
            parts = [mean_score(each.score(RULE) for each in half[name]) for half in halves]
            whole = mean_score(_of_photos(each, Path(folder, "index")) for each in drawn)
            rows.append([name, *map(str, parts), str(whole), verdict(whole.meets(TARGETS[name]))])
    title = "Precision, recall, groups of nobody, and people who are mostly in one group"
    print_table(title, ("Heap", "Half 0", "Half 1", "Everyone, from the photos", ""), rows)


def _of_photos(heap: Heap, index: Path) -> Score:
    """`group` itself. A face counts as its photo's person, so a bystander can only do harm."""
    if not heap.paths:
        return heap.score(RULE)
    person = {heap.paths[at]: heap.people[at] for at in heap.chosen}
    found = eigenfaces.group(person, index=index, detector="yunet")
    groups = [np.array([person[face.path] for face in each.faces]) for each in found.groups]
    return score(groups, heap.people[heap.chosen])


def _children(children: Pool) -> None:
    """Each has one photo, so whether a child is known again cannot be measured."""
    outcome = mean_outcome(children.draws(5, 1))
    row = f"{outcome.strangers:.1%}", f"{outcome.worst:.1%}"
    title = f"Five of {len(children.faces)} children under ten are enrolled: the others named"
    print_table(title, ("Mean", "Worst gallery"), [row])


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
    met = verdict(long <= 12 * short and memory <= 1e9)
    rows = [(f"{n:,}", duration(seconds), f"{peak / 1e6:,.0f} MB") for n, seconds, peak in runs]
    title = f"`group`, in 1 GB and 12 times as long for 10 times the photos: {met}"
    print_table(title, ("Photos", "Time", "Memory"), rows)


def _linked(photos: list[Path], folder: str) -> Path:
    """A folder of these photos, which are too many for a command line."""
    (heap := Path(folder, "photos")).mkdir()
    for photo in photos:
        (heap / photo.name).symlink_to(photo.resolve())
    return heap
