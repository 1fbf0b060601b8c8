"""What is enrolled and what is tested: photos, aligned as recognition aligns them, or features."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.detection.aligner import AlignedFace, Aligner, Alignment
from eigenfaces.detection.crop_style import imitated
from eigenfaces.errors import ImageError, InputError, NoFaceError, collecting_notices, notify
from eigenfaces.evaluation.features import Features, Samples, is_matrix, read_features
from eigenfaces.faces.loading import Source, load_faces, read_source
from eigenfaces.faces.matrix import Faces, Skipped, notify_skipped
from eigenfaces.faces.photos import NamedPhoto, align_photos
from eigenfaces.features.extractors import pixel_features
from eigenfaces.io.collections import find_images, list_photos
from eigenfaces.io.pixel_data import Labels, is_pixel_data
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.threads import one_blas_thread, streamed

Aligners: TypeAlias = Callable[[str], Aligner]
"""From a detector's name, what aligns pictures as the enrolled faces were aligned."""
Unaligned: TypeAlias = Callable[[Aligners], Any]
"""Probes that are listed, and wait to be aligned into `Samples`."""


def load_samples(
    source: Any,
    probes: Any,
    strangers: Any,
    probe_labels: Labels | None,
    *,
    as_features: bool,
    progress: Progress,
    labels: Labels | None = None,
    shape: tuple[int, int] | None = None,
    pixel_order: str | None = None,
    detector: str = "auto",
) -> tuple[Samples, Unaligned, Unaligned]:
    """The enrolled samples, the probes and the strangers. A matrix may be read `as_features`."""
    if probes is None and probe_labels is not None:
        raise InputError("probe_labels name the probes; give probes too, or use labels")
    if as_features and is_matrix(source):
        if shape or pixel_order:
            notify("the matrix is used as it is, so a size and a pixel order have no effect")
        features = read_features("faces", source, labels)
        none = features.select(np.arange(0))
        mated, non_mated = (
            none if each is None else read_features(kind, each, probe_labels, features)
            for kind, each in (("probes", probes), ("strangers", strangers))
        )
        return features, lambda _: mated, lambda _: non_mated
    check_source("faces", source)
    listed = partial(unaligned, detector=detector, progress=progress, pixel_order=pixel_order)
    tested = listed("probes", probes, labels=probe_labels), listed("strangers", strangers)
    if isinstance(source, Faces):
        if labels is not None or pixel_order or shape not in (None, source.shape):
            raise InputError("loaded faces are already aligned and named; give that to load_faces")
        if detector not in ("auto", source.alignment.detector):
            raise InputError("loaded faces are already aligned; give the detector to load_faces")
        return source, *tested
    faces = load_faces(
        source,
        labels=labels,
        shape=shape,
        pixel_order=pixel_order,
        detector=detector,
        main_faces=probes is None,  # each is then a probe, so its name must not pick out its face
        progress=progress,
    )
    return faces, *tested


def check_source(kind: str, source: object) -> None:
    """Refuse what is neither a path nor loaded faces, such as a bare array."""
    if not isinstance(source, str | os.PathLike | Faces):
        raise InputError(
            f"the {kind} must be a path or Faces, not {type(source).__name__}; for an array of "
            "images, give Faces.from_images(images, labels); features go in one array, with "
            "labels, and a classifier as the recipe"
        )


def unaligned(
    kind: str, source: Source | Faces | None, detector: str, progress: Progress, **reading: Any
) -> Unaligned:
    """List the "probes" or "strangers" now, so that a wrong path fails before the long work.

    `reading` is the `labels` and `pixel_order` of pixel data, which is read only once the shape
    of the enrolled faces is known.
    """
    if source is None:
        return lambda aligners: Faces.none(aligners("none").alignment)
    check_source(kind, source)
    named = kind == "probes"
    if isinstance(source, Faces):
        if named and not len(source) and not source.skipped:
            raise InputError("there are no probes; give at least one photo to test on")
        return lambda aligners: _checked(source, aligners("none").alignment, kind)
    if is_pixel_data(source):
        return lambda aligners: align_photos(
            read_source(
                source, shape=aligners("none").alignment.crop_shape, named=named, **reading
            ),
            aligners("none"),
            progress,
        )
    if not named and os.path.isdir(source):
        photos = _everyone_in(source)
    else:
        photos = read_source(source, labels=reading.get("labels"))
    return lambda aligners: align_photos(photos, aligners(detector), progress)


def aligner_like(faces: Samples, detector: str) -> Aligner:
    """As `Recognizer.aligner`, for a method that compares these faces' pixels."""
    assert not isinstance(faces, Features)  # their probes need no alignment
    return Aligner(faces.alignment, detector, crops=lambda: faces.images[imitated(len(faces))])


def as_recognised(held: Faces, model: Recognizer, detector: str) -> Faces:
    """Align again faces that were loaded with the model's own, and then held out.

    Recognition cannot choose a face by its name, as loading does. And it aligns the face in a
    photo to suit a model's ready-made crops, which loading cannot.
    """
    if not all(map(os.path.isfile, held.paths)):
        return held
    photos = list(map(NamedPhoto, held.paths, held.labels, held.paths))
    return align_photos(photos, model.aligner(detector))


def align_each(
    photos: Sequence[NamedPhoto],
    cut: Callable[[NamedPhoto], list[AlignedFace]],
    alignment: Alignment,
    progress: Progress,
) -> tuple[Faces, np.ndarray]:
    """Every face that `cut` finds, labelled only by a number, and their boxes (n_faces, 4)."""

    def faces_in(photo: NamedPhoto) -> list[AlignedFace] | Skipped:
        try:
            faces = [face for face in cut(photo) if np.ptp(face.image)]
        except (ImageError, NoFaceError) as error:
            return Skipped(photo.path, photo.name, str(error), isinstance(error, ImageError))
        return faces or Skipped(photo.path, photo.name, f"no face was found in {photo.path}")

    found, paths, skipped = [], [], []
    with one_blas_thread():
        for index, faces in enumerate(streamed(faces_in, photos)):
            if isinstance(faces, Skipped):
                skipped.append(faces)
            else:
                found += faces
                paths += [photos[index].path] * len(faces)
            progress("Reading photos", index + 1, len(photos))
    notify_skipped(skipped)
    images = np.array([face.image for face in found], np.uint8).reshape(-1, *alignment.shape)
    numbers, detected = list(map(str, range(len(found)))), tuple(face.detected for face in found)
    boxes = np.array([face.box for face in found], int).reshape(-1, 4)
    return Faces(pixel_features(images), numbers, paths, alignment, tuple(skipped), detected), boxes


def _everyone_in(folder: Source) -> list[NamedPhoto]:
    """Every image under a folder. Strangers' names matter little, so no layout leaves one out."""
    names = {}
    with collecting_notices(), suppress(InputError):
        names = {photo.path: photo.name for photo in list_photos(folder)}
    nameless = Path(os.path.abspath(folder)).name
    photos = []
    for path in find_images(folder):
        name = names.get(path, nameless)  # a photo that is not named is a person of its own
        photos.append(NamedPhoto(path, str(path) if name == nameless else name, path))
    if not photos:
        raise InputError(f"{folder} holds no images; name a folder with photos of strangers")
    return photos


def _checked(faces: Faces, alignment: Alignment, kind: str) -> Faces:
    if faces.shape != alignment.shape:
        raise InputError(
            f"the {kind} were aligned to shape {faces.shape}, and the model's faces to "
            f"{alignment.shape}; give their folder or list instead, to have them aligned alike"
        )
    if faces.alignment.from_crops != alignment.from_crops:
        notify(
            f"the {kind} were aligned with detector {faces.alignment.detector}, and the model's "
            f"faces with {alignment.detector}; give their folder or list to align them alike"
        )
    return faces
