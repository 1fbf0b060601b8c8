"""What a detector finds, and how its finds compare."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenfaces.detection.warping import Points
from eigenfaces.errors import InputError
from eigenfaces.io.boxes import Box, overlap

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Detection:
    """One face, in the pixels of the array that was searched.

    Attributes
    ----------
    box : (x, y, width, height)
        From forehead to chin. It may reach past the edge of the picture.
    landmarks : float array of shape (5, 2), read-only
        (x, y) of the eyes, the tip of the nose and the corners of the mouth. Of each pair, the
        one that is on the left when the face is upright comes first.
    score : float, 0..1
        Higher is surer. Scores of different detectors are not comparable.
    confirmed : bool
        Whether it passed a second look, upright and centred.
    """

    box: Box
    landmarks: NDArray[np.float64]
    score: float
    confirmed: bool = False

    def __post_init__(self) -> None:
        landmarks = np.array(self.landmarks, dtype=np.float64)
        if landmarks.shape != (5, 2):
            raise InputError(f"landmarks must have shape (5, 2), not {landmarks.shape}")
        landmarks.flags.writeable = False
        object.__setattr__(self, "landmarks", landmarks)
        object.__setattr__(self, "box", tuple(float(value) for value in self.box))
        object.__setattr__(self, "score", float(self.score))

    @property
    def points(self) -> Points:
        """The landmarks as x + iy, of shape (5,)."""
        return self.landmarks @ np.array([1, 1j])

    @property
    def area(self) -> float:
        """The area of the box."""
        return self.box[2] * self.box[3]


def as_pairs(points: Points) -> NDArray[np.float64]:
    """Points of shape (n,) as (x, y) rows."""
    return np.column_stack([points.real, points.imag])


def mirrored(landmarks: Points) -> Points:
    """Landmarks (..., 5), measured from a frame's middle, as they lie in its mirror image."""
    return -landmarks[..., [1, 0, 2, 4, 3]].conj()


def main_face(faces: Iterable[Detection], shape: tuple[int, ...]) -> Detection | None:
    """The face that a picture of this (height, width) is about."""
    return max(faces, key=lambda face: prominence(face, shape), default=None)


def prominence(face: Detection, shape: tuple[int, ...]) -> float:
    """How large and central a face is, in a picture of this (height, width)."""
    (x, y, w, h), (height, width) = face.box, shape[:2]
    off_centre = math.hypot((x + w / 2) / width - 0.5, (y + h / 2) / height - 0.5)
    # A face a third of the way out from the centre must be twice as wide to count the same.
    return math.sqrt(face.area) / (1 + (3 * off_centre) ** 2)


def distinct_faces(faces: Iterable[Detection]) -> list[Detection]:
    """Keep the surest of any detections that show the same face. Returns the largest first."""
    kept: list[Detection] = []
    for face in sorted(faces, key=lambda face: -face.score):
        if not any(_same_face(face, other) for other in kept):
            kept.append(face)
    return sorted(kept, key=lambda face: -face.area)


def _same_face(one: Detection, other: Detection) -> bool:
    """Refining a false box beside a face can carry its landmarks onto that face."""
    eyes_apart = abs(other.points[1] - other.points[0])
    on_it = abs(one.points.mean() - other.points.mean()) < eyes_apart / 2
    return bool(on_it) or overlap(one.box, other.box) >= 0.5


def check_grey(grey: NDArray[np.uint8]) -> None:
    """Refuse an array that a detector would misread."""
    if grey.ndim != 2 or grey.dtype != np.uint8 or grey.size == 0:
        raise InputError(
            f"a detector needs a uint8 array of shape (height, width), not {grey.dtype} of shape "
            f"{grey.shape}; convert the picture to 8-bit grey"
        )
