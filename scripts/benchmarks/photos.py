"""Recognising whole photos: how long it takes, and what the harder search finds."""

import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

import eigenfaces
from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, ROOT, best_times, duration, print_table
from benchmarks.processes import PEERS, run_process, setting
from eigenfaces.detection.aligner import PICTURE_SIDE
from eigenfaces.detection.detectors import Detector, get_detector
from eigenfaces.detection.download import yunet_weights
from eigenfaces.detection.results import Detection
from eigenfaces.detection.search import search
from eigenfaces.detection.warping import middle
from eigenfaces.io.collections import find_images
from eigenfaces.io.images import read_image

RECOGNIZE = sys.executable, ROOT / "scripts" / "recognize.py"
TWELVE_MEGAPIXELS = 4032, 3024


def run() -> None:
    """Measure and print."""
    data = data_folder()
    with tempfile.TemporaryDirectory() as folder:
        rows = [_photo_over_crop(Path(folder)), *_caltech(data, Path(folder))]
    print_table("Recognising, whole processes", ("Work", "Time", "Beside", "Time", "Ratio"), rows)
    header = "Turned found", "Far found", "False faces", "Faceless 12 MP"
    print_table("Searching harder, with YuNet", header, [_searching(data)])


def _photo_over_crop(folder: Path) -> tuple[str, ...]:
    eigenfaces.train(ORL).save(folder / "orl.npz")
    Image.fromarray(skimage.data.astronaut()).save(folder / "photo.png")
    command = *RECOGNIZE, "--model", folder / "orl.npz"
    return _row(
        {
            "A 512x512 photo, ORL model": (*command, folder / "photo.png"),
            "A crop": (*command, ORL / "s7" / "1.pgm"),
        }
    )


def _caltech(data: Path, folder: Path) -> list[tuple[str, ...]]:
    eigenfaces.train(data / "caltech-enrol.csv", detector="yunet").save(folder / "caltech.npz")
    weights, photos = yunet_weights(os.environ.get("EIGENFACES_YUNET")), data / "caltech"
    ours: dict[str, tuple[object, ...]]
    ours = {"The Caltech photos": (*RECOGNIZE, "--model", folder / "caltech.npz", photos)}
    bare = sys.executable, PEERS / "bare_yunet.py", weights, photos
    (listing := folder / "paths.json").write_text(json.dumps(list(map(str, find_images(photos)))))
    python = setting("EIGENFACES_DLIB_PYTHON", "the Python of an environment with dlib")
    dlib = python, PEERS / "dlib_describe.py", listing, folder / "described.npy", 0
    return [
        _row(ours | {"Decoding and YuNet alone": bare}),
        _row({"dlib's detector and network (at least 3.5)": dlib, **ours}),
    ]


def _row(commands: dict[str, tuple[object, ...]]) -> tuple[str, ...]:
    times = best_times({name: partial(run_process, *line) for name, line in commands.items()})
    (work, ours), (beside, theirs) = times.items()
    return work, duration(ours), beside, duration(theirs), f"{ours / theirs:.2f}"


def _searching(data: Path) -> tuple[str, ...]:
    """LFW faces turned, and pasted into faceless photos of 12 megapixels; and those photos bare."""
    find = partial(_faces_in, get_detector("yunet"))
    faces = [read_image(path).grey for path in find_images(data / "lfw" / "strangers")[::10]]
    turned = [
        any(_roll_from_upright(found, turns) < 45 for found in find(np.rot90(face, turns)))
        for face in faces
        for turns in (1, 2, 3)
    ]
    faceless = [read_image(path).grey for path in find_images(data / "photos" / "noface")]
    large = [np.array(Image.fromarray(grey).resize(TWELVE_MEGAPIXELS)) for grey in faceless]
    start = time.perf_counter()
    false_faces = sum(len(find(grey)) for grey in large)
    seconds = (time.perf_counter() - start) / len(large)
    false_faces += sum(len(find(grey)) for grey in faceless)

    far, random = [], np.random.default_rng(0)
    for grey, face in zip(large, faces, strict=False):
        top, left = random.integers(np.subtract(grey.shape, face.shape))
        grey[top : top + face.shape[0], left : left + face.shape[1]] = face
        centre = middle(face.shape) + complex(left, top)
        far.append(any(abs(found.points.mean() - centre) < 25 for found in find(grey)))
    shares = (f"{sum(found)} of {len(found)}" for found in (turned, far))
    return *shares, str(false_faces), duration(seconds)


def _faces_in(detector: Detector, grey: np.ndarray) -> list[Detection]:
    return search(detector, read_image(grey, max_side=PICTURE_SIDE))[1]


def _roll_from_upright(face: Detection, turns: int) -> float:
    """In degrees, once the picture's quarter turns are undone."""
    return abs(np.angle((face.points[1] - face.points[0]) * 1j**turns, deg=True))
