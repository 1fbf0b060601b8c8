"""Histograms of oriented gradients (Dalal and Triggs, 2005) as a recipe."""

import numpy as np
from skimage.feature import hog


def describe(face: np.ndarray) -> np.ndarray:
    """From one grey face, uint8 of shape (height, width), to its features."""
    return hog(face, pixels_per_cell=(8, 8), cells_per_block=(2, 2))
