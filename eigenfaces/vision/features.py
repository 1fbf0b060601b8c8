"""What a recipe measures in a framed face: its pixels, or its Gabor texture.

Saved models hold directions in these features, so changing a constant here changes the model
format.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from eigenfaces.vision.filters import gaussian, grid, normalise_light, separable, stretch

_SHAPE = _HEIGHT, _WIDTH = 112, 92
_WAVELENGTHS = (4, 5.7, 8, 11.3, 16, 22.6)  # pixels, half an octave apart
_ORIENTATIONS = 8
_ENVELOPE = 0.56  # a wave's Gaussian window, in wavelengths: one octave of bandwidth
_CELL = 4  # pixels between the places where texture is kept
_CELLS = _HEIGHT // _CELL, _WIDTH // _CELL
_MIRROR_SHARE = 0.4
_BATCH = 8  # faces at a time, so that their responses stay in the cache


def pixel_features(images: np.ndarray) -> np.ndarray:
    """Flatten uint8 faces of shape (n_samples, height, width) into columns, without a copy."""
    return images.reshape(len(images), images.shape[1] * images.shape[2]).T


def gabor_features(images: np.ndarray) -> np.ndarray:
    """Describe faces by how strong their stripes are, at each place, size and angle.

    Parameters
    ----------
    images : uint8 array of shape (n_samples, height, width)

    Returns
    -------
    float32 array of shape (30912, n_samples)
    """
    features = np.empty((len(images), len(_WAVELENGTHS), _ORIENTATIONS, *_CELLS), np.float32)
    for start in range(0, len(images), _BATCH):
        part = slice(start, start + _BATCH)
        even = normalise_light(stretch(images[part], _SHAPE), sigma=3)
        for index, wavelength in enumerate(_WAVELENGTHS):
            features[part, index] = _bank(wavelength).magnitudes(even)
        _balance(features[part])
    return features.reshape(len(images), np.prod(features.shape[1:])).T


def _balance(texture: np.ndarray) -> None:
    """Even out magnitudes of shape (n_samples, wavelengths, orientations, rows, columns)."""
    length = np.sqrt(texture.sum(axis=(1, 2), keepdims=True))
    np.sqrt(texture, out=texture)
    # Cells are only partly evened out, or smooth skin would count as much as an eye.
    texture *= _centre_weights() / (length + 3 * length.mean(axis=(3, 4), keepdims=True) + 1e-6)
    # A face is nearly symmetric, so its mirror image is a second look at it, in another pose.
    mirrored_angles = -np.arange(_ORIENTATIONS) % _ORIENTATIONS
    texture += np.float32(_MIRROR_SHARE) * texture[:, :, mirrored_angles, :, ::-1]


@cache
def _centre_weights() -> np.ndarray:
    """Count hair and background for less than the middle of the face."""
    down, across = (np.linspace(-1, 1, count) for count in _CELLS)
    return np.exp(-np.add.outer(down**2, across**2) / (2 * 1.1**2)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class _Bank:
    """The Gabor filters of one wavelength, each split into a wave down and a wave across.

    `down` and `across` hold, for each angle from 0 to 90 degrees, cosine rows above sine rows.
    """

    down: np.ndarray
    across: np.ndarray
    pooling: tuple[np.ndarray, np.ndarray] | None

    def magnitudes(self, images: np.ndarray) -> np.ndarray:
        """Return the strength of each orientation, of shape (n_samples, orientations, *cells)."""
        rows, columns = self.down.shape[1] // 2, self.across.shape[1] // 2
        squares = np.empty((len(images), _ORIENTATIONS, rows, columns), np.float32)
        for angle, (down, across) in enumerate(zip(self.down, self.across, strict=True)):
            waves = separable(down, images, across)
            cos_cos, cos_sin = waves[:, :rows, :columns], waves[:, :rows, columns:]
            sin_cos, sin_sin = waves[:, rows:, :columns], waves[:, rows:, columns:]
            # By the angle-sum rules, the same four products give an angle and its mirror image.
            squares[:, angle] = (cos_cos - sin_sin) ** 2 + (sin_cos + cos_sin) ** 2
            if 0 < angle < _ORIENTATIONS // 2:
                squares[:, -angle] = (cos_cos + sin_sin) ** 2 + (sin_cos - cos_sin) ** 2
        strength = np.sqrt(squares, out=squares)
        if self.pooling is None:
            return strength
        return separable(self.pooling[0], strength, self.pooling[1])


@cache
def _bank(wavelength: float) -> _Bank:
    # Long waves change slowly enough to be read once a cell. Short ones are read and averaged.
    step = _CELL if wavelength >= 2 * _CELL else _CELL // 2
    angles = np.linspace(0, np.pi / 2, _ORIENTATIONS // 2 + 1)

    def waves(length: int, shares: np.ndarray) -> np.ndarray:
        window = gaussian(np.arange(length), grid(length, step), _ENVELOPE * wavelength)
        phases = np.outer(shares, 2 * np.pi / wavelength * np.arange(length))[:, np.newaxis]
        return np.hstack([window * np.cos(phases), window * np.sin(phases)]).astype(np.float32)

    down, across = (gaussian(grid(side, step), grid(side, _CELL), _CELL / 2) for side in _SHAPE)
    pooling = None if step == _CELL else (down, across)
    return _Bank(waves(_HEIGHT, np.sin(angles)), waves(_WIDTH, np.cos(angles)), pooling)
