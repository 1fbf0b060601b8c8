"""The photos that a caller gives, and what a scan finds in each."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import ImageError, NoFaceError
from eigenfaces.faces.matrix import Skipped
from eigenfaces.io.collections import Photo, find_photos
from eigenfaces.io.images import ImageSource


@dataclass(frozen=True, eq=False)
class Scanned:
    """A photo with its faces, or with its error.

    Attributes
    ----------
    photo : Photo
    faces : list of AlignedFace
        Largest first, or as they were chosen.
    shape : (height, width) of the upright photo, unless there is an error
    tried : str or None
        What was tried, if no face was found.
    error : ImageError, NoFaceError or None
        Why it could not be read or, if a face had to be chosen, why none would do.
    """

    photo: Photo
    faces: list[AlignedFace]
    shape: tuple[int, int] = (0, 0)
    tried: str | None = None
    error: ImageError | NoFaceError | None = None

    def as_skipped(self) -> Skipped:
        """A photo with an error, as a result lists it."""
        photo, error = self.photo, self.error
        assert error
        unreadable = isinstance(error, ImageError)
        return Skipped(photo.path, photo.name, str(error), unreadable, error.command)


def photos_of(
    name: str,
    photos: ImageSource | Iterable[ImageSource | Photo],
    captions: Sequence[str] | None = None,
) -> list[Photo]:
    """Photos under one name, given as files, folders, bytes, PIL images or arrays."""
    several = isinstance(photos, Iterable) and not isinstance(photos, str | bytes | np.ndarray)
    named: list[Photo] = []
    given = cast(Iterable[ImageSource | Photo], photos if several else [photos])
    for index, photo in enumerate(given):
        if isinstance(photo, str | os.PathLike | Photo):
            named += [replace(each, name=name) for each in find_photos([photo])]
        else:
            caption = captions[index] if captions else f"photo {index + 1}"
            named.append(as_photo(photo, caption, name))
    return named


def as_photo(source: ImageSource, caption: str, name: str = "") -> Photo:
    """One photo in any form. `caption` is what messages call it, unless it is a file."""
    if source is None:
        raise ImageError(f"{caption} is None; pass a path, bytes, a PIL image or a NumPy array")
    path = source if isinstance(source, str | os.PathLike) else caption
    return Photo(Path(path), name, image=source)
