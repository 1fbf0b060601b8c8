"""Take what a caller gives for a face, or say what is wrong with it."""

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import InputError
from eigenfaces.faces.matrix import Faces
from eigenfaces.io.arrays import to_uint8


def as_aligned(matrix: ArrayLike | Faces, shape: tuple[int, int]) -> list[AlignedFace]:
    """From `Faces`, or flattened faces as columns."""
    if isinstance(matrix, Faces):
        as_images(matrix.images, shape)
        return matrix.aligned()
    (height, width), columns = shape, np.asarray(matrix)
    if columns.ndim not in (1, 2) or len(columns) != height * width:
        raise InputError(
            f"expected faces of {width}x{height} pixels as the columns of an array of shape "
            f"({height * width}, n_samples), got {columns.dtype} of shape {columns.shape}; "
            "for a photo, use recognize"
        )
    images = as_images(columns.T.reshape(-1, height, width), shape)
    return [AlignedFace(image, (0, 0, width, height)) for image in images]


def as_images(faces: ArrayLike, shape: tuple[int, int]) -> np.ndarray:
    """A stack of faces as uint8 (n_samples, height, width)."""
    images = np.asarray(faces)
    if images.shape[1:] != shape:
        raise InputError(
            f"expected aligned faces in an array of shape (n_samples, {shape[0]}, {shape[1]}), got "
            f"{images.dtype} of shape {images.shape}; for a photo, use recognize or embed"
        )
    return to_uint8(images) if images.size else images.astype(np.uint8)
