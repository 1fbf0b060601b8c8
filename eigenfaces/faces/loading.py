"""Read a collection of photos into `Faces`."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from eigenfaces.detection.aligner import check_detector, check_shape
from eigenfaces.errors import InputError, Notice, notify_all
from eigenfaces.faces.matrix import Faces, Skipped, notify_skipped
from eigenfaces.faces.photos import NamedPhoto, align_photos, photos_in
from eigenfaces.faces.survey import aligner_for
from eigenfaces.runtime.progress import Progress, silent

if TYPE_CHECKING:
    from eigenfaces.io.pixel_data import Labels

Source: TypeAlias = str | os.PathLike[str]

_FAINT_CONTRAST = 4  # the standard deviation of a face's grey levels


def load_faces(
    source: Source,
    *,
    shape: tuple[int, int] | None = None,
    detector: str = "auto",
    labels: "Labels | None" = None,
    pixel_order: str | None = None,
    from_tags: bool = False,
    main_faces: bool = False,
    progress: Progress = silent,
) -> Faces:
    """Read one face from every photo in a folder, a list or a file of pixels.

    Parameters
    ----------
    source : path
        A folder per person, a flat folder with names in the file names, or a CSV list.
        Or pixel data: a .npy, .npz, .mat or CSV file, where "faces.mat:X" chooses a matrix.
    shape : (height, width), optional
        Of the aligned faces. By default crops keep their size, and faces from photos are 112 x 92.
        Flattened faces need it, unless they are square.
    detector : {"auto", "none", "yunet", "cascade"}
        "auto" uses ready-made crops whole, and finds the face in photos.
    labels : path, str or sequence, optional
        For pixel data: a file of labels, a variable or column of the source, or the labels.
    pixel_order : {"rows", "columns"}, optional
        For pixel data: how each face was flattened. By default, so that they come out upright.
    from_tags : bool
        The source is a folder of any layout, and the people are those that its face tags name.
    main_faces : bool
        Take each photo's main face, as a probe's is taken, and not the one that best fits its name.

    Returns
    -------
    Faces
        Photos that gave no face are in its `skipped`, and each is the subject of a notice.
    """
    check_detector(detector)
    unread: list[Skipped] = []
    if not from_tags:
        photos = read_source(source, labels=labels, pixel_order=pixel_order, shape=shape)
    elif labels is None and not pixel_order:
        from eigenfaces.faces.tagged_photos import tagged_photos

        photos, unread = tagged_photos(source, progress)
    else:
        raise InputError("face tags name the people; labels and a pixel order are for pixel data")
    aligner = aligner_for(photos, shape, detector)
    faces = align_photos(
        photos,
        aligner,
        progress,
        expect_crops=aligner.alignment.from_crops,
        beside=None if main_faces else Faces.none(aligner.alignment),
    )
    if any(photo.box for photo in photos):
        faces = _without_disputed(faces)
    if not len(faces):
        first = faces.skipped[0]
        cure, command = "", first.command
        if not (first.unreadable or command or from_tags):
            cure, command = "; if they are ready-made crops, use no detector", "--detector none"
        raise InputError(
            f"none of the photos in {source} gave a face ({first.reason}){cure}", command=command
        )
    _point_out_faint(faces)
    return replace(faces, skipped=(*unread, *faces.skipped))


def read_source(
    source: Source,
    *,
    labels: "Labels | None" = None,
    pixel_order: str | None = None,
    shape: tuple[int, int] | None = None,
    named: bool = True,
) -> list[NamedPhoto]:
    """The photos of any source, not yet aligned. Pixel data needs no labels unless `named`."""
    if not os.path.isdir(source):
        from eigenfaces.io.pixel_data import is_pixel_data, read_pixel_data

        if is_pixel_data(source):
            shape = shape and check_shape(shape)
            images, names = read_pixel_data(
                source, labels=labels, shape=shape, pixel_order=pixel_order, named=named
            )
            paths = (Path(f"{os.fspath(source)}#{index + 1}") for index in range(len(images)))
            return list(map(NamedPhoto, images, names, paths))
    photos = photos_in(source)
    if labels is not None or pixel_order:
        raise InputError(
            f"{source} names its own people; labels and a pixel order are for pixel data"
        )
    return photos


def _without_disputed(faces: Faces) -> Faces:
    """Skip a face that the boxes of two people have chosen."""
    keys = list(zip(faces.paths, faces.fingerprints(), strict=True))
    names = defaultdict(set)
    for key, name in zip(keys, faces.labels, strict=True):
        names[key].add(name)
    disputed = []
    for (path, _), given in names.items():
        if len(given) > 1:
            reason = f"one face in {path} is marked as {' and '.join(sorted(given))}; keep one name"
            disputed.append(Skipped(path, min(given), reason))
    notify_skipped(disputed)
    kept = faces.select([len(names[key]) == 1 for key in keys])
    return replace(kept, skipped=(*faces.skipped, *disputed))


def _point_out_faint(faces: Faces) -> None:
    contrasts = faces.matrix[:: len(faces.matrix) // 500 | 1].std(axis=0, dtype=np.float32)
    faint = [faces.paths[index] for index in np.flatnonzero(contrasts < _FAINT_CONTRAST)]
    cure = "but better-lit photos would teach more"
    notices = [Notice(f"{path} is almost blank; it was used, {cure}", path) for path in faint]
    notify_all(notices, f"photos are almost blank; they were used, {cure}")
