"""Named photos, and aligning the face in each."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import cast

import numpy as np

from eigenfaces.detection.aligner import (
    PICTURE_SIDE,
    AlignedFace,
    Aligner,
    Alignment,
)
from eigenfaces.detection.results import Box, overlap
from eigenfaces.errors import ImageError, Notice, notify_all
from eigenfaces.faces.matrix import Faces, Skipped, notify_skipped
from eigenfaces.features.extractors import pixel_features
from eigenfaces.io.collections import find_images, list_photos
from eigenfaces.io.images import ImageSource, read_image
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread, streamed
from eigenfaces.runtime.wording import count

_MOST_FACES = 30  # in one photo, among which its person is sought
_THREADED_BYTES = 40_000  # smaller files decode faster than threads can be handed them


@dataclass(frozen=True, eq=False)
class NamedPhoto:
    """A photo in any form, whose it is, and what messages call it.

    `box` is about where their face is, as (x, y, width, height) in the upright photo, if known.
    """

    photo: ImageSource
    name: str
    path: Path
    box: Box | None = None


def photos_in(source: str | os.PathLike[str]) -> list[NamedPhoto]:
    """The photos of a folder or list file, with the names that it gives them."""
    return [NamedPhoto(each.path, each.name, each.path, each.box) for each in list_photos(source)]


def photos_of(
    name: str, photos: ImageSource | Sequence[ImageSource], captions: Sequence[str] | None = None
) -> list[NamedPhoto]:
    """One person's photos, given as files, folders, bytes, PIL images or arrays."""
    several = isinstance(photos, Iterable) and not isinstance(photos, str | bytes | np.ndarray)
    named: list[NamedPhoto] = []
    for index, photo in enumerate(cast(Iterable[ImageSource], photos if several else [photos])):
        if isinstance(photo, str | os.PathLike):
            named += [NamedPhoto(path, name, path) for path in find_images(photo)]
        else:
            caption = captions[index] if captions else f"photo {index + 1}"
            named.append(NamedPhoto(photo, name, Path(caption)))
    return named


def align_photos(
    photos: Sequence[NamedPhoto],
    aligner: Aligner,
    progress: Progress = silent,
    *,
    expect_crops: bool = False,
    beside: Faces | None = None,
    face: int | None = None,
) -> Faces:
    """Align the main face of each photo. Only the aligned faces are kept in memory.

    Parameters
    ----------
    beside : Faces, optional
        For training only, since it uses the names: who is enrolled already, if anyone. From a
        photo of several faces, the one that fits the person's other photos is then taken.
    face : int, optional
        Take this face instead, counted from 1 as `Recognizer.recognize` lists them.
    """
    images = np.empty((len(photos), *aligner.alignment.shape), np.uint8)
    detected = np.zeros(len(photos), bool)
    skipped: dict[int, Skipped] = {}
    crowded: dict[int, list[AlignedFace]] = {}
    each = streamed if _threads_pay(photos, aligner.alignment) else map
    most = None if face else _MOST_FACES if beside is not None else 1
    # A photo with several boxes is listed once for each, and searched once for all.
    search_whole = lru_cache(8)(lambda path: _search(NamedPhoto(path, "", path), aligner, None))

    def align(photo: NamedPhoto) -> list[AlignedFace] | Skipped:
        found = search_whole(photo.path) if photo.box else _search(photo, aligner, most)
        if isinstance(found, Skipped):
            return replace(found, name=photo.name)
        return _narrowed(photo, found, face)

    results = each(align, photos)
    with one_blas_thread():
        for index, found in enumerate(results):
            if isinstance(found, Skipped):
                skipped[index] = found
            else:
                images[index], detected[index] = found[0].image, found[0].detected
                if len(found) > 1:
                    crowded[index] = found
            progress("Reading photos", index + 1, len(photos))
    names, paths = [photo.name for photo in photos], [photo.path for photo in photos]
    faces = Faces(
        pixel_features(images), names, paths, aligner.alignment, (), tuple(detected.tolist())
    )
    if crowded and beside is not None:
        alone = faces.select([at not in crowded and at not in skipped for at in range(len(photos))])
        skipped |= _choose(images, photos, crowded, beside.joined(alone))
    if skipped:
        faces = faces.select([at not in skipped for at in range(len(photos))])
    left_out = tuple(skipped[at] for at in sorted(skipped))
    notify_skipped(left_out)
    if expect_crops:
        strays = [path for path, found in zip(faces.paths, faces.detected, strict=True) if found]
        notify_all(
            [
                Notice(f"{x} is a photo among crops; the face found in it was used", x)
                for x in strays
            ],
            "photos are among the crops; the face found in each was used",
        )
    return replace(faces, skipped=left_out)


def _search(photo: NamedPhoto, aligner: Aligner, most: int | None) -> list[AlignedFace] | Skipped:
    """So many faces, the main one first; or with None, all of them, largest first."""
    try:
        picture = read_image(photo.photo, max_side=PICTURE_SIDE, caption=str(photo.path))
    except ImageError as error:
        return Skipped(photo.path, photo.name, str(error), True, error.command)
    found = aligner.candidates(picture, most) if most else aligner.faces(picture)
    if not found:
        reason = f"no face was found in {photo.path}"
        if crop_shape := aligner.alignment.crop_shape:
            reason += f", which is {_size(picture.shape)} among crops of {_size(crop_shape)}"
        return Skipped(photo.path, photo.name, f"{reason} ({aligner.tried(picture)})")
    return found


def _narrowed(
    photo: NamedPhoto, found: list[AlignedFace], number: int | None
) -> list[AlignedFace] | Skipped:
    """The face that the photo's box or a number picks, if either is given."""
    if box := photo.box:
        found = [max(found, key=lambda face: _closeness(face.box, box))]
        if overlap(found[0].box, box) < 0.5:
            where = "{2:g}x{3:g} at {0:g},{1:g}".format(*box)
            return Skipped(photo.path, photo.name, f"{photo.path} has no face in the box {where}")
    if number and number > len(found):
        reason = f"{photo.path} has {count(len(found), 'face')}, so there is no face {number}"
        return Skipped(photo.path, photo.name, reason)
    found = [found[number - 1]] if number else found
    if found[0].image.min() == found[0].image.max():
        return Skipped(photo.path, photo.name, f"{photo.path} is blank")
    return found


def _closeness(one: Box, other: Box) -> float:
    """Minus the distance between the centres of two boxes."""
    return -math.hypot(*(one[i] + one[i + 2] / 2 - other[i] - other[i + 2] / 2 for i in (0, 1)))


def _choose(
    images: np.ndarray,
    photos: Sequence[NamedPhoto],
    crowded: dict[int, list[AlignedFace]],
    sure: Faces,
) -> dict[int, Skipped]:
    """Put in `images` the face of each crowded photo that is its person, or else skip the photo."""
    from eigenfaces.faces.choosing import Claim, choose_faces

    claims = [
        Claim(photos[at].name, np.array([face.image for face in found]))
        for at, found in crowded.items()
    ]
    skipped, notices = {}, []
    for (at, found), choice in zip(crowded.items(), choose_faces(claims, sure), strict=True):
        path, name = photos[at].path, photos[at].name
        if choice is None:
            reason = (
                f"{path} has {len(found)} faces and is filed under another name too, and nothing "
                f"shows which is {name}; add a photo of {name} alone, or enrol one face by its "
                "number"
            )
            skipped[at] = Skipped(path, name, reason, command="eigenfaces enroll --face N")
            continue
        images[at], (x, y, width, height) = found[choice].image, found[choice].box
        message = (
            f"{path} has {len(found)} faces; the one of {width}x{height} at {x},{y} was taken for "
            f"{name}, and another can be enrolled by its number"
        )
        notices.append(Notice(message, path, "eigenfaces enroll --face N"))
    notify_all(notices, "photos have several faces; the one that best fits its person was used")
    return skipped


def _threads_pay(photos: Sequence[NamedPhoto], alignment: Alignment) -> bool:
    if len(photos) < 2:
        return False
    with suppress(OSError, ValueError):
        return not alignment.from_crops or photos[0].path.stat().st_size > _THREADED_BYTES
    return False


def _size(shape: tuple[int, int]) -> str:
    return f"{shape[1]}x{shape[0]}"
