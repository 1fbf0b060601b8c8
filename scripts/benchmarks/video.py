"""`watch`: its speed against decoding and detecting alone, and its memory over an hour."""

import math
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

import eigenfaces
from benchmarks.common import ORL_SHAPE, best_times, orl_matrix, print_table, verdict
from eigenfaces.detection.detectors import get_detector
from eigenfaces.video import watch

SIZE = 640, 480
FPS = 25
FRAMES_EACH = 50
PEOPLE = 2, 3, 4
MOST_COST = 1.5
HOUR_SIZE, HOUR_FPS = (320, 144), 2
MOST_GROWTH = 10  # MB


def run() -> None:
    """Measure and print."""
    get_detector("yunet")  # fail now if it cannot be had
    photos = orl_matrix().T.reshape(40, 10, *ORL_SHAPE)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        video = _film(folder / "video.mp4", [photos[person - 1, 5] for person in PEOPLE])
        labels = [f"s{person}" for person in range(1, 41) for _ in range(5)]
        faces = eigenfaces.Faces.from_images(photos[:, :5].reshape(-1, *ORL_SHAPE), labels)
        model = eigenfaces.train(faces, recipe="robust")
        watching = partial(watch, model, video, detector="yunet")
        contestants: dict[str, Callable[[], object]] = {
            "Decode and detect": partial(_detect_only, video),
            "watch": watching,
            "watch --events": partial(watching, on_event=lambda _: None),
            "watch --output": partial(watching, output=folder / "annotated.mp4"),
        }
        names = [each.name or each.status for each in watching().appearances]
        times = best_times(contestants)
        memory, visits = _memory_over_an_hour(model, photos, folder)
    rows = []
    for work, seconds in times.items():
        rate, cost = FRAMES_EACH * len(PEOPLE) / seconds, seconds / times["Decode and detect"]
        target = f"{FPS} or more, at most {MOST_COST}x", verdict(rate >= FPS and cost <= MOST_COST)
        rows.append(
            (work, f"{rate:.1f}", f"{cost:.2f}x", *(target if work == "watch" else ("", "")))
        )
    print_table(
        f"Video: {SIZE[0]}x{SIZE[1]}, one face, YuNet, robust",
        ("Work", "Frames a second", "Cost", "Target", ""),
        rows,
    )
    print(f"Shown: {', '.join(f's{person}' for person in PEOPLE)}. Seen: {', '.join(names)}.")
    growth = max(memory.values()) - memory[10]
    print_table(
        f"Resident memory in MB: {HOUR_FPS} frames a second, {visits} snapshots",
        (*(f"{minute} min" for minute in memory), "Target", ""),
        [
            (
                *(f"{each:.1f}" for each in memory.values()),
                f"grows by under {MOST_GROWTH}",
                verdict(growth < MOST_GROWTH),
            )
        ],
    )


def _memory_over_an_hour(
    model: eigenfaces.Recognizer, photos: np.ndarray, folder: Path
) -> tuple[dict[int, float], int]:
    """One face never leaves, and beside it someone calls for ten seconds of each minute."""
    with av.open(folder / "hour.mp4", "w") as file:
        stream = file.add_stream("h264", HOUR_FPS, {"preset": "ultrafast"})
        stream.codec_context.width, stream.codec_context.height = HOUR_SIZE
        for number in range(3600 * HOUR_FPS):
            minute, second = divmod(number // HOUR_FPS, 60)
            grey = np.full(HOUR_SIZE[::-1], 70, np.uint8)
            grey[16:128, 30:122] = photos[0, 5]
            if second < 10:
                grey[16:128, 190:282] = photos[1 + minute % 39, 5]
            file.mux(stream.encode(av.VideoFrame.from_ndarray(grey, "gray")))
        file.mux(stream.encode(None))
    memory, process = {}, psutil.Process()

    def measure(time: float, _: object) -> None:
        memory[10 * (int(time) // 600 + 1)] = process.memory_info().rss / 1e6

    seen = folder / "seen"
    watch(model, folder / "hour.mp4", detector="yunet", snapshots=seen, on_frame=measure)
    return memory, len(list(seen.iterdir()))


def _film(path: Path, faces: list[np.ndarray]) -> Path:
    """Each face in turn drifts, sways and comes nearer, under a camera's noise."""
    random = np.random.default_rng(0)
    with av.open(path, "w") as file:
        stream = file.add_stream("h264", FPS)
        stream.codec_context.width, stream.codec_context.height = SIZE
        for number in range(FRAMES_EACH * len(faces)):
            sway = math.sin(number / 10)
            motion = cv2.getRotationMatrix2D((46, 56), 5 * sway, 2 + 0.2 * sway)
            motion[:, 2] = motion[:, 2] + (150 + 2 * number, 180)
            grey = cv2.warpAffine(faces[number // FRAMES_EACH], motion, SIZE, borderValue=(70,))
            noisy = (grey + random.normal(0, 3, grey.shape)).clip(0, 255).astype(np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "gray")))
        file.mux(stream.encode(None))
    return path


def _detect_only(path: Path) -> None:
    detector = get_detector("yunet")
    with av.open(path) as file:
        for frame in file.decode(video=0):
            detector.detect(np.asarray(frame.to_ndarray(format="gray"), np.uint8))
