"""Who is named rightly on the public sets, beside OpenCV's three recognisers."""

import statistics
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import eigenfaces
from benchmarks.common import ORL, best_time, duration, print_table, verdict
from benchmarks.processes import opencv_recognisers, setting
from eigenfaces.evaluation import evaluate_model
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.matrix import Faces
from eigenfaces.faces.survey import aligner_for
from eigenfaces.io.collections import Photo, find_images, list_photos
from eigenfaces.recipes import RECIPES

KINDS = ["Eigen", "Fisher", "LBPH"]


@dataclass(frozen=True)
class Protocol:
    """A fixed split of a public set, and the rank-1 rate that `robust` aims for."""

    title: str
    gallery: list[Photo]
    probes: list[Photo]
    strangers: list[Photo]
    detector: str
    target: float


def data_folder() -> Path:
    """Where the public sets are."""
    return Path(setting("EIGENFACES_DATA", "the folder of the public face sets"))


def run() -> None:
    """Measure and print."""
    ranks, others, strangers = [], [], []
    for protocol in _protocols():
        aligner = aligner_for(protocol.gallery, None, protocol.detector)
        sides = protocol.probes, protocol.strangers
        gallery = face_matrix(protocol.gallery, aligner, beside=Faces.none(aligner.alignment))
        probes, unknown = (face_matrix(photos, aligner) for photos in sides)
        results = {
            recipe: evaluate_model(eigenfaces.train(gallery, recipe=recipe), probes, unknown)
            for recipe in RECIPES
        }
        alone = _opencv_alone(protocol)
        aligned = alone if gallery.alignment.from_crops else _opencv_on(gallery, probes, unknown)
        peers = [
            [a[measure], b[measure]]
            for measure in (0, 1)
            for a, b in zip(alone, aligned, strict=True)
        ]
        ours = [result.rank1 for result in results.values()]
        ranks.append(_row(protocol.title, peers[:3], ours, protocol.target))
        if protocol.detector == "yunet" and protocol.strangers:
            ours = [result.dir_at_1pct or 0 for result in results.values()]
            others.append(_row(f"{protocol.title}, DIR at 1%", peers[3:], ours, 0.5))
        if protocol.strangers:
            strangers += [
                (protocol.title, recipe, f"{each.strangers_named:.1%}", f"{each.named_right:.1%}")
                for recipe, each in results.items()
            ]
    print_table(
        "Rank-1, %. OpenCV as its users run it / on our aligned faces",
        ("Protocol", *KINDS, *RECIPES, "Target", ""),
        ranks + others,
    )
    print_table(
        "At the model's own 1% threshold (targets: at most 2%; robust with YuNet at least 40%)",
        ("Protocol", "Recipe", "Strangers named", "Probes named rightly"),
        strangers,
    )
    _robust_speed()


def _protocols() -> list[Protocol]:
    data, orl = data_folder(), list_photos(ORL)
    halves = [[photo for photo in orl if (int(photo.path.stem) > 5) == late] for late in (0, 1)]

    def lists(name: str) -> tuple[list[Photo], list[Photo]]:
        return list_photos(data / f"{name}-enrol.csv"), list_photos(data / f"{name}-probe.csv")

    lfw = list_photos(data / "lfw" / "enrol"), list_photos(data / "lfw" / "probe")
    strangers = [Photo(path, path.name) for path in find_images(data / "lfw/strangers")]
    return [
        Protocol("ORL, 1-5 against 6-10", halves[0], halves[1], [], "auto", 0.99),
        Protocol("Yale B", *lists("yale-b"), [], "auto", 0.985),
        Protocol("Caltech", *lists("caltech"), [], "yunet", 1),
        Protocol("LFW, YuNet", *lfw, strangers, "yunet", 0.98),
        Protocol("LFW, cascade", *lfw, strangers, "cascade", 0.94),
    ]


def _opencv_alone(protocol: Protocol) -> list[tuple[float, float]]:
    return _score(
        [photo.name for photo in protocol.gallery],
        [photo.name for photo in protocol.probes],
        missed=(0, 0),
        gallery_paths=[str(photo.path) for photo in protocol.gallery],
        probe_paths=[str(photo.path) for photo in protocol.probes + protocol.strangers],
        detect=protocol.detector != "auto",
    )


def _opencv_on(gallery: Faces, probes: Faces, strangers: Faces) -> list[tuple[float, float]]:
    return _score(
        gallery.labels,
        probes.labels,
        missed=(len(probes.skipped), len(strangers.skipped)),
        gallery=gallery.images,
        probes=probes.joined(strangers).images,
    )


def _score(
    enrolled: list[str], truth: list[str], missed: tuple[int, int], **job: Any
) -> list[tuple[float, float]]:
    """Each recogniser's rank-1 rate and DIR at 1%. The strangers follow the probes in the job."""
    names, labels = np.unique(enrolled, return_inverse=True)
    scores = []
    for result in opencv_recognisers(labels=labels, kinds=KINDS, **job).values():
        found, distances = np.array(result["answers"]).T
        right = names[found[: len(truth)].astype(int)] == truth
        strangers = np.sort([*distances[len(truth) :], *[np.inf] * missed[1]])
        limit = strangers[len(strangers) // 100] if len(strangers) else np.inf
        named = right & (distances[: len(truth)] < limit)
        total = len(truth) + missed[0]
        scores.append((right.sum() / total, named.sum() / total))
    return scores


def _row(title: str, peers: list[list[float]], ours: list[float], target: float) -> list[str]:
    cells = [" / ".join(dict.fromkeys(f"{100 * rate:.1f}" for rate in pair)) for pair in peers]
    rates = [f"{100 * rate:.1f}" for rate in ours]
    return [title, *cells, *rates, f"{100 * target:g}", verdict(ours[-1] >= target)]


def _robust_speed() -> None:
    """We start from the files and find the faces. LBPH is handed them ready aligned."""
    source = data_folder() / "lfw" / "enrol"
    start = time.perf_counter()
    model = eigenfaces.train(source, recipe="robust", detector="yunet")
    training = time.perf_counter() - start
    faces = model.faces
    lbph = opencv_recognisers(
        gallery=faces.images, probes=faces.images, labels=model.gallery.people, kinds=["LBPH"]
    )["LBPH"]
    calls = [partial(model.identify, column) for column in faces.matrix.T[:200]]
    best_time(calls[0])
    one, their_one = statistics.median(map(_seconds, calls)), statistics.median(lbph["times"])
    rows = [
        (
            work,
            duration(ours),
            duration(peer),
            f"{peer / ours:.1f}x",
            f"{aim}x",
            verdict(peer / ours >= aim),
        )
        for work, ours, peer, aim in (
            ("620 photos, all told", training, lbph["train"] + sum(lbph["times"]), 1),
            ("One face, median", one, their_one, 5),
        )
    ]
    print_table("Speed of robust on LFW", ("Work", "Ours", "LBPH", "Faster", "Target", ""), rows)


def _seconds(work: partial[Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
