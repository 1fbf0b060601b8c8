"""Align a face from a photo the way that some ready-made crops were aligned.

Crops follow no rule that landmarks could repeat exactly, and pixels are unforgiving of a small
shift. So the landmarks give a start, and the frame is then moved until it is most like some crop.
"""

from itertools import product

import numpy as np

from eigenfaces.detection.detectors import Detector
from eigenfaces.detection.filters import correlation_rows
from eigenfaces.detection.template import fit_whole, template_for
from eigenfaces.detection.warping import Placement, Points, cut_out, middle

_MOST_IMITATED = 1000  # crops that a face from a photo is compared with
_LANDMARKED = 12  # crops in which the landmarks are looked for
_THUMBNAIL = 56, 46
_SLIGHT_TILT = 15  # degrees
_NEIGHBOURS = (0, -1, 1)


class CropStyle:
    """How a collection's crops are aligned.

    Parameters
    ----------
    crops : uint8 array of shape (n_samples, height, width)
    detector : Detector
        The one whose landmarks `place` will be given.
    """

    def __init__(self, crops: np.ndarray, detector: Detector) -> None:
        self._shape = crops.shape[1], crops.shape[2]
        self._thumbnails = correlation_rows(crops, _THUMBNAIL)
        self._template = _typical_landmarks(crops[:: -(-len(crops) // _LANDMARKED)], detector)

    def place(self, grey: np.ndarray, landmarks: Points) -> Placement:
        """Search around the landmarks, in ever finer steps of shift and scale."""
        start = upright_placement(self._template, landmarks)
        as_in_training = upright_placement(template_for(self._shape, zoom=1), landmarks)
        best = [start.moved(factor=1.08**steps) for steps in (-1, 1)]
        for reach, keep in ((0.07, 2), (0.04, 1), (0.02, 1), (0.01, 1)):
            stride = reach * self._shape[1]
            nearby = [
                each.moved(stride * complex(across, down), 1 + reach * scale)
                for each in best
                for across, down, scale in product(_NEIGHBOURS, repeat=3)
            ] + [as_in_training]  # an enrolled photo then finds its own frame again
            correlations = (
                correlation_rows(cut_out(grey, nearby, self._shape), _THUMBNAIL)
                @ self._thumbnails.T
            )
            best = [nearby[index] for index in np.argsort(-correlations.max(axis=1))[:keep]]
        return best[0]


def imitated(n_crops: int) -> range:
    """Which of a collection's crops are enough for its `CropStyle`."""
    return range(0, n_crops, -(-n_crops // _MOST_IMITATED))


def upright_placement(template: Points, landmarks: Points) -> Placement:
    """Crops keep a slight tilt of the head. A steep one, or a quarter turn, is the camera's."""
    leaning = Placement.matching(template, landmarks)
    turn = 1j ** round(np.angle(leaning.step, deg=True) / 90)
    if abs(np.angle(leaning.step / turn, deg=True)) < _SLIGHT_TILT:
        return Placement(leaning.centre, abs(leaning.step) * turn)
    return leaning


def _typical_landmarks(crops: np.ndarray, detector: Detector) -> np.ndarray:
    """Where the landmarks lie in the crops, from their centre."""
    shape = crops.shape[1], crops.shape[2]
    enlarge = max(1, round(112 / shape[0]))
    height, width = shape[0] * enlarge, shape[1] * enlarge
    found = [
        faces[0].points
        for grey in (fit_whole(crop, (height, width)) for crop in crops)
        if (faces := detector.detect(grey))
    ]
    if not found:
        return template_for(shape, zoom=1)
    points = np.median(np.real(found), axis=0) + 1j * np.median(np.imag(found), axis=0)
    return (points - middle((height, width))) / enlarge
