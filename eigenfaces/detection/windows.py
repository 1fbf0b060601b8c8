"""Square windows that may hold a face, from the LBP cascade that comes with scikit-image."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from skimage import data, feature

from eigenfaces.detection.warping import HALF_PIXEL, Grey, resized

SIDE = 24  # of the squares that the cascade was trained on
SCALE_STEP = 1.2
MARGIN = 4  # how far a window may hang over the edge, in its own pixels
DENSE_AREA = 80 * 80  # larger pictures are searched at every second pixel


@dataclass(frozen=True)
class Window:
    """A square, and at how many neighbouring sizes and places the cascade passed it."""

    centre: complex
    side: float
    votes: int


def find_windows(grey: Grey, smallest: float) -> list[Window]:
    """The windows at least `smallest` pixels wide that pass, the one with most votes first."""
    centres, sides = [], []
    side = smallest
    while (zoom := SIDE / side) * min(grey.shape) + 2 * MARGIN > SIDE + 1:
        level = resized(grey, zoom)
        step = 1 if level.size <= DENSE_AREA else 2
        for corner in passing_corners(np.pad(level, MARGIN, mode="edge"), step):
            centres.append((corner + (SIDE - 2 * MARGIN) * HALF_PIXEL) / zoom - HALF_PIXEL)
            sides.append(side)
        side *= SCALE_STEP
    return _merged(np.array(centres), np.array(sides))


def passing_corners(grey: Grey, step: int = 1) -> list[complex]:
    """The top left corners of the SIDE x SIDE squares that pass. Overlapping ones count once.

    Left to search all sizes, scikit-image enlarges the window instead of shrinking the picture,
    which finds fewer faces.
    """
    found = _classifier().detect_multi_scale(
        grey,
        scale_factor=2,
        step_ratio=step,
        min_size=(SIDE, SIDE),
        max_size=(SIDE + 1, SIDE + 1),
        min_neighbor_number=1,
    )
    return [complex(hit["c"], hit["r"]) for hit in found]


@cache
def _classifier() -> feature.Cascade:
    return feature.Cascade(data.lbp_frontal_face_cascade_filename())


def _merged(centres: np.ndarray, sides: np.ndarray) -> list[Window]:
    near = abs(centres - centres[:, None]) < 0.2 * np.maximum(sides, sides[:, None])
    near &= abs(np.log(sides / sides[:, None])) < 2.5 * np.log(SCALE_STEP)
    windows = []
    while near.any():
        group = np.flatnonzero(near[near.sum(axis=1).argmax()])
        windows.append(Window(centres[group].mean(), sides[group].mean(), len(group)))
        near[group] = near[:, group] = False
    return windows
