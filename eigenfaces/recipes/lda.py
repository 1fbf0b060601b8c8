"""`lda`: the textbook's Fisherfaces (Belhumeur, Hespanha and Kriegman, 1997).

With n faces of c people: PCA to n - c components, then c - 1 discriminants of unit length.
"""

import numpy as np

from eigenfaces.matching.calibration import Prior
from eigenfaces.matching.gallery import NearestFace
from eigenfaces.recipes.gallery_pca import GalleryPCA
from eigenfaces.subspace.fisher import fit_lda


def discriminants(weights: np.ndarray, people: np.ndarray, count: int | None) -> np.ndarray:
    """Where there is nothing to discriminate by, as in a small fold, the eigenfaces stay."""
    n_people = len(np.unique(people))
    if n_people in (1, len(people)):
        return np.eye(len(weights))
    return fit_lda(weights[: len(people) - n_people], people)[:, :count]


RECIPE = GalleryPCA(
    matcher=NearestFace,
    prior=Prior(0.148, 0.207, 3.29, 116),
    pair_prior=Prior(6.92, 1.07, 2.44, 60),
    discriminants=discriminants,
    needs_scatter=True,
)
