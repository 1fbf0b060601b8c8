"""`fisher`: the nearest face after PCA and a regularised linear discriminant analysis (LDA)."""

from contextlib import suppress

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.matching.calibration import Prior
from eigenfaces.matching.gallery import NearestFace
from eigenfaces.recipes.gallery_pca import GalleryPCA
from eigenfaces.subspace.fisher import fit_fisher

_MOST_DISCRIMINANTS = 200  # later ones add little but size
_FEWEST_AXES = 8  # between fewer, an angle says little, so eigenfaces make up the number


def discriminants(weights: np.ndarray, people: np.ndarray, count: int | None) -> np.ndarray:
    """Fisher's directions among the eigenfaces, and after too few of them, faintly, the first."""
    eigenfaces = np.eye(len(weights), min(len(weights), _FEWEST_AXES))
    with suppress(InputError):  # one person, or several with the same photos
        found = fit_fisher(weights, people)[:, : count or _MOST_DISCRIMINANTS]
        if count:
            return found
        faint = 0.3 * np.std(found[:, -1] @ weights) / np.std(weights[0])
        return np.hstack([found, faint * eigenfaces[:, : max(_FEWEST_AXES - found.shape[1], 0)]])
    return eigenfaces


RECIPE = GalleryPCA(
    matcher=NearestFace,
    discriminants=discriminants,
    prior=Prior(-0.041, 0.221, 2.75, 86),
    pair_prior=Prior(4.44, 1.16, 0.23, 410),
)
