"""The leading eigenvectors of a Gram or scatter matrix that is never formed: block Lanczos.

Call that matrix M, whichever of A'A and AA' is smaller. For a random block Q, the span of
Q, MQ, M^2 Q, ... soon holds M's leading eigenvectors, and M seen from within that span is small
enough to decompose. Each new block costs one pass over the samples, so time is linear in them.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from eigenfaces.subspace.gram import SINGLE_SPREAD, centred_blocks, decompose, sum_of_squares

# Up to this size, or for more than this share of its eigenvectors, M is best decomposed whole.
_SMALL_SIZE = 2000
_LARGEST_SHARE = 0.2

_WIDTH = 64
# A pair is found once |Mv - lambda v| is this share of lambda, whose error is about the square.
_TOLERANCE = 0.005


def find_leading(
    matrix: np.ndarray, mean: np.ndarray, *, variance: float, n_components: int | None
) -> tuple[np.ndarray, np.ndarray, float] | None:
    """Find M's leading eigenpairs, or return None where decomposing all of M is better.

    The search is seeded: the same input gives the same result.

    Parameters
    ----------
    matrix : real array of shape (n_pixels, n_samples)
    mean : float64 array of shape (n_pixels,)
    variance : float
        The share of M's trace that the eigenvalues must reach.
    n_components : int or None
        How many to find instead. Fewer come back only if there are no more.

    Returns
    -------
    values : float64 array of shape (k,), descending
    vectors : float64 array of shape (min(n_pixels, n_samples), k), orthonormal columns
        Those of the scatter matrix if n_samples > n_pixels, else of the Gram matrix.
    total : float
        M's trace.
    """
    size = min(matrix.shape)
    most = size * _LARGEST_SHARE
    if size <= _SMALL_SIZE or (n_components > most if n_components else variance == 1):
        return None
    total = sum_of_squares(matrix, mean)
    for dtype in _precisions(matrix, mean, total):
        for shares, n_found, basis, mixtures in _estimates(matrix, mean, total, dtype):
            count = n_components or int(np.searchsorted(np.cumsum(shares), variance)) + 1
            if dtype == np.float32 and _needs_double(shares, n_found, min(count, len(basis))):
                break  # start again in float64
            found = shares[: min(count, n_found)]
            kept = found.sum()
            nothing_is_left = kept > 1 - 1e-12
            if len(found) == count or nothing_is_left:
                vectors = basis.T @ mixtures[:, : len(found)]
                return None if _may_hide_ties(found) else (found * total, vectors, total)
            # No eigenvalue still to come is larger than the last one found.
            if not n_components and n_found and n_found + (variance - kept) / found[-1] > most:
                return None
        else:
            break  # the span grew too large, and would in any precision
    return None


def _estimates(
    matrix: np.ndarray, mean: np.ndarray, total: float, dtype: DTypeLike
) -> Iterator[tuple[np.ndarray, int, np.ndarray, np.ndarray]]:
    """Yield ever better estimates, until the span is so large that nothing is saved.

    Each is the eigenvalues of M / total, how many of the first are found, the span's orthonormal
    basis as rows, and the eigenvectors in that basis.
    """
    size = min(matrix.shape)
    random = np.random.default_rng(0)
    basis, within = np.empty((0, size)), np.empty((0, 0))
    residual = random.standard_normal((_WIDTH, size))
    last_look = 0
    while len(basis) < 0.7 * size:
        block = _new_directions(residual, basis, random)
        basis = np.concatenate([basis, block])
        image = _multiply(matrix, mean, block, dtype) / total
        within = np.pad(within, (0, _WIDTH))
        within[-_WIDTH:] = image @ basis.T
        within[:, -_WIDTH:] = within[-_WIDTH:].T.copy()
        residual = image - within[-_WIDTH:] @ basis
        if len(basis) >= 1.1 * last_look:  # a large span is too dear to decompose at every step
            last_look = len(basis)
            shares, mixtures = decompose(within)
            # M leads out of the span only from the newest block.
            newest = mixtures[-_WIDTH:]
            squared_errors = np.sum(newest * (residual @ residual.T @ newest), axis=0)
            is_found = squared_errors <= (_TOLERANCE * shares) ** 2
            yield shares, int(np.cumprod(is_found).sum()), basis, mixtures


def _multiply(
    matrix: np.ndarray, mean: np.ndarray, rows: np.ndarray, dtype: DTypeLike
) -> np.ndarray:
    """Return rows @ M in one pass over the samples."""
    primal = matrix.shape[1] > matrix.shape[0]
    product = np.zeros(rows.shape)
    rows = rows.astype(dtype)
    for _, block in centred_blocks(matrix, mean, dtype, axis=int(primal)):
        factor = block if primal else block.T
        product += (rows @ factor) @ factor.T
    return product


def _new_directions(
    residual: np.ndarray, basis: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Return orthonormal rows that span `residual` and are at right angles to `basis`."""
    # Where M has no new direction to offer, a trace of noise supplies one.
    rows = residual + 1e-20 * random.standard_normal(residual.shape)
    for _ in range(2):  # normalising magnifies what round-off left of the basis
        rows -= (rows @ basis.T) @ basis
        rows = np.linalg.qr(rows.T)[0].T
    return rows


def _precisions(matrix: np.ndarray, mean: np.ndarray, total: float) -> list[type]:
    """The types to try, fastest first. float32 must hold the samples, their squares and mean."""
    variance = total / matrix.shape[1]
    if (
        matrix.dtype in (np.uint8, np.float32)
        and 1e-15 < variance < 1e20
        and np.linalg.norm(mean) < 1e3 * np.sqrt(variance)
    ):
        return [np.float32, np.float64]
    return [np.float64]


def _needs_double(shares: np.ndarray, n_found: int, count: int) -> bool:
    """Whether the eigenvalues wanted run on into those that float32 cannot resolve."""
    n_clear = np.count_nonzero(shares * SINGLE_SPREAD > shares[0])
    return bool(n_clear <= n_found and n_clear < count)


def _may_hide_ties(values: np.ndarray) -> bool:
    """A block finds no more copies of an eigenvalue than it is wide, so there may be others."""
    return bool(np.any(values[_WIDTH - 1 :] > 0.999 * values[: max(len(values) - _WIDTH + 1, 0)]))
