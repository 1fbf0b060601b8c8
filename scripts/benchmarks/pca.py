"""`fit_pca` against scikit-learn, OpenCV and its own floor.

The peers get their samples as contiguous float32 rows, converted before the clock starts.
"""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from sklearn.decomposition import PCA

from benchmarks.common import (
    best_times,
    duration,
    orl_matrix,
    orl_variations,
    peak_memory,
    print_table,
    verdict,
)
from eigenfaces.subspace.pca import fit_pca

Row = tuple[str, str, str, str]
SPEED_UP = 8
SPARE_MEGABYTES = 25


def run() -> None:
    """Measure and print."""
    wide = np.random.default_rng(0).integers(0, 256, (100, 100_000), dtype=np.uint8).T
    rows = [
        *_against_peers("ORL, 10,304 x 400, 111 components", orl_matrix(), 111),
        *_against_peers("8-bit, 100,000 x 100, 50 components", wide, 50),
        _memory(wide, 50),
        *_against_randomized("ORL variations, 10,304 x 4,000, 150 components", 4000, 150),
    ]
    print_table("fit_pca", ("Work", "Figure", "Target", ""), rows)


def _against_peers(work: str, matrix: np.ndarray, count: int) -> list[Row]:
    samples = np.ascontiguousarray(matrix.T, dtype=np.float32)
    peers: dict[str, Callable[[], object]] = {
        f"scikit-learn, {solver}": _scikit_learn(samples, count, solver)
        for solver in ("full", "randomized", "arpack")
    }
    peers["cv2.PCACompute"] = lambda: cv2.PCACompute(samples, np.empty(0), maxComponents=count)
    times = best_times(
        {
            "ours": partial(fit_pca, matrix, n_components=count),
            "floor": _floor(samples, count),
            **peers,
        }
    )
    ours, floor = times["ours"], times["floor"]
    ratio = min(times[name] for name in peers) / ours
    return [
        (work, duration(ours), "", ""),
        *((f"  {name}", duration(times[name]), "", "") for name in peers),
        ("  against the fastest peer", f"{ratio:.1f}x", f"{SPEED_UP}x", verdict(ratio >= SPEED_UP)),
        ("  the floor against that peer", f"{ratio * ours / floor:.1f}x", "", ""),
        (f"  against the floor of {duration(floor)}", f"{ours / floor:.2f}x the time", "", ""),
    ]


def _floor(samples: np.ndarray, count: int) -> Callable[[], object]:
    """The bare float32 products and `eigh`, on samples that are already converted and centred."""
    centred = samples - samples.mean(axis=0)

    def work() -> np.ndarray:
        _, vectors = np.linalg.eigh(centred @ centred.T)
        return vectors[:, -count:].T.copy() @ centred

    return work


def _memory(matrix: np.ndarray, count: int) -> Row:
    space = fit_pca(matrix, n_components=count)
    result = space.components.nbytes + space.mean.nbytes + space.eigenvalues.nbytes
    extra = (peak_memory(partial(fit_pca, matrix, n_components=count)) - result) / 1e6
    target = f"at most {SPARE_MEGABYTES} MB"
    return (
        "  memory beyond the result",
        f"{extra:.1f} MB",
        target,
        verdict(extra <= SPARE_MEGABYTES),
    )


def _against_randomized(work: str, n_samples: int, count: int) -> list[Row]:
    matrix = orl_variations(n_samples)
    samples = np.ascontiguousarray(matrix.T, dtype=np.float32)
    ours = partial(fit_pca, matrix, n_components=count)
    peer = _scikit_learn(samples, count, "randomized")
    times = best_times({"ours": ours, "peer": peer})
    ratio = times["peer"] / times["ours"]
    our_share = _captured(samples, ours().components)
    peer_share = _captured(samples, peer().components_.T)
    return [
        (work, duration(times["ours"]), "", ""),
        ("  scikit-learn, randomized", duration(times["peer"]), "", ""),
        ("  against it", f"{ratio:.1f}x", "1x", verdict(ratio >= 1)),
        (
            "  variance captured",
            f"{our_share:.4%}",
            f"its {peer_share:.4%}",
            verdict(our_share >= peer_share),
        ),
    ]


def _captured(samples: np.ndarray, components: np.ndarray) -> float:
    """The share of the variance within the components' span, whatever their maker claims."""
    centred = samples - samples.mean(axis=0, dtype=np.float64)
    basis, _ = np.linalg.qr(components.astype(np.float64))
    return float((np.linalg.norm(centred @ basis) / np.linalg.norm(centred)) ** 2)


def _scikit_learn(samples: np.ndarray, count: int, solver: str) -> Callable[[], PCA]:
    # copy=False would save one copy, but it overwrites the samples and so spoils every repeat.
    return partial(PCA(count, svd_solver=solver, random_state=0).fit, samples)
