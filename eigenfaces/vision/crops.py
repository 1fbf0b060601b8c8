"""Tell ready-made face crops, which are used whole, from photos, which need a detector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from eigenfaces.io.images import Picture


def looks_like_crop(grey: NDArray[np.uint8], original_shape: tuple[int, int]) -> bool:
    """Whether one face fills this picture, whose (height, width) was `original_shape`."""
    height, width = original_shape
    if max(height, width) <= 80 or width <= height <= 128:
        return True
    if width > 1.15 * height:
        return False
    from eigenfaces.vision.detection import get_detector

    faces = get_detector("cascade").detect(grey)
    return faces[0].box[2] > 0.75 * grey.shape[1] if faces else height <= 256


def are_crops(pictures: Sequence[Picture]) -> bool:
    """Whether most of a sample from a collection are crops."""
    return 2 * sum(looks_like_crop(each.grey, each.shape) for each in pictures) > len(pictures)
