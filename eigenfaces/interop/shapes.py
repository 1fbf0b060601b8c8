"""The size of images that were flattened, told from their smoothness."""

import math

import numpy as np


def likely_shape(flattened: np.ndarray) -> tuple[int, int] | None:
    """The (height, width), within 4:1 of square, at which each row is most like the next.

    `flattened` has shape (..., n_pixels), row by row. None if no such width divides n_pixels.
    """
    n_pixels = flattened.shape[-1]
    side = math.isqrt(n_pixels)
    widths = [width for width in range(max(side // 2, 2), 2 * side) if n_pixels % width == 0]
    width = min(widths, key=lambda width: row_roughness(flattened, width), default=None)
    return (n_pixels // width, width) if width else None


def row_roughness(flattened: np.ndarray, width: int) -> float:
    """The mean difference between a pixel and the one below it, were the images this wide."""
    below = np.subtract(flattened[..., width:], flattened[..., :-width], dtype=float)
    return float(np.abs(below).mean())
