"""A coarse map of a thumbnail's edges: enough to say where a face is, or that there is none."""

import numpy as np

from eigenfaces.detection.filters import gaussian, grid, separable

THUMBNAIL = 45, 37
_ROWS, _COLUMNS = (gaussian(np.arange(side - 2), grid(side - 2, 4), 1.8) for side in THUMBNAIL)
N_EDGES = 10 * len(_ROWS) * len(_COLUMNS)


def edge_map(thumbnails: np.ndarray) -> np.ndarray:
    """How much each cell rises and falls in four directions, and how light and dark it is.

    From evenly lit float32 (n_samples, *THUMBNAIL) to rows (n_samples, N_EDGES) around zero.
    """
    across = thumbnails[:, 1:-1, 2:] - thumbnails[:, 1:-1, :-2]
    down = thumbnails[:, 2:, 1:-1] - thumbnails[:, :-2, 1:-1]
    slopes = np.stack([across, down, across + down, across - down, thumbnails[:, 1:-1, 1:-1]], 1)
    signed = separable(_ROWS, slopes, _COLUMNS)
    size = separable(_ROWS, np.abs(slopes, out=slopes), _COLUMNS)
    rows = np.sqrt(np.abs(np.hstack([size + signed, size - signed]))).reshape(-1, N_EDGES)
    return rows / (rows.mean(axis=1, keepdims=True) + 1e-6) - 1
