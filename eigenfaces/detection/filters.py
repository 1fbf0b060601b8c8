"""Separable image filters as matrices: `rows @ image @ columns.T` filters and resamples at once.

Faces are so small that dense products beat both convolution and the FFT, and need only NumPy.
"""

from functools import cache

import numpy as np


def grid(length: int, step: int) -> np.ndarray:
    """Positions `step` apart, placed symmetrically along a side of `length` pixels."""
    return spaced((length - 1) / 2, step, length // step)


def spaced(middle: float, step: float, count: int) -> np.ndarray:
    """So many positions `step` apart, around a middle."""
    return middle + step * (np.arange(count) - (count - 1) / 2)


def gaussian(sources: np.ndarray, targets: np.ndarray, sigma: float) -> np.ndarray:
    """Weights of shape (targets, sources) that average the sources around each target."""
    offsets = (targets[:, np.newaxis] - sources) / sigma
    # Cutting the tails keeps denormal numbers, which are very slow, out of every product.
    weights = np.where(np.abs(offsets) < 5, np.exp(-(offsets**2) / 2), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def separable(rows: np.ndarray, images: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return `rows @ image @ columns.T` for each image of shape (..., height, width)."""
    across = images.reshape(-1, images.shape[-1]) @ columns.T
    return rows @ across.reshape(*images.shape[:-1], len(columns))


def blur(images: np.ndarray, sigma: float) -> np.ndarray:
    """Blur float32 images of shape (..., height, width)."""
    height, width = images.shape[-2:]
    return separable(_blurring(height, sigma), images, _blurring(width, sigma))


def stretch(images: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Resample images of shape (..., height, width) to `shape`, as float32."""
    images = images.astype(np.float32, copy=False)
    height, width = images.shape[-2:]
    if (height, width) == shape:
        return images
    return separable(_resampling(height, shape[0]), images, _resampling(width, shape[1]))


def correlation_rows(images: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Thumbnails of this shape as rows, whose inner products are correlations."""
    rows = stretch(images, shape).reshape(len(images), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)


def normalise_light(images: np.ndarray, sigma: float, floor: float = 0.1) -> np.ndarray:
    """Keep the detail finer than `sigma`, at the same contrast in light and in shadow.

    `images` is float32 of shape (n_samples, height, width), 0..255. A blank image gives zeros.
    `floor`, a share of the mean contrast, keeps the noise of smooth parts from being magnified.
    """
    # A low power acts like a logarithm: light multiplies the picture, so now it only adds.
    detail = (images + 2) ** np.float32(0.2)
    detail -= detail.mean(axis=(1, 2), keepdims=True)
    detail -= blur(detail, sigma)
    contrast = np.sqrt(blur(detail * detail, sigma))
    contrast += floor * contrast.mean(axis=(1, 2), keepdims=True) + 1e-4
    return 1.5 * np.tanh(detail / (1.5 * contrast))  # glints and shadow edges must not dominate


@cache
def _blurring(length: int, sigma: float) -> np.ndarray:
    return gaussian(np.arange(length), np.arange(length), sigma)


@cache
def _resampling(length: int, new_length: int) -> np.ndarray:
    """Linear interpolation, widened when shrinking so that no pixel is skipped."""
    step = length / new_length
    centres = (np.arange(new_length) + 0.5) * step - 0.5
    offsets = np.abs(centres[:, np.newaxis] - np.arange(length))
    weights = np.maximum(1 - offsets / max(step, 1), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
