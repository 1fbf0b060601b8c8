"""The LBP cascade that comes with scikit-image: a face detector that needs no download."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np
from skimage import data, feature

from eigenfaces.vision.detection import Detection, check_grey, distinct_faces

if TYPE_CHECKING:
    from numpy.typing import NDArray

LANDMARKS = np.array([(0.3, 0.37), (0.7, 0.37), (0.5, 0.58), (0.34, 0.76), (0.66, 0.76)])


class Cascade:
    """A `Detector` that works offline."""

    name = "cascade"

    def __init__(self) -> None:
        self._cascade = feature.Cascade(data.lbp_frontal_face_cascade_filename())

    def detect(self, grey: NDArray[np.uint8]) -> list[Detection]:
        """The faces in a uint8 array of shape (height, width), largest first."""
        check_grey(grey)
        side = max(grey.shape)
        zoom = max(80, side / 3) / side
        size = max(1, round(grey.shape[1] * zoom)), max(1, round(grey.shape[0] * zoom))
        padded = np.pad(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), 8, mode="edge")
        faces = []
        for hit in self._cascade.detect_multi_scale(padded, 1.15, 1, (24, 24), padded.shape, 4):
            x, y, w = (hit["c"] - 8) / zoom, (hit["r"] - 8) / zoom, hit["width"] / zoom
            faces.append(Detection((x, y, w, w), LANDMARKS * w + (x, y), 1.0))
        return distinct_faces(faces)
