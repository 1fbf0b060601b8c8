"""Turn a camera's picture upright, and notice when it needs turning."""

import cv2
import numpy as np

from eigenfaces.detection.detectors import Detector
from eigenfaces.detection.results import Detection
from eigenfaces.errors import notify

TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_FIRST_LOOKS, _FRAMES_A_LOOK = 5, 100  # a look costs three searches, so in the end they add 3%
_INTERVAL = 1.0  # seconds between looks, at least
_THUMBNAIL, _CHANGE = (16, 16), 16  # a scene has changed if a cell has, by this many grey levels


def rotated(pixels: np.ndarray, degrees: int) -> np.ndarray:
    """Turned clockwise."""
    return cv2.rotate(pixels, TURNS[degrees]) if degrees else pixels


class Level:
    """Looks for turned faces now and then, until a face shows which way is up.

    The frames that it is given have been turned by `rotate` degrees already.
    """

    def __init__(self, rotate: int) -> None:
        self._rotate, self._settled = rotate, False
        self._frames = self._looks = 0
        self._due = 0.0
        self._scene: np.ndarray | None = None

    def check(
        self, detector: Detector, grey: np.ndarray, upright: list[Detection], time: float
    ) -> None:
        """Take a frame and the faces that were found in it. Give one notice at most."""
        self._frames += 1
        self._settled = self._settled or bool(_conviction(detector, upright))
        spent = self._looks >= _FIRST_LOOKS + self._frames / _FRAMES_A_LOOK
        if self._settled or spent or time < self._due:
            return
        scene = cv2.resize(grey[::4, ::4], _THUMBNAIL, interpolation=cv2.INTER_AREA)
        if self._scene is not None and cv2.absdiff(scene, self._scene).max() < _CHANGE:
            return
        self._scene, self._looks, self._due = scene, self._looks + 1, time + _INTERVAL
        score, turn = max(
            (_conviction(detector, detector.detect(rotated(grey, turn))), turn) for turn in TURNS
        )
        if score:
            self._settled, needed = True, (self._rotate + turn) % 360
            how = "upside down" if turn == 180 else "on its side"
            cure = f"turn it by {needed} degrees" if needed else "do not rotate it"
            command = f"--rotate {needed}" if needed else None
            notify(f"the picture seems to be {how}, so faces are missed; {cure}", command=command)


def _conviction(detector: Detector, faces: list[Detection]) -> float:
    """The best score of the faces that are surely upright, or 0."""
    scores = [face.score for face in faces if face.confirmed]
    return max((score for score in scores if score >= detector.convincing_score), default=0)
