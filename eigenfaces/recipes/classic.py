"""`classic`: the nearest face among the gallery's eigenfaces (Turk and Pentland, 1991)."""

from eigenfaces.matching.calibration import Prior
from eigenfaces.matching.gallery import NearestFace
from eigenfaces.recipes.gallery_pca import GalleryPCA

RECIPE = GalleryPCA(
    matcher=NearestFace,
    prior=Prior(-0.022, 0.157, 8.2, 72),
    pair_prior=Prior(4.42, 0.98, 0.21, 370),
)
