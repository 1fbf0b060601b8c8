"""Read a collection of photos into `Faces`."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np

from eigenfaces.cores import in_threads
from eigenfaces.errors import ImageError, InputError, notify
from eigenfaces.faces import Faces, Skipped
from eigenfaces.io.collections import find_images, list_photos
from eigenfaces.io.images import ImageSource, Picture, read_image
from eigenfaces.progress import Progress, silent
from eigenfaces.vision.alignment import PHOTO_SHAPE
from eigenfaces.vision.crops import are_crops
from eigenfaces.vision.detection import get_detector
from eigenfaces.vision.framing import (
    PICTURE_SIDE,
    FramedFace,
    Framer,
    Framing,
    check_detector,
    check_shape,
)

Source: TypeAlias = str | os.PathLike[str]

_SAMPLE = 9  # pictures that decide how a collection is framed
_LONGEST_CROP_SIDE = 256  # more pixels cost memory and add no accuracy
_FAINT_CONTRAST = 4  # the standard deviation of a face's grey levels
_MOST_POINTED_OUT = 30
_THREADED_BYTES = 40_000  # smaller files decode faster than threads can be handed them


@dataclass(frozen=True, eq=False)
class NamedPhoto:
    """A photo in any form, whose it is, and what messages call it."""

    photo: ImageSource
    name: str
    path: Path


def load_faces(
    source: Source,
    *,
    shape: tuple[int, int] | None = None,
    detector: str = "auto",
    progress: Progress = silent,
) -> Faces:
    """Read the main face of every photo in a folder or list file.

    Parameters
    ----------
    source : path
        A folder per person, a flat folder with names in the file names, or a CSV list.
    shape : (height, width), optional
        Of the framed faces. By default crops keep their size, and faces from photos are 112 x 92.
    detector : {"auto", "none", "yunet", "cascade"}
        "auto" uses ready-made crops whole, and finds the face in photos.

    Returns
    -------
    Faces
        Photos that gave no face are in its `skipped`, and each is the subject of a notice.
    """
    check_detector(detector)
    photos = photos_in(source)
    framer = framer_for(photos, shape, detector)
    faces = frame_photos(photos, framer, progress, expect_crops=framer.framing.from_crops)
    if not len(faces):
        first = faces.skipped[0]
        cure = "" if first.unreadable else "; if they are ready-made crops, use --detector none"
        raise InputError(f"none of the photos in {source} gave a face ({first.reason}){cure}")
    _point_out_faint(faces)
    return faces


def photos_in(source: Source) -> list[NamedPhoto]:
    """The photos of a folder or list file, with the names that it gives them."""
    return [NamedPhoto(photo.path, photo.name, photo.path) for photo in list_photos(source)]


def photos_of(
    name: str, photos: ImageSource | Sequence[ImageSource], labels: Sequence[str] | None = None
) -> list[NamedPhoto]:
    """One person's photos, given as files, folders, bytes, PIL images or arrays."""
    several = isinstance(photos, Iterable) and not isinstance(photos, str | bytes | np.ndarray)
    named: list[NamedPhoto] = []
    for index, photo in enumerate(cast(Iterable[ImageSource], photos if several else [photos])):
        if isinstance(photo, str | os.PathLike):
            named += [NamedPhoto(path, name, path) for path in find_images(photo)]
        else:
            label = labels[index] if labels else f"photo {index + 1}"
            named.append(NamedPhoto(photo, name, Path(label)))
    return named


def framer_for(
    photos: Sequence[NamedPhoto], shape: tuple[int, int] | None, detector: str
) -> Framer:
    """Choose how a new collection is framed, from a sample of its photos."""
    framing = _choose_framing(_sample(photos), shape and check_shape(shape), detector)
    if detector == "auto" and framing.from_crops:
        # A stray photo among crops must not cost a download, so the cascade looks at it.
        return Framer(framing, "cascade")
    return Framer(framing, framing.detector)


def frame_photos(
    photos: Sequence[NamedPhoto],
    framer: Framer,
    progress: Progress = silent,
    *,
    expect_crops: bool = False,
) -> Faces:
    """Frame the main face of each photo. Only the framed faces are kept in memory."""
    height, width = framer.framing.shape
    rows = np.empty((len(photos), height * width), np.uint8)
    kept: list[NamedPhoto] = []
    skipped: list[Skipped] = []
    each = in_threads if _threads_pay(photos, framer.framing) else map
    results = each(lambda photo: _frame(photo, framer), photos)
    for done, (photo, result) in enumerate(zip(photos, results, strict=True), start=1):
        if isinstance(result, Skipped):
            skipped.append(result)
            notify(f"skipped: {result.reason}")
        else:
            rows[len(kept)] = result.image.reshape(-1)
            kept.append(photo)
            if expect_crops and not result.whole:
                notify(f"{photo.path} is a photo among crops; the face found in it was used")
        progress("Reading photos", done, len(photos))
    names, paths = [photo.name for photo in kept], [photo.path for photo in kept]
    return Faces(rows[: len(kept)].T, names, paths, framer.framing, tuple(skipped))


def _frame(photo: NamedPhoto, framer: Framer) -> FramedFace | Skipped:
    try:
        picture = read_image(photo.photo, max_side=PICTURE_SIDE, label=str(photo.path))
    except ImageError as error:
        return Skipped(photo.path, photo.name, str(error), unreadable=True)
    face = framer.main_face(picture)
    if face is None:
        reason = f"no face was found in {photo.path}"
        if crop_shape := framer.framing.crop_shape:
            reason += f", which is {_size(picture.shape)} among crops of {_size(crop_shape)}"
        return Skipped(photo.path, photo.name, reason)
    if face.image.min() == face.image.max():
        return Skipped(photo.path, photo.name, f"{photo.path} is blank")
    return face


def _point_out_faint(faces: Faces) -> None:
    contrasts = faces.matrix[:: len(faces.matrix) // 500 | 1].std(axis=0, dtype=np.float32)
    faint = [str(faces.paths[index]) for index in np.flatnonzero(contrasts < _FAINT_CONTRAST)]
    for path in faint[:_MOST_POINTED_OUT]:
        notify(f"{path} is almost blank; it was used, but a better-lit photo would teach more")
    if len(faint) > _MOST_POINTED_OUT:
        notify(f"{len(faint) - _MOST_POINTED_OUT:,} more photos are almost blank")


def _sample(photos: Sequence[NamedPhoto]) -> list[Picture]:
    """A few readable pictures from all over the collection."""
    pictures: list[Picture] = []
    # Steps of the golden ratio never fall in with a pattern, such as each person's first photo.
    for index in np.argsort(np.arange(len(photos)) * 0.6180339887 % 1):
        with suppress(ImageError):
            pictures.append(read_image(photos[index].photo, max_side=PICTURE_SIDE))
        if len(pictures) == _SAMPLE:
            break
    return pictures


def _choose_framing(sample: list[Picture], shape: tuple[int, int] | None, detector: str) -> Framing:
    if not sample:
        return Framing("none", shape or PHOTO_SHAPE)
    if detector == "none" or (detector == "auto" and are_crops(sample)):
        height, width = Counter(picture.shape for picture in sample).most_common(1)[0][0]
        shrink = max(max(height, width) / _LONGEST_CROP_SIDE, 1)
        natural = round(height / shrink), round(width / shrink)
        return Framing("none", shape or check_shape(natural), (height, width))
    return Framing(get_detector(detector).name, shape or PHOTO_SHAPE)


def _threads_pay(photos: Sequence[NamedPhoto], framing: Framing) -> bool:
    if len(photos) < 2:
        return False
    with suppress(OSError, ValueError):
        return not framing.from_crops or photos[0].path.stat().st_size > _THREADED_BYTES
    return False


def _size(shape: tuple[int, int]) -> str:
    return f"{shape[1]}x{shape[0]}"
