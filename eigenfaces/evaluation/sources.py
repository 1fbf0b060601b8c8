"""What is enrolled and what is tested: photos, aligned as recognition aligns them, or features."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.detection.aligner import Aligner, Alignment
from eigenfaces.detection.crop_style import imitated
from eigenfaces.errors import InputError, collecting_notices, notify
from eigenfaces.evaluation.features import Samples, is_matrix, read_features
from eigenfaces.faces.loading import Source, check_loaded, face_matrix, load_faces, read_source
from eigenfaces.faces.matrix import Faces
from eigenfaces.io.collections import Photo, find_images, list_photos
from eigenfaces.io.formats import why_missing
from eigenfaces.io.matrices import Labels
from eigenfaces.io.names import printable
from eigenfaces.io.pixel_data import is_pixel_data
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress

Listed: TypeAlias = Samples | list[Photo]
"""Probes. Photos are aligned only once there is a model, since that depends on the model."""


def load_samples(
    source: Any,
    probes: Any,
    strangers: Any,
    probe_labels: Labels | None,
    *,
    as_features: bool,
    progress: Progress,
    **options: Any,
) -> tuple[Samples, Listed, Listed]:
    """The enrolled samples, the probes and the strangers. `options` are those of `load_faces`."""
    if probes is None and probe_labels is not None:
        raise InputError("probe_labels name the probes; give probes too, or use labels")
    pixel_order, from_tags = options.get("pixel_order"), options.get("from_tags", False)
    if as_features and not from_tags and is_matrix(source):
        if options.get("shape") or pixel_order:
            notify("the matrix is used as it is, so a size and a pixel order have no effect")
        features = read_features("faces", source, options.get("labels"))
        none = features.select(np.arange(0))
        mated, non_mated = (
            none if each is None else read_features(kind, each, probe_labels, features)
            for kind, each in (("probes", probes), ("strangers", strangers))
        )
        return features, mated, non_mated
    check_source("faces", source)
    for kind, each in (("probes", probes), ("strangers", strangers)):
        if each is not None:
            check_source(kind, each)  # before the long work
    if isinstance(source, Faces):
        check_loaded(faces := source, **options)
    else:
        # With no probes each photo is one, so its name must not pick out its face.
        options.setdefault("main_faces", probes is None)
        faces = load_faces(source, progress=progress, **options)
    like = faces.alignment
    return (
        faces,
        list_probes("probes", probes, like, progress, pixel_order, probe_labels, from_tags),
        list_probes("strangers", strangers, like, progress, pixel_order),
    )


def check_source(kind: str, source: object) -> None:
    """Refuse a path to nothing, and what is neither a path nor loaded faces, such as an array."""
    if isinstance(source, Faces):
        return
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"the {kind} must be a path or Faces, not {type(source).__name__}; for an array of "
            "images, give Faces.from_images(images, labels); features go in one array, with "
            "labels, and a classifier as the recipe"
        )
    if not os.path.exists(source) and not is_pixel_data(source):  # as in faces.mat:X
        raise InputError(f"{printable(source)} {why_missing(os.fspath(source))}")


def list_probes(
    kind: str,
    source: Source | Faces | None,
    alignment: Alignment,
    progress: Progress,
    pixel_order: str | None = None,
    labels: Labels | None = None,
    from_tags: bool = False,
) -> Listed:
    """The "probes" or "strangers" for faces that were aligned so."""
    if source is None:
        return Faces.none(alignment)
    check_source(kind, source)
    named = kind == "probes"
    if from_tags and not isinstance(source, Faces) and os.path.isdir(source):
        with suppress(InputError):  # with no tags, it names its people as any folder does
            source = load_faces(
                source,
                shape=alignment.shape,
                detector=alignment.detector,
                from_tags=True,
                progress=progress,
            )
    if isinstance(source, Faces):
        if named and not len(source) and not source.skipped:
            raise InputError("there are no probes; give at least one photo to test on")
        return _checked(source, alignment, kind)
    if is_pixel_data(source):
        try:
            crops = read_source(
                source,
                labels=labels,
                pixel_order=pixel_order,
                shape=alignment.crop_shape,
                named=named,
            )
        except InputError as error:  # the probes' labels have an option of their own
            error.command = error.command and error.command.replace("--labels", "--probe-labels")
            error.or_else = [each.replace("--labels", "--probe-labels") for each in error.or_else]
            raise
        return face_matrix(crops, Aligner(alignment, "none"), progress)
    if not named and os.path.isdir(source):
        return _everyone_in(source)
    return read_source(source, labels=labels)


def aligned(probes: Listed, like: Any, detector: str, progress: Progress) -> Samples:
    """Align probes that are still photos: as a model does, or to suit some faces' pixels."""
    if not isinstance(probes, list):
        return probes
    if isinstance(like, Recognizer):
        return face_matrix(probes, like.aligner(detector), progress)
    aligner = Aligner(like.alignment, detector, crops=lambda: like.images[imitated(len(like))])
    return face_matrix(probes, aligner, progress)


def _everyone_in(folder: Source) -> list[Photo]:
    """Every image under a folder. Strangers' names matter little, so no layout leaves one out."""
    names = {}
    with collecting_notices(), suppress(InputError):
        names = {photo.path: photo.name for photo in list_photos(folder)}
    nameless = Path(os.path.abspath(folder)).name
    photos = []
    for path in find_images(folder):
        name = names.get(path, nameless)  # a photo that is not named is a person of its own
        photos.append(Photo(path, str(path) if name == nameless else name))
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
