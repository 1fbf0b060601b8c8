"""Fixed filters that describe a face: Gabor magnitudes, gradients, binary patterns, thumbnails.

Each kind is measured after illumination and pose normalisation, and then mirror-averaged.
"""

from functools import cache
from typing import Any

import numpy as np

from eigenfaces.detection.filters import blur, gaussian, normalise_light, separable, spaced, stretch
from eigenfaces.features.gabor import MIRRORED_ANGLES, SHAPE, gabor_magnitudes
from eigenfaces.features.population import learned
from eigenfaces.features.pose import find_poses, frontalise, yaw_of
from eigenfaces.runtime.threads import in_threads

_BATCH = 8  # faces that a thread takes at a time
_ROW, _COLUMN = 62, 45.5  # the middle of the face, which lies below that of the frame

_DIRECTIONS = np.arange(8) * np.pi / 4
_MIRRORED_DIRECTIONS = (4 - np.arange(8)) % 8
# Times (dx, dy, length), the share of a gradient that points within one step of each direction.
_STEERING = np.array([[np.cos(a), np.sin(a), -np.sqrt(0.5)] for a in _DIRECTIONS], np.float32)

# The 58 patterns of eight bits with at most two changes have a bin each, and the rest share one.
_BITS = np.arange(256)[:, np.newaxis] >> np.arange(8) & 1
_UNIFORM = (np.roll(_BITS, 1, axis=1) != _BITS).sum(axis=1) <= 2
_BINS = np.where(_UNIFORM, np.cumsum(_UNIFORM) - 1, 58)
_MIRRORED_BINS = np.empty(59, int)
_MIRRORED_BINS[_BINS] = _BINS[_BITS[:, _MIRRORED_DIRECTIONS] @ (1 << np.arange(8))]


def describe(images: np.ndarray) -> np.ndarray:
    """From uint8 faces (n_samples, height, width) to float32 columns, Gabor magnitudes first."""

    def of_batch(start: int) -> np.ndarray:
        kinds = describe_by_kind(images[start : start + _BATCH]).values()
        return np.hstack([each.reshape(len(each), -1) for each in kinds])

    return np.vstack(in_threads(of_batch, range(0, len(images), _BATCH))).T


def describe_by_kind(images: np.ndarray) -> dict[str, np.ndarray]:
    """Each kind of feature of some faces, as float32 (n_samples, ..., rows, columns)."""
    grey = stretch(images, SHAPE)
    detail = normalise_illumination(grey)
    poses = find_poses(detail, learned("regressors"))
    detail, shading = frontalise(detail, poses), frontalise(_standardised_log(grey), poses)
    soft = blur(shading, 1.2)
    maps = {
        "gabor": (gabor_magnitudes(detail), MIRRORED_ANGLES),
        "fine gradients": (gradient_histograms(blur(detail, 0.8), 5), _MIRRORED_DIRECTIONS),
        "coarse gradients": (gradient_histograms(blur(detail, 2), 5), _MIRRORED_DIRECTIONS),
        "shading gradients": (gradient_histograms(soft, 7), _MIRRORED_DIRECTIONS),
        "binary patterns": (binary_patterns(soft), _MIRRORED_BINS),
        "shading thumbnail": (np.tanh(_pooled(shading[:, np.newaxis], 4) / 2), [0]),
        "detail thumbnail": (_pooled(detail[:, np.newaxis], 2.5), [0]),
    }
    return {kind: _mirror_averaged(*each, yaw_of(poses)) for kind, each in maps.items()}


def normalise_illumination(images: np.ndarray) -> np.ndarray:
    """Faces of any shape as float32 (n_samples, *SHAPE), with only their fine detail left."""
    return normalise_light(stretch(images, SHAPE), sigma=3, floor=0.5)


def gradient_histograms(images: np.ndarray, step: float) -> np.ndarray:
    """Signed gradients in 8 directions, in cells `step` apart: (n_samples, 8, rows, columns)."""
    down, across = np.gradient(images, axis=(1, 2))
    slopes = np.stack([across, down, np.sqrt(across * across + down * down)], axis=1)
    votes = _STEERING @ slopes.reshape(len(images), 3, -1)
    cells = _pooled(np.maximum(votes, 0, out=votes).reshape(-1, 8, *SHAPE), step)
    energy = blur(cells.sum(axis=1, keepdims=True), 1)
    floor = 0.3 * energy.mean(axis=(2, 3), keepdims=True) + 1e-6  # flat cells stay quiet
    return np.sqrt(cells / (energy + floor))


def binary_patterns(images: np.ndarray) -> np.ndarray:
    """Histograms of uniform local binary patterns (Ojala et al., 2002): (n_samples, 59, 7, 6)."""
    radius, side, rows, columns, top, left = 4, 13, 7, 6, 17, 7

    def shifted(down: int, across: int) -> np.ndarray:
        return images[:, top + down :, left + across :][:, : side * rows, : side * columns]

    codes = np.zeros(shifted(0, 0).shape, np.uint8)
    for bit, angle in enumerate(_DIRECTIONS):
        neighbours = shifted(round(radius * np.sin(angle)), round(radius * np.cos(angle)))
        codes |= (neighbours > shifted(0, 0)).view(np.uint8) << bit
    y, x = np.indices(codes.shape[1:]) // side
    places = (_BINS * rows * columns)[codes] + (y * columns + x)
    counts = [np.bincount(each.ravel(), minlength=59 * rows * columns) for each in places]
    return np.sqrt(blur(np.array(counts, np.float32).reshape(-1, 59, rows, columns), 0.45)) / side


def _standardised_log(grey: np.ndarray) -> np.ndarray:
    """Log grey levels, with mean 0 and about unit spread over the middle of the face."""
    logs = np.log(grey + 8)
    middle = logs[:, 35:95, 22:70]
    mean, spread = (each(axis=(1, 2), keepdims=True) for each in (middle.mean, middle.std))
    return (logs - mean) / (spread + 0.1)


def _pooled(maps: np.ndarray, step: float) -> np.ndarray:
    rows, columns = _pooling(step)
    return separable(rows, maps, columns)


@cache
def _pooling(step: float) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian cells over about 90 x 80 pixels, with as many on the left as on the right."""
    rows, columns = (
        spaced(_ROW, step, round(90 / step)),
        spaced(_COLUMN, step, 2 * round(40 / step)),
    )
    height, width = (np.arange(side) for side in SHAPE)
    return gaussian(height, rows, step / 2), gaussian(width, columns, step / 2)


def _mirror_averaged(maps: np.ndarray, mirrored: Any, yaws: np.ndarray) -> np.ndarray:
    """The two halves are two looks at one face, and the half nearer the camera is the better.

    `maps` is (n_samples, ..., channels, rows, columns), and `mirrored` is each channel's twin.
    """
    half = maps.shape[-1] // 2
    left = np.ascontiguousarray(maps[..., :half])
    right = maps[..., : half - 1 : -1].take(mirrored, axis=-3)
    turn = np.tanh(0.08 * yaws).reshape(-1, *[1] * (maps.ndim - 1))
    return left + right + turn * (left - right)
