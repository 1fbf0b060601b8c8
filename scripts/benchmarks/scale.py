"""How time and memory grow with the collection, for whole processes."""

import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import (
    ORL,
    ORL_SHAPE,
    best_times,
    duration,
    orl_matrix,
    orl_variations,
    print_table,
    verdict,
)
from benchmarks.processes import EIGENFACES, run_process, time_and_memory
from eigenfaces.recipes import RECIPES

SIZES = 400, 4_000, 40_000
GIGABYTE = 1e9


def run() -> None:
    """Measure and print."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        _write_collection(folder)
        growth, recognition = [], []
        for recipe in RECIPES:
            train = *EIGENFACES, "train", "--no-figures", "--recipe", recipe
            times = {}
            for size in SIZES:
                model = folder / f"{size}.npz"
                source = folder / f"{size}.csv"
                times[size], peak = time_and_memory(*train, "--faces", source, "--model", model)
                outcome = "", ""
                if size == SIZES[-1]:
                    ratio = times[size] / times[4_000]
                    outcome = f"{ratio:.1f}x", verdict(ratio <= 12 and peak <= 1.5 * GIGABYTE)
                sizes = f"{peak / GIGABYTE:.2f} GB", f"{model.stat().st_size / 1e6:.0f} MB"
                growth.append((recipe, f"{size:,}", duration(times[size]), *sizes, *outcome))
            run_process(*train, "--faces", ORL, "--model", folder / "orl.npz")
            recognition.append((recipe, *_recognise(folder / "orl.npz", model)))
        print_table(
            "train, ten faces a person (at 40,000: at most 1.5 GB, and 12x the time for 4,000)",
            ("Recipe", "Faces", "Time", "Peak memory", "Model file", "Against 4,000", ""),
            growth,
        )
        print_table(
            "recognize one crop (at most 1.5x)",
            ("Recipe", "Against ORL", "Against 40,000", "Ratio", ""),
            recognition,
        )
        _large_photos(folder)


def _write_collection(folder: Path) -> None:
    """Each person is an ORL person under a smooth distortion of their own, so no two are alike."""
    height, width = ORL_SHAPE
    faces = orl_variations(SIZES[-1]).T.reshape(-1, 10, height, width)
    places = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    random, lines = np.random.default_rng(0), []
    for person, photos in enumerate(faces):
        knots = random.normal(0, 3, (5, 4, 2)).astype(np.float32)
        warp = places + cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)
        (folder / f"p{person}").mkdir()
        for number, photo in enumerate(photos):
            face = cv2.remap(
                photo, warp[..., 0], warp[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
            )
            cv2.imencode(".pgm", face)[1].tofile(folder / f"p{person}" / f"{number}.pgm")
            lines.append(f"p{person}/{number}.pgm;p{person}\n")
    for size in SIZES:
        (folder / f"{size}.csv").write_text("".join(lines[:size]))


def _recognise(small: Path, large: Path) -> tuple[str, ...]:
    command = *EIGENFACES, "recognize", ORL / "s7" / "1.pgm", "--model"
    times = best_times({path.stem: partial(run_process, *command, path) for path in (small, large)})
    ratio = times[large.stem] / times[small.stem]
    return *map(duration, times.values()), f"{ratio:.2f}x", verdict(ratio <= 1.5)


def _large_photos(folder: Path) -> None:
    random = np.random.default_rng(0)
    grain = random.integers(60, 80, (3000, 4000, 3), np.uint8)
    for index, face in enumerate(orl_matrix().T.reshape(-1, *ORL_SHAPE)[:200]):
        photo = grain.copy()
        photo[800:2144, 1400:2504] = cv2.resize(face, None, fx=12, fy=12)[..., np.newaxis]
        path = folder / "photos" / f"s{index // 10}" / f"{index}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imencode(".jpg", photo)[1].tofile(path)
    model = folder / "photos.npz"
    seconds, peak = time_and_memory(
        *EIGENFACES, "train", "--faces", folder / "photos", "--model", model
    )
    print_table(
        "train on 200 twelve-megapixel JPEGs, with figures (under 1 GB)",
        ("Time", "Peak memory", ""),
        [(duration(seconds), f"{peak / GIGABYTE:.2f} GB", verdict(peak < GIGABYTE))],
    )
