"""The YuNet face detector (Wu, Peng and Yu, 2023), run by OpenCV."""

from __future__ import annotations

import cmath
import math
import threading
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from eigenfaces.detection.results import (
    Detection,
    as_pairs,
    check_grey,
    distinct_faces,
    main_face,
    mirrored,
)
from eigenfaces.detection.warping import HALF_PIXEL, Grey, Placement, cut_out, middle, resized
from eigenfaces.errors import DetectorError
from eigenfaces.io.boxes import overlap
from eigenfaces.io.opencv_log import opencv_silenced

MIN_SCORE = 0.75
HINT_SCORE = 0.3  # enough for a second look

# The network is at its best on faces 30 to 300 pixels wide.
SMALLEST_SIDE, LARGEST_SIDE = 128, 1280
LARGEST_FACE = 300
CLOSE_UP_ZOOM = 1 / 5
# Its time grows with a picture's area. Shrunk this far, a small face still leaves a hint.
SEARCH_ZOOM, UNSHRUNK_SIDE = 0.7, 512

PORTRAIT = (96, 96)
PORTRAIT_POINTS = np.array([-11.5 - 6j, 12.5 - 6j, 0.5 + 6.5j, -9.7 + 17j, 10.7 + 17j])
PORTRAIT_BOX = (22.0, 14.0, 52.0, 68.0)
MAX_PORTRAITS = 3
LEVEL_ENOUGH = math.radians(4)

_loading = threading.Lock()  # OpenCV has one log level for the whole process


class YuNet:
    """A `Detector` that runs the network in the given ONNX file."""

    name = "yunet"
    convincing_score = 0.9

    def __init__(self, weights: Path) -> None:
        try:
            self._search = _Network(weights, HINT_SCORE)
            self._close_up, self._portrait = (_Network(weights, MIN_SCORE) for _ in range(2))
            self._portrait.run(np.zeros(PORTRAIT, np.uint8))
        except (cv2.error, OSError) as error:
            raise DetectorError(
                f"OpenCV {cv2.__version__} cannot run {weights} as YuNet; "
                "set EIGENFACES_YUNET to a whole copy of face_detection_yunet_2023mar.onnx"
            ) from error

    def detect(self, grey: Grey) -> list[Detection]:
        """The faces in a uint8 array of shape (height, width), largest first."""
        check_grey(grey)
        side = min(max(*grey.shape, SMALLEST_SIDE), LARGEST_SIDE)
        zoom = max(SEARCH_ZOOM * side, min(side, UNSHRUNK_SIDE)) / max(grey.shape)
        scanned = resized(grey, zoom, rough=True)
        faces = self._search.run(scanned, zoom)
        if min(scanned.shape) > LARGEST_FACE:
            faces += self._close_up.run(resized(scanned, CLOSE_UP_ZOOM), zoom * CLOSE_UP_ZOOM)
        faces = [self._refined(grey, face) or face for face in distinct_faces(faces)]
        return distinct_faces(face for face in faces if face.score >= MIN_SCORE)

    def follow(self, grey: Grey, face: Detection) -> Detection | None:
        """A face of the frame before, if it is still about there. Far cheaper than `detect`."""
        if (moved := self._refined(grey, face)) is None:
            return None
        motion = Placement.matching(face.points, moved.points)
        x, y, width, height = face.box
        size = abs(motion.step) * complex(width, height)
        corner = motion.in_picture(complex(x + width / 2, y + height / 2)) - size / 2
        return replace(moved, box=(corner.real, corner.imag, size.real, size.imag))

    def _refined(self, grey: Grey, face: Detection) -> Detection | None:
        """Take the landmarks again from an upright portrait of a fixed size.

        The network's points drift with the size of a face, and it underestimates roll. They also
        lean to one side, which a last look at the mirror image evens out. A face that shows
        both ways is confirmed.
        """
        for attempt in range(1, MAX_PORTRAITS + 1):
            placement = Placement.matching(PORTRAIT_POINTS, face.points)
            portrait = cut_out(grey, [placement], PORTRAIT)[0]
            if (found := self._face_in(portrait)) is None:
                return None if attempt == 1 else face
            points: np.ndarray = found.points - middle(PORTRAIT)
            roll = abs(cmath.phase(Placement.matching(PORTRAIT_POINTS, points).step))
            settled = roll < LEVEL_ENOUGH or attempt == MAX_PORTRAITS
            if settled and (flipped := self._face_in(portrait[:, ::-1])):
                points = (points + mirrored(flipped.points - middle(PORTRAIT))) / 2
                score = max(face.score, min(found.score, flipped.score))
                face = replace(face, score=score, confirmed=True)
            face = replace(face, landmarks=as_pairs(placement.in_picture(points)))
            if settled:
                break
        return face

    def _face_in(self, portrait: Grey) -> Detection | None:
        face = main_face(self._portrait.run(np.ascontiguousarray(portrait)), portrait.shape)
        return face if face and overlap(face.box, PORTRAIT_BOX) >= 0.5 else None


class _Network(threading.local):
    """The network, loaded once in each thread. Changing its input size is slow, so each use of
    it has its own."""

    def __init__(self, weights: Path, min_score: float) -> None:
        self._weights, self._min_score = weights, min_score
        self._loaded: cv2.FaceDetectorYN | None = None

    def run(self, small: Grey, zoom: float = 1.0) -> list[Detection]:
        """One pass over a picture that was resized by `zoom`. The answer is for the original."""
        if self._loaded is None:
            self._loaded = _load(self._weights, self._min_score)
        if min(small.shape) < 64:  # some versions of OpenCV return nonsense for a narrow picture
            small = np.pad(small, [(0, max(0, 64 - side)) for side in small.shape])
        if tuple(self._loaded.getInputSize()) != small.shape[::-1]:
            self._loaded.setInputSize(small.shape[::-1])
        _, rows = self._loaded.detect(cv2.cvtColor(small, cv2.COLOR_GRAY2BGR))
        return [] if rows is None else [_detection(row, zoom) for row in rows]


def _detection(row: np.ndarray, zoom: float) -> Detection:
    points = (row[4:14:2] + 1j * row[5:14:2] + HALF_PIXEL) / zoom - HALF_PIXEL
    return Detection(tuple(row[:4] / zoom), as_pairs(points), row[14])


def _load(weights: Path, min_score: float) -> cv2.FaceDetectorYN:
    # OpenCV 5 warns about its own choice of processor whenever it loads this network.
    with _loading, opencv_silenced():
        # OpenCV 4.8 can load it from a path only.
        if str(weights).isascii() or cv2.__version__.startswith("4.8."):
            return cv2.FaceDetectorYN.create(str(weights), "", PORTRAIT, min_score)
        # OpenCV cannot open such a path on Windows.
        content, no_config = np.fromfile(weights, np.uint8), np.empty(0, np.uint8)
        return cv2.FaceDetectorYN.create("onnx", content, no_config, PORTRAIT, min_score)
