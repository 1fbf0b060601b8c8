"""Five landmarks for a roughly placed face.

A linear map tells, from the gradients in a patch cut out at a guess, where the landmarks really
are. Three of these in a row, each for smaller errors, make the fit (the supervised descent method
of Xiong and De la Torre, 2013). scripts/learning/landmarks.py learns them from the ORL faces.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from eigenfaces.detection.results import mirrored
from eigenfaces.detection.warping import Grey, Placement, Points, cut_out, middle
from eigenfaces.runtime.threads import reading_arrays

WEIGHTS_FILE = Path(__file__).with_name("landmarks.npz")

# Eyes, nose tip and mouth corners of the average ORL face, from the middle of its 92 x 112 pixels.
ORL_POINTS = np.array([-17 - 4j, 17 - 4j, 14.8j, -14.2 + 28.6j, 14.2 + 28.6j])

BLUR = 0.9
SURROUNDINGS = (144, 144)  # every face is first brought to ORL's size, with room around it
SURROUNDINGS_POINTS = ORL_POINTS - 6j

PATCH_SIDE = 32
PATCH_POINTS = (ORL_POINTS - ORL_POINTS[:2].mean()) * (13 / 34) - 5j
CELLS = 8
DIRECTIONS = 8


def fit_landmarks(grey: Grey, guess: Points) -> tuple[Points, float]:
    """Landmarks of shape (5,) from a guess at them, and a likeness to a face: about 0 to 1."""
    stages, likeness = _weights()
    surroundings = Placement.matching(SURROUNDINGS_POINTS, guess)
    face = blurred(cut_out(grey, [surroundings], SURROUNDINGS)[0])

    def describe_both_ways(patch: Placement) -> np.ndarray:
        pixels = patch_at(face, patch)  # its mirror image cancels some of the error
        return describe(np.array([pixels, pixels[:, ::-1]]))

    points = SURROUNDINGS_POINTS
    for stage in stages:
        patch = Placement.matching(PATCH_POINTS, points)
        straight, flipped = describe_both_ways(patch) @ stage
        points = patch.in_picture((straight + mirrored(flipped)) / 2)
    fitted = describe_both_ways(Placement.matching(PATCH_POINTS, points))
    return surroundings.in_picture(points), float((fitted @ likeness).mean())


@cache
def _weights() -> tuple[np.ndarray, np.ndarray]:
    """Complex (n_stages, n_features, 5) for the landmarks, and (n_features,) for the likeness."""
    with reading_arrays, np.load(WEIGHTS_FILE) as arrays:
        return arrays["stages"], arrays["likeness"]


def blurred(grey: Grey) -> Grey:
    """A face of ORL's size, with no more detail than a small face has."""
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), BLUR), np.uint8)


def patch_at(face: Grey, patch: Placement) -> Grey:
    """The patch at a placement that is measured from the face's middle."""
    placement = Placement(patch.centre + middle(face.shape), patch.step)
    return cut_out(face, [placement], (PATCH_SIDE, PATCH_SIDE))[0]


_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
# Times (dx, dy, length), the share of a gradient that points within one step of each direction.
_STEERING = np.array([[np.cos(a), np.sin(a), -np.cos(_ANGLES[1])] for a in _ANGLES], np.float32)
_CELL_OF_PIXEL = (np.arange(PATCH_SIDE) + 0.5) * CELLS / PATCH_SIDE - 0.5
_POOLING = np.exp(-2 * (_CELL_OF_PIXEL - np.arange(CELLS)[:, None]) ** 2).astype(np.float32)


def describe(patches: Grey) -> np.ndarray:
    """Histograms of gradient direction on a grid of cells, which light changes little.

    Each patch gives a row, which ends with a 1 for the intercept of a linear map.
    """
    dy, dx = np.gradient(patches.astype(np.float32), axis=(1, 2))
    votes = _STEERING @ np.array([dx, dy, np.sqrt(dx * dx + dy * dy)]).reshape(3, -1)
    votes = np.maximum(votes, 0, out=votes).reshape(-1, PATCH_SIDE)
    cells = _POOLING @ (votes @ _POOLING.T).reshape(DIRECTIONS, -1, PATCH_SIDE, CELLS)
    energy = cells.sum(axis=0)
    floor = 0.1 * energy.mean(axis=(1, 2), keepdims=True) + 1e-6  # flat cells stay quiet
    rows = np.sqrt(cells / (energy + floor)).swapaxes(0, 1).reshape(len(patches), -1)
    return np.column_stack([rows, np.ones(len(rows))])
