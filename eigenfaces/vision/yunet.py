"""The YuNet face detector (Wu, Peng and Yu, 2023), run by OpenCV."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from eigenfaces.errors import DetectorError
from eigenfaces.vision.detection import Detection, check_grey, distinct_faces

if TYPE_CHECKING:
    from numpy.typing import NDArray

MIN_SCORE = 0.75
LARGEST_SIDE = 1280
CLOSE_UP_SIDE = 128


class YuNet:
    """A `Detector` that runs the network in the given ONNX file."""

    name = "yunet"

    def __init__(self, weights: Path) -> None:
        self._weights = weights
        self._lock = threading.Lock()
        try:
            self._network = _load(weights)
            self.detect(np.zeros((32, 32), np.uint8))
        except cv2.error as error:
            raise DetectorError(
                f"OpenCV {cv2.__version__} cannot run {weights} as YuNet; "
                "set EIGENFACES_YUNET to a whole copy of face_detection_yunet_2023mar.onnx"
            ) from error

    def detect(self, grey: NDArray[np.uint8]) -> list[Detection]:
        """The faces in a uint8 array of shape (height, width), largest first."""
        check_grey(grey)
        side = max(grey.shape)
        faces = self._look(grey, min(max(side, CLOSE_UP_SIDE), LARGEST_SIDE) / side)
        if side > 300:
            faces += self._look(grey, CLOSE_UP_SIDE / side)
        return distinct_faces(sorted(faces, key=lambda face: -face.score))

    def _look(self, grey: NDArray[np.uint8], zoom: float) -> list[Detection]:
        height, width = grey.shape
        size = max(1, round(width * zoom)), max(1, round(height * zoom))
        small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        with self._lock:
            self._network.setInputSize(size)
            _, rows = self._network.detect(cv2.cvtColor(small, cv2.COLOR_GRAY2BGR))
        if rows is None:
            return []
        return [
            Detection(tuple(row[:4] / zoom), row[4:14].reshape(5, 2) / zoom, row[14])
            for row in rows
        ]


def _load(weights: Path) -> cv2.FaceDetectorYN:
    with _opencv_silenced():
        return cv2.FaceDetectorYN.create(str(weights), "", (32, 32), MIN_SCORE)


@contextmanager
def _opencv_silenced() -> Iterator[None]:
    log = getattr(cv2.utils, "logging", cv2)
    level = log.getLogLevel()
    log.setLogLevel(0)
    try:
        yield
    finally:
        log.setLogLevel(level)
