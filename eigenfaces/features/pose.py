"""Pose normalisation: turn a face to the front, and put its features where everyone's are.

A pose says how far each pixel of the frontal face has moved: a shift, a linear stretch, and a
part that grows with the pixel's depth, which is what turning the head does. A few linear
regressors, learned from the population, each look at the face as it now lies and correct the pose
(Xiong and De la Torre's supervised descent, 2013).
"""

from functools import cache

import numpy as np

from eigenfaces.detection.filters import blur
from eigenfaces.features.edges import THUMBNAIL, edge_map
from eigenfaces.features.gabor import SHAPE

POSE_SHAPE = 2, 4  # x and y, for each part of `movements`
N_OUTPUTS = 9  # of a regressor: the correction, and how far off the face still seems
_LOST = np.log(3)
_OTHER_STARTS = (-13, 0), (13, 0), (0, -11), (0, 11)
_TIGHT_ZOOMS = 1.3, 1.45  # from where a crop starts to be tight, to where it ends at the eyes
_TIGHT_POSE = np.array([[0, 18, 0, 0], [-18, 0, 18, 0]], np.float32)  # from brows to lips
_MIDDLE = (np.array(SHAPE[::-1], np.float32) - 1)[:, np.newaxis] / 2


def find_poses(lit: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    """The pose of each face (n_samples, *SHAPE), lit evenly, as (n_samples, *POSE_SHAPE).

    `regressors` has shape (n_stages, N_EDGES + 1, N_OUTPUTS). The last row of each is its offset.
    """
    smooth = smoothed(lit)
    poses, misses = _descend(smooth, np.zeros((len(lit), *POSE_SHAPE), np.float32), regressors)
    for index in np.flatnonzero(misses > _LOST):  # a face far off centre needs a nearer start
        starts = np.zeros((len(_OTHER_STARTS), *POSE_SHAPE), np.float32)
        starts[:, :, 0] = _OTHER_STARTS
        others, theirs = _descend(smooth[[index] * len(starts)], starts, regressors)
        if theirs.min() < misses[index]:
            poses[index] = others[theirs.argmin()]
    # A crop that ends at the eyes shows too little to regress on, but its maker has aligned it.
    zooms = 1 + (poses[:, 0, 1] + poses[:, 1, 2]) / 80
    tightness = np.interp(zooms, _TIGHT_ZOOMS, (0, 1)).astype(np.float32)
    return poses + tightness[:, np.newaxis, np.newaxis] * (_TIGHT_POSE - poses)


def _descend(
    smooth: np.ndarray, poses: np.ndarray, regressors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The corrected poses, and the logarithm of the pixels by which each seems still to miss."""
    misses = np.zeros(len(poses))
    for regressor in regressors:
        outputs = edges_at(smooth, poses) @ regressor[:-1] + regressor[-1]
        poses, misses = poses + outputs[:, :-1].reshape(poses.shape), outputs[:, -1]
    return poses, misses


def frontalise(lit: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Undo the poses. What the frame did not hold is left blank."""
    padded = _padded(lit)
    places = _places(poses, SHAPE)
    corners = np.floor(places)
    (right, down), first = (places - corners).swapaxes(0, 1), _indices(corners)
    pixels, width = padded.ravel(), padded.shape[2]
    upper, lower = (pixels[start:].take(first) for start in (0, width))
    upper += right * (pixels[1:].take(first) - upper)
    lower += right * (pixels[width + 1 :].take(first) - lower)
    return (upper + down * (lower - upper)).reshape(lit.shape)


def yaw_of(poses: np.ndarray) -> np.ndarray:
    """How far each nose points to the picture's right."""
    return poses[:, 0, 3]


def smoothed(lit: np.ndarray) -> np.ndarray:
    """Faces as `edges_at` takes them: blurred, so that the nearest pixel is near enough."""
    return _padded(blur(lit, 1.1))


def edges_at(smooth: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """The edges of each face with its pose undone, of shape (n_samples, N_EDGES)."""
    nearest = _indices(np.rint(_places(poses, THUMBNAIL)))
    return edge_map(smooth.take(nearest).reshape(-1, *THUMBNAIL))


def movements(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far each part of a pose moves points, which are measured from the frame's middle."""
    skull = 1.9 * np.sqrt(np.maximum(1 - (x / 50) ** 2 - (y / 85) ** 2, 0.04))
    nose = 0.7 * np.exp(-((x / 7) ** 2 + ((y - 14) / 13) ** 2) / 2)
    return np.array([np.ones_like(x), x / 40, y / 40, skull + nose - 1.85], np.float32)


def _places(poses: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Where a grid over the frontal face lies in each padded frame: (n_samples, 2, points)."""
    points, moves = _grid(shape)
    places = (poses.reshape(-1, len(moves)) @ moves).reshape(len(poses), 2, -1)
    places += points
    return np.minimum(np.maximum(places, 0, out=places), 2 * _MIDDLE + 2, out=places)


@cache
def _grid(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    down, across = (
        (np.arange(count) - (count - 1) / 2) * side / count
        for count, side in zip(shape, SHAPE, strict=True)
    )
    points = np.array(np.meshgrid(across, down), np.float32).reshape(2, -1)
    return points + _MIDDLE + 1, movements(*points)


def _padded(images: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(images), SHAPE[0] + 3, SHAPE[1] + 3), np.float32)
    padded[:, 1:-2, 1:-2] = images
    return padded


def _indices(places: np.ndarray) -> np.ndarray:
    """Whole (x, y) as indices into a flattened stack of padded frames."""
    starts = (SHAPE[0] + 3) * (SHAPE[1] + 3) * np.arange(len(places))[:, np.newaxis]
    return (places[:, 1] * (SHAPE[1] + 3) + places[:, 0]).astype(np.intp) + starts
