"""Gabor kernels: the magnitude of a picture's response at each wavelength, angle and place."""

from functools import cache

import numpy as np

from eigenfaces.detection.filters import gaussian, separable, spaced

SHAPE = 112, 92  # of the faces that are filtered
N_ANGLES = 8
MIRRORED_ANGLES = -np.arange(N_ANGLES) % N_ANGLES
SHORT_WAVES, LONG_WAVES = (4, 5.7), (8, 11.3, 16, 22.6)  # pixels, half an octave apart
_ENVELOPE = 0.56  # a wave's Gaussian window, in wavelengths: one octave of bandwidth
_NARROWEST = 3  # pixels: a narrower window would miss what lies between two places

_ROWS, _COLUMNS = spaced(60, 7, 14), spaced(45.5, 7, 12)
_FINE_ROWS, _FINE_COLUMNS = spaced(60, 4.7, 21), spaced(45.5, 4.7, 18)
_POOLING = gaussian(_FINE_ROWS, _ROWS, 3), gaussian(_FINE_COLUMNS, _COLUMNS, 3)
# Hair and background count for less than the middle of the face.
_EMPHASIS = np.exp(-np.add.outer(((_ROWS - 56) / 44) ** 2, ((_COLUMNS - 45.5) / 36) ** 2) / 2)
# Short wavelengths see the face's own marks. Long ones also see the light and the expression.
_BY_WAVE = np.array([1.2, 1.3, 1, 0.9, 0.7, 0.7], np.float32).reshape(-1, 1, 1, 1)


def gabor_magnitudes(faces: np.ndarray) -> np.ndarray:
    """From normalised faces (n_samples, *SHAPE) to (n_samples, wavelengths, angles, 14, 12)."""
    short, long = (np.sqrt([bank.magnitudes(face) for face in faces]) for bank in _banks())
    maps = np.concatenate([separable(_POOLING[0], short, _POOLING[1]), long], axis=1)
    lengths = np.sqrt(np.einsum("nwayx,nwayx->nyx", maps, maps))
    # Cells are only partly normalised, or smooth skin would count as much as an eye.
    lengths += 3 * lengths.mean(axis=(1, 2), keepdims=True) + 1e-6
    return maps * _BY_WAVE * (_EMPHASIS / lengths).astype(np.float32)[:, np.newaxis, np.newaxis]


class Bank:
    """Filters that are read at the crossings of some rows and columns.

    Each is a wave down times a wave across, so the whole bank is two matrix products.
    """

    def __init__(
        self, wavelengths: tuple[float, ...], rows: np.ndarray, columns: np.ndarray
    ) -> None:
        angles = np.linspace(0, np.pi / 2, N_ANGLES // 2 + 1)
        down = _kernels(SHAPE[0], rows, wavelengths, np.sin(angles))
        across = _kernels(SHAPE[1], columns, wavelengths, np.cos(angles))
        self._places = len(rows), len(columns)
        self._shrinking = None
        # Wide kernels are blind to fine detail, so half the numbers each way hold all they see.
        if min(wavelengths) >= LONG_WAVES[0]:
            self._shrinking = _leading_rows(down), _leading_rows(across)
            down, across = down @ self._shrinking[0].T, across @ self._shrinking[1].T
        self._down = down.reshape(len(wavelengths), len(angles), 1, -1, down.shape[-1])
        self._across = np.ascontiguousarray(across.swapaxes(-1, -2))

    def magnitudes(self, image: np.ndarray) -> np.ndarray:
        """Return the strength of each filter, of shape (wavelengths, angles, rows, columns)."""
        if self._shrinking:
            image = self._shrinking[0] @ image @ self._shrinking[1].T
        products = self._down @ (image @ self._across)
        responses = products.reshape(*products.shape[:2], 4, -1)
        # By the angle-sum rules, the same four products give an angle and its mirror image.
        cos_cos, cos_sin, sin_cos, sin_sin = responses[:, 1:-1].transpose(2, 0, 1, 3)
        cross = 2 * (cos_sin * sin_cos - cos_cos * sin_sin)
        power = np.einsum("wapc,wapc->wac", responses, responses)
        squares = np.concatenate([power, (power[:, 1:-1] - cross)[:, ::-1]], axis=1)
        squares[:, 1 : N_ANGLES // 2] += cross
        return np.sqrt(np.abs(squares)).reshape(-1, N_ANGLES, *self._places)


@cache
def _banks() -> tuple[Bank, Bank]:
    return Bank(SHORT_WAVES, _FINE_ROWS, _FINE_COLUMNS), Bank(LONG_WAVES, _ROWS, _COLUMNS)


def _kernels(
    length: int, places: np.ndarray, wavelengths: tuple[float, ...], shares: np.ndarray
) -> np.ndarray:
    """Gabor kernels along a side, of shape (wavelengths, angles, cos and sin, places, length)."""
    kernels = []
    for wavelength in wavelengths:
        window = gaussian(np.arange(length), places, max(_ENVELOPE * wavelength, _NARROWEST))
        phases = np.outer(shares, 2 * np.pi / wavelength * np.arange(length))[:, np.newaxis]
        kernels.append(np.stack([window * np.cos(phases), window * np.sin(phases)], axis=1))
    return np.round(kernels, 12).astype(np.float32)  # cos(90 degrees) is not quite zero


def _leading_rows(kernels: np.ndarray) -> np.ndarray:
    """Orthonormal rows, half as many as there are pixels, that nearly span these kernels."""
    rows = kernels.reshape(-1, kernels.shape[-1]).astype(np.float64)
    vectors = np.linalg.eigh(rows.T @ rows)[1]
    return np.ascontiguousarray(vectors[:, len(vectors) // 2 :].T, np.float32)
