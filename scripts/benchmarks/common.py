"""What the benchmarks share: timing, memory, tables, and as many faces as they ask for."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

ROOT = Path(__file__).resolve().parents[2]
ORL = ROOT / "datasets" / "orl"
ORL_SHAPE = (112, 92)

# A BLAS library's threads spin for a while after their work, and NumPy, SciPy and OpenCV each
# bring their own. Without a pause, one contestant would take a core from the next.
_SETTLE_SECONDS = 0.3


def best_time(work: Callable[[], object], *, repeats: int = 5, budget: float = 10.0) -> float:
    """Return the shortest of `repeats` runs in seconds, or of those begun within `budget`."""
    time.sleep(_SETTLE_SECONDS)
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def best_times(
    contestants: Mapping[str, Callable[[], object]], *, rounds: int = 3, budget: float = 0.7
) -> dict[str, float]:
    """Time each contestant in turn for `budget` seconds a round, so that all meet the same load."""
    best = dict.fromkeys(contestants, float("inf"))
    for _ in range(rounds):
        for name, work in contestants.items():
            best[name] = min(best[name], best_time(work, repeats=100, budget=budget))
    return best


def peak_memory(work: Callable[[], object]) -> int:
    """Return the most bytes that `work` held at once in arrays and Python objects."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(seconds: float) -> str:
    """Write a time in milliseconds or seconds, whichever reads better."""
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.2f} s"


def verdict(met: bool) -> str:
    """The word for a table's last column."""
    return "met" if met else "MISSED"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table in Markdown, ready for the docs."""
    table = Table(*header, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    print(title)
    Console(width=200).print(table)


def orl_matrix() -> np.ndarray:
    """Return ORL as uint8 of shape (10304, 400): person after person, ten photos each."""
    paths = [
        ORL / f"s{person}" / f"{photo}.pgm" for person in range(1, 41) for photo in range(1, 11)
    ]
    faces = [cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE) for path in paths]
    return np.array(faces).reshape(len(paths), -1).T


def orl_variations(n_samples: int, *, seed: int = 0) -> np.ndarray:
    """Return ORL faces, each slightly shifted, turned, brightened or dimmed, and made noisy.

    Column i varies ORL's face i % 400, so every run of ten columns shows one person. The result
    is uint8 of shape (10304, n_samples), each face contiguous.
    """
    height, width = ORL_SHAPE
    originals = orl_matrix().T.reshape(-1, height, width).astype(np.float32)
    random = np.random.default_rng(seed)
    faces = np.empty((n_samples, height, width), np.uint8)
    for index, face in enumerate(faces):
        motion = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-5, 5), 1)
        motion[:, 2] = motion[:, 2] + random.uniform(-3, 3, size=2)
        original = originals[index % len(originals)]
        moved = cv2.warpAffine(original, motion, (width, height), borderMode=cv2.BORDER_REPLICATE)
        noise = 3 * random.standard_normal(ORL_SHAPE, dtype=np.float32)
        face[:] = np.rint(moved * random.uniform(0.85, 1.15) + noise).clip(0, 255)
    return faces.reshape(n_samples, -1).T
