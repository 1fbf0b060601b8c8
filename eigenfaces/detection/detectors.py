"""What a face detector is, and how to get one. Imports nothing heavier than NumPy."""

import os
import threading
from functools import cache
from typing import Protocol

from eigenfaces.detection.results import Detection
from eigenfaces.detection.warping import Grey
from eigenfaces.errors import DetectorError, InputError, notify

_choosing = threading.Lock()  # so that threads share one download and one notice


class Detector(Protocol):
    """Finds faces. One detector may serve several threads at once."""

    name: str
    convincing_score: float  # a confirmed face that scores this much ends a search

    def detect(self, grey: Grey) -> list[Detection]:
        """The faces in a uint8 array of shape (height, width), largest first."""


def get_detector(name: str = "auto", *, download: bool = True) -> Detector:
    """The detector called "yunet" or "cascade", made once per process.

    "auto" is YuNet if its weights can be had, and otherwise the cascade, with one notice.
    Without `download`, it is quietly the cascade unless the weights are already here.

    Raises
    ------
    DetectorError
        If "yunet" was asked for and is not available.
    """
    local_weights = os.environ.get("EIGENFACES_YUNET") or None
    with _choosing:
        if name == "auto":
            at_hand = download or local_weights or _is_downloaded()
            return _best_available(local_weights) if at_hand else _cascade()
        if name == "yunet":
            return _yunet(local_weights)
        if name == "cascade":
            return _cascade()
    raise InputError(f"there is no detector called {name!r}; choose auto, yunet or cascade")


def _is_downloaded() -> bool:
    from eigenfaces.detection.download import is_cached

    return is_cached()


@cache
def _best_available(local_weights: str | None) -> Detector:
    try:
        return _yunet(local_weights)
    except DetectorError as error:
        notify(f"using the less accurate cascade detector, because {error}")
        return _cascade()


@cache
def _yunet(local_weights: str | None) -> Detector:
    from eigenfaces.detection.download import yunet_weights
    from eigenfaces.detection.yunet import YuNet

    return YuNet(yunet_weights(local_weights))


@cache
def _cascade() -> Detector:
    from eigenfaces.detection.cascade import Cascade

    return Cascade()
