"""The loader: from a collection of photos to X, the matrix with a flattened face in each column."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from eigenfaces.detection.aligner import Aligner, check_detector, check_shape
from eigenfaces.errors import InputError, Notice, notify_all
from eigenfaces.faces.choosing import candidates, with_own_faces
from eigenfaces.faces.matrix import Faces, Skipped, notify_skipped
from eigenfaces.faces.scan import scan
from eigenfaces.faces.survey import aligner_for
from eigenfaces.io.collections import Photo, list_photos
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread

if TYPE_CHECKING:
    from eigenfaces.io.matrices import Labels

Source: TypeAlias = str | os.PathLike[str]

_FAINT_CONTRAST = 4  # the standard deviation of a face's grey levels


def face_matrix(
    photos: Sequence[Photo],
    aligner: Aligner,
    progress: Progress = silent,
    *,
    beside: Faces | None = None,
    face: int | None = None,
    or_whole: bool = False,
) -> Faces:
    """Flatten the main face of each photo, row by row, into a column of the d x n matrix X.

    Parameters
    ----------
    beside : Faces, optional
        For training only, since it uses the names: who is enrolled already, if anyone. From a
        photo of several faces, the one that fits the person's other photos is then taken.
    face : int, optional
        Take this face instead, counted from 1 as `Recognizer.recognize` lists them.
    or_whole : bool
        As for `Aligner.faces`.
    """
    height, width = aligner.alignment.shape
    matrix = np.empty((height * width, len(photos)), np.uint8, order="F")
    labels, paths, detected, keys, skipped, crowded = list[str](), [], [], [], [], {}
    choose = partial(candidates, number=face)
    main_only = beside is None and not face and not any(photo.box for photo in photos)
    scanned = scan(
        photos, aligner, choose=choose, progress=progress, main_only=main_only, or_whole=or_whole
    )
    with one_blas_thread():
        for found in scanned:
            if found.error:
                skipped.append(found.as_skipped())
                continue
            column = len(labels)
            matrix[:, column] = found.faces[0].image.ravel()
            labels.append(found.photo.name)
            paths.append(found.photo.path)
            detected.append(found.faces[0].detected)
            keys.append(found.faces[0].key)
            if beside is not None and len(found.faces) > 1:
                crowded[column] = found.faces
    matrix = matrix[:, : len(labels)]
    faces = Faces(
        matrix, labels, paths, aligner.alignment, tuple(skipped), tuple(detected), keys=tuple(keys)
    )
    return with_own_faces(faces, crowded, beside) if crowded and beside is not None else faces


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
        For pixel data: how each face was flattened. By default columns in a .mat, else rows.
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
    beside = None if main_faces else Faces.none(aligner.alignment)
    faces = face_matrix(photos, aligner, progress, beside=beside)
    if aligner.alignment.from_crops:
        _point_out_strays(faces)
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


def check_loaded(
    faces: Faces, *, shape: tuple[int, int] | None = None, detector: str = "auto", **naming: object
) -> None:
    """Refuse the options of `load_faces` that come too late for faces that are loaded."""
    late = [option for option, value in naming.items() if value is not None and value is not False]
    if shape not in (None, faces.shape):
        late.append("shape")
    if detector not in ("auto", faces.alignment.detector):
        late.append("detector")
    if late:
        raise InputError(
            f"loaded faces are already aligned and named; give {late[0]} to load_faces"
        )


def read_source(
    source: Source,
    *,
    labels: "Labels | None" = None,
    pixel_order: str | None = None,
    shape: tuple[int, int] | None = None,
    named: bool = True,
) -> list[Photo]:
    """The photos of any source, not yet aligned. Pixel data needs no labels unless `named`."""
    if not os.path.isdir(source):
        from eigenfaces.io.pixel_data import is_pixel_data, read_pixel_data

        if is_pixel_data(source):
            shape = shape and check_shape(shape)
            images, names = read_pixel_data(
                source, labels=labels, shape=shape, pixel_order=pixel_order, named=named
            )
            paths = (Path(f"{os.fspath(source)}#{index + 1}") for index in range(len(images)))
            return [
                Photo(path, name, image=image)
                for path, name, image in zip(paths, names, images, strict=True)
            ]
    photos = list_photos(source)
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


def _point_out_strays(faces: Faces) -> None:
    strays = [path for path, found in zip(faces.paths, faces.detected, strict=True) if found]
    notices = [
        Notice(f"{path} is a photo among crops; the face found in it was used", path)
        for path in strays
    ]
    notify_all(notices, "photos are among the crops; the face found in each was used")


def _point_out_faint(faces: Faces) -> None:
    contrasts = faces.matrix[:: len(faces.matrix) // 500 | 1].std(axis=0, dtype=np.float32)
    faint = [faces.paths[index] for index in np.flatnonzero(contrasts < _FAINT_CONTRAST)]
    cure = "but better-lit photos would teach more"
    notices = [Notice(f"{path} is almost blank; it was used, {cure}", path) for path in faint]
    notify_all(notices, f"photos are almost blank; they were used, {cure}")
