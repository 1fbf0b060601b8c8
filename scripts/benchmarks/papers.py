"""The papers' tables, each cell from `eigenfaces compare`. docs/papers.md explains them."""

import json
import math
import re
import sys
from bisect import bisect_left
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, print_table
from benchmarks.processes import run_process

_METHODS = {
    ("classic", 0): "Eigenfaces",
    ("classic", 3): "Eigenfaces without the first three",
    ("lda", 0): "Fisherfaces (`lda`)",
    ("fisher", 0): "Regularised (`fisher`)",
}
_SUBSET_EDGES = 12, 25, 50, 77  # degrees between the light and the camera's axis


def run() -> None:
    _orl()
    _yale_a(data_folder() / "yale-a")
    _yale_b(data_folder() / "yale-b")


def _orl() -> None:
    results = _compare(ORL, "--first --per-person 1,2,3,4,5")
    columns = {str(n): [each for each in results if each["per_person"] == n] for n in range(1, 6)}
    _print("ORL: error, trained on each person's first photos", columns)


def _yale_a(folder: Path) -> None:
    alignments = {"Whole": "--detector none", "Aligned": "--detector yunet --size 100x130"}
    columns = {
        name: _compare(folder, f"--leave-one-out {options}") for name, options in alignments.items()
    }
    _print("Yale A: error, leaving one out", columns)


def subset_of(name: str) -> int:
    """The lighting subset, 1 to 5, of a name such as yaleB01_P00A+025E+00."""
    azimuth, elevation = (math.radians(int(x)) for x in re.findall(r"[+-]\d+", name))
    angle = math.degrees(math.acos(math.cos(azimuth) * math.cos(elevation)))
    return bisect_left(_SUBSET_EDGES, round(angle, 6)) + 1  # or round-off would move an edge


def _yale_b(folder: Path) -> None:
    subsets: list[list[str]] = [[] for _ in range(5)]
    for path in sorted(folder.resolve().glob("*/*_P00A*E*.pgm")):
        subsets[subset_of(path.stem) - 1].append(f"{path};{path.parent.name}\n")
    with TemporaryDirectory() as scratch:
        lists = [Path(scratch, f"subset{number}.csv") for number in range(1, 6)]
        for path, lines in zip(lists, subsets, strict=True):
            path.write_text("".join(lines), "utf-8")
        options = "--detector none --normalize none,standardize --probes"
        results = {
            f"Subset {n + 1} ({len(subsets[n])})": _compare(lists[0], options, lists[n])
            for n in range(1, 5)
        }
    for how in ("none", "standardize"):
        columns = {
            name: [each for each in found if each["normalize"] == how]
            for name, found in results.items()
        }
        _print(f"Yale B: error, trained on subset 1 ({len(subsets[0])}), normalize {how}", columns)


def _compare(faces: Path, options: str, *more: Path) -> list[dict[str, Any]]:
    """Eigenfaces are cut at 50 components, and the discriminants choose their own number."""
    command = [sys.executable, "-m", "eigenfaces", "compare", "--faces", faces, *options.split()]
    results = []
    for methods in (
        "--recipe classic --components 50 --skip-components 0,3",
        "--recipe lda,fisher",
    ):
        printed = run_process(*command, *more, *methods.split(), "--metric", "euclidean", "--json")
        results += json.loads(printed)["results"]
    return results


def _print(title: str, columns: dict[str, list[dict[str, Any]]]) -> None:
    errors = [
        {(each["recipe"], each["skip_components"]): f"{1 - each['rank1']:.1%}" for each in results}
        for results in columns.values()
    ]
    rows = [[name, *(each.get(method, "") for each in errors)] for method, name in _METHODS.items()]
    print_table(title, ["Method", *columns], rows)
