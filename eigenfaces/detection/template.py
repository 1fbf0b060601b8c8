"""Where a face goes in its frame: by its landmarks, or by filling the frame with a whole crop."""

import numpy as np

from eigenfaces.detection.warping import Placement, cut_out, middle

# Eyes, nose and mouth corners in a typical ORL image, from its centre, in image widths.
ORL_LANDMARKS = np.array([-0.185 - 0.044j, 0.185 - 0.044j, 0.161j, -0.155 + 0.31j, 0.155 + 0.31j])
PHOTO_ZOOM = 1.15  # faces in photos are aligned this much closer, to leave out background
PHOTO_SHAPE = 112, 92


def template_for(shape: tuple[int, int], zoom: float = PHOTO_ZOOM) -> np.ndarray:
    """Where the five landmarks go in a frame of this (height, width), from its centre."""
    height, width = shape
    return ORL_LANDMARKS * zoom * min(width, height * 92 / 112)


def fit_whole(grey: np.ndarray, shape: tuple[int, int], zoom: float = 1) -> np.ndarray:
    """Scale a picture to cover `shape`, trimming equally from both ends of the longer side."""
    if grey.shape == shape and zoom == 1:
        return grey
    step = min(grey.shape[0] / shape[0], grey.shape[1] / shape[1]) / zoom
    return cut_out(grey, [Placement(middle(grey.shape), step)], shape)[0]
