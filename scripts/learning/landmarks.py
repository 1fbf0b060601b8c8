"""Learn the cascade detector's landmarks from the ORL faces, and write them into the package.

    python scripts/learn.py landmarks

ORL comes without landmarks, so they are found first: each part of each face is slid until it best
matches that part's average over all the faces (congealing). The faces are then cut out slightly
askew on purpose, and ridge regressions learn to tell where the landmarks really are.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenfaces.detection import landmarks
from eigenfaces.detection.landmarks import ORL_POINTS, PATCH_POINTS
from eigenfaces.detection.results import mirrored
from eigenfaces.detection.warping import Grey, Placement, Points, middle
from eigenfaces.io.images import read_image
from eigenfaces.io.orl import orl_folder

STAGE_ERRORS = (0.14, 0.07, 0.04)  # the spread that each stage learns to undo, in eye gaps
WILD_ERROR = 0.6  # a patch this far out no longer shows a face
RIDGE = 1.0  # in mean eigenvalues


def learn() -> None:
    """Fit the weights, and write them."""
    stages, likeness = fit()
    np.savez(landmarks.WEIGHTS_FILE, stages=stages, likeness=likeness)


def fit() -> tuple[np.ndarray, np.ndarray]:
    """The weights of the stages and of the likeness. They are the same every time."""
    paths = sorted(orl_folder().glob("s*/*.pgm"), key=lambda path: path.parts)
    faces = [landmarks.blurred(read_image(path).grey) for path in paths]
    points = _congeal(faces)
    points = np.concatenate([points, mirrored(points)])
    faces += [face[:, ::-1].copy() for face in faces]
    random = np.random.default_rng(0)

    stages = []
    for error in STAGE_ERRORS:
        descriptions, in_patch = _askew(faces, points, error, random)
        stages.append(_ridge(descriptions, in_patch))
    # The last stage's patches are faces. Wildly misplaced ones stand in for everything else.
    others, _ = _askew(faces, points, WILD_ERROR, random)
    likeness = _ridge(np.vstack([descriptions, others]), np.repeat([1.0, 0.0], len(faces)))
    return np.array(stages, np.complex64), likeness.astype(np.float32)


def _askew(
    faces: Sequence[Grey], points: Points, error: float, random: np.random.Generator
) -> tuple[np.ndarray, Points]:
    """Describe patches shifted, scaled and rolled at random, and give the landmarks in each."""
    twist, slip = error * (random.normal(size=(2, len(points), 1, 2)) @ np.array([1, 1j]))
    centre, eye_gap = points.mean(axis=1, keepdims=True), points[:, 1:2] - points[:, :1]
    guesses = (points - centre) * np.exp(0.8 * twist) + centre + slip * eye_gap
    patches = [Placement.matching(PATCH_POINTS, guess) for guess in guesses]
    pixels = np.array(list(map(landmarks.patch_at, faces, patches)))
    in_patch = [(each - at.centre) / at.step for each, at in zip(points, patches, strict=True)]
    return landmarks.describe(pixels), np.array(in_patch)


def _ridge(descriptions: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Ridge regression. The last weight is the intercept, which goes unpenalised."""
    scatter = descriptions.T @ descriptions
    penalty = RIDGE * len(descriptions) * descriptions[:, :-1].var(axis=0).mean()
    scatter[np.diag_indices(len(scatter) - 1)] += penalty
    return np.linalg.solve(scatter, descriptions.T @ targets)


def _congeal(faces: Sequence[Grey]) -> Points:
    """Landmarks (n, 5) of the ORL faces: the whole face is placed first, then each part."""
    halved = np.array([cv2.resize(face, None, fx=0.5, fy=0.5) for face in faces], np.float32)
    dy, dx = np.gradient(halved, axis=(1, 2))
    length = np.sqrt(dx * dx + dy * dy) + 1e-3
    # Each edge's direction, and the doubled angle, which ignores which side is the darker.
    edges = np.stack([dx, dy, (dx * dx - dy * dy) / length, 2 * dx * dy / length], axis=1)
    edges /= length[:, None] + 3

    average = (ORL_POINTS + middle(faces[0].shape)) / 2
    whole = _slide(edges, np.full(len(faces), average.mean()), radius=12, reach=8, stiffness=5e-4)
    parts = [_slide(edges, point + whole, radius=7, reach=4, stiffness=0.01) for point in average]
    moves = 2 * (whole + np.array(parts)).T
    return ORL_POINTS + moves - moves.mean(axis=0)


def _slide(
    edges: np.ndarray, centres: Points, *, radius: int, reach: int, stiffness: float
) -> Points:
    """How far to move a window on each face, up to `reach`, to best match the average window."""
    n_faces, side, span = len(edges), 2 * radius + 1, 2 * reach + 1
    each = np.arange(n_faces)
    around = np.arange(-radius - reach, radius + reach + 1)
    rows = (np.rint(centres.imag).astype(int)[:, None] + around).clip(0, edges.shape[2] - 1)
    columns = (np.rint(centres.real).astype(int)[:, None] + around).clip(0, edges.shape[3] - 1)
    regions = edges[each[:, None, None], :, rows[:, :, None], columns[:, None, :]]
    windows = sliding_window_view(regions, (side, side), axis=(1, 2))
    taper = np.hanning(side + 4)[2:-2].astype(np.float32)

    steps = np.arange(-reach, reach + 1)
    moves = (steps + 1j * steps[:, None]).ravel()
    best = np.full(n_faces, len(moves) // 2)
    for _ in range(3):
        template = windows[each, best // span, best % span].mean(axis=0) * np.outer(taper, taper)
        # The template at every position in a region, so that one product tries them all.
        padded = np.pad(template, [(0, 0), (span - 1,) * 2, (span - 1,) * 2]).transpose(1, 2, 0)
        placed = sliding_window_view(padded, regions.shape[1:])[::-1, ::-1]
        match = regions.reshape(n_faces, -1) @ placed.reshape(len(moves), -1).T
        best = (match / match.max(axis=1).mean() - stiffness * abs(moves) ** 2).argmax(axis=1)
    return moves[best]
