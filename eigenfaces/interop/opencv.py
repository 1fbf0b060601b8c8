"""Carry a model to and from OpenCV's EigenFaceRecognizer, and say what does not carry over."""

import math
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenfaces.detection.aligner import Alignment, check_shape
from eigenfaces.errors import InputError, ModelError, notify
from eigenfaces.faces.matrix import number_people
from eigenfaces.features.extractors import pixel_features
from eigenfaces.interop.opencv_file import OpenCVModel, read_opencv, write_opencv
from eigenfaces.interop.shapes import likely_shape, row_roughness
from eigenfaces.io.names import clean_name, natural_key
from eigenfaces.matching.calibration import Calibration
from eigenfaces.matching.gallery import NearestFace
from eigenfaces.matching.search import EUCLIDEAN
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.recipes.gallery_pca import GalleryProjection
from eigenfaces.recipes.recipe import Settings
from eigenfaces.subspace.space import Subspace

_ROUND_OFF = 1e-11  # of the largest eigenvalue; a smaller one belongs to no real direction


def export_opencv(
    model: Recognizer, path: str | os.PathLike[str], *, replace: bool = False
) -> None:
    """Write a classic model as a file that `cv2.face.EigenFaceRecognizer` reads.

    Whatever OpenCV will do differently is reported with a `Notice`.

    Parameters
    ----------
    model : Recognizer
    path : a name ending in .yml, .xml or .json, perhaps with .gz
    replace : bool
        Overwrite a file that is not an earlier export.

    Raises
    ------
    ModelError
        If the recipe is not "classic", or `path` holds a file that is not ours.
    """
    recipe, metric = model.settings.recipe, model.settings.metric
    if recipe != "classic":
        raise ModelError(
            f"OpenCV's EigenFaceRecognizer cannot run the {recipe} recipe; "
            "refit with the classic recipe and Euclidean distance to export",
            command="eigenfaces refit --recipe classic --metric euclidean",
        )
    if model.settings.normalize != "none":
        raise ModelError(
            "OpenCV's EigenFaceRecognizer does not normalise faces; refit the model without that",
            command="eigenfaces refit --normalize none",
        )
    if not model.names:
        raise ModelError("nobody is enrolled, so there is nothing to export; enrol someone first")
    weights, linear = model.gallery.weights, model.projection.linear
    labels = _labels_for(model.names)
    if weights.dtype != np.float64 and model.has_faces:  # OpenCV weighs its probes in float64
        weights = linear.apply(pixel_features(model.faces.images), np.float64)
    exported = OpenCVModel(
        mean=linear.mean,
        eigenvectors=linear.axes,
        eigenvalues=model.gallery.variances,
        projections=weights,
        labels=np.array(labels)[model.gallery.people],
        names=dict(zip(labels, model.names, strict=True)),
        threshold=model.threshold if metric == EUCLIDEAN else math.inf,
        shape=model.shape,
    )
    write_opencv(exported, Path(path), replace=replace)
    if metric != EUCLIDEAN:
        notify(
            f"OpenCV measures Euclidean distance, not {metric}, so some answers will differ, and "
            "the threshold is left out, so every stranger gets a name; refit with "
            "Euclidean distance to carry both over",
            command="eigenfaces refit --metric euclidean",
        )
    if not model.alignment.from_crops:
        notify(
            "this model finds and aligns the faces in photos, which OpenCV's does not; "
            "give it faces that are aligned the same way"
        )


def import_opencv(
    path: str | os.PathLike[str], *, shape: tuple[int, int] | None = None
) -> Recognizer:
    """Read a file that `cv2.face.EigenFaceRecognizer` or `export_opencv` wrote.

    The model matches by Euclidean distance, as OpenCV does. The file has no faces in it, so the
    model cannot enrol or remove anyone.

    Parameters
    ----------
    path : a YAML, XML or JSON file, gzipped or not
    shape : (height, width), optional
        Of the training images. OpenCV does not record it; `export_opencv` does.

    Raises
    ------
    ModelError
        If the file is missing, damaged or not such a model.
    InputError
        If `shape` is missing, or does not fit the file.
    """
    path = Path(path)
    stored = read_opencv(path)
    shape = _settle_shape(stored, shape, path)
    stored = _without_noise(_in_grey_levels(stored, path), path)
    space = Subspace(stored.mean, stored.eigenvectors, stored.eigenvalues, stored.eigenvalues.sum())
    name_of = _names_for(stored)
    names = sorted(name_of.values(), key=natural_key)
    people = number_people([name_of[label] for label in stored.labels.tolist()], names)
    if stored.threshold == math.inf:
        notify(f"{path} has no threshold, so every stranger gets a name unless you give one")
    settings = Settings("classic", EUCLIDEAN, n_components=space.n_components)
    return Recognizer(
        settings=settings,
        alignment=Alignment("none", shape, shape),
        names=tuple(names),
        space=space,
        projection=GalleryProjection.onto(space, settings),
        gallery=NearestFace(stored.projections, people, EUCLIDEAN, space.eigenvalues),
        calibration=Calibration(stored.threshold, stored.threshold),
        n_fitted=len(people),
    )


def _labels_for(names: tuple[str, ...]) -> list[int]:
    """Number people from 0, unless their names are numbers, as an imported model's may be."""
    if all(name.isdecimal() and len(name) < 10 and str(int(name)) == name for name in names):
        return [int(name) for name in names]
    return list(range(len(names)))


def _names_for(stored: OpenCVModel) -> dict[int, str]:
    """A different name for every label, since OpenCV takes each for a different person."""
    labels = np.unique(stored.labels).tolist()
    given = {label: clean_name(name) for label, name in stored.names.items() if name.strip()}
    if given and (nameless := [label for label in labels if label not in given]):
        notify(f"labels with no name are called by their numbers, such as {nameless[0]}")
    names = {label: given.get(label, str(label)) for label in labels}
    while shared := [name for name, count in Counter(names.values()).items() if count > 1]:
        notify(f"several labels are called {shared[0]}, so each has its number added")
        names |= {label: f"{name} ({label})" for label, name in names.items() if name == shared[0]}
    return names


def _settle_shape(
    stored: OpenCVModel, given: tuple[int, int] | None, path: Path
) -> tuple[int, int]:
    shape, n_pixels = stored.shape if given is None else given, len(stored.mean)
    likely = stored.shape or likely_shape(stored.mean)
    size = f"{likely[1]}x{likely[0]}" if likely else "WxH"
    cure, command = f"try the shape {likely or '(height, width)'}", f"--size {size}"
    if shape is None:
        raise InputError(
            f"{path} does not record the size of its {n_pixels:,}-pixel faces; {cure}",
            command=command,
        )
    height, width = shape = check_shape(shape)
    if height * width != n_pixels or stored.shape not in (None, shape):
        raise InputError(
            f"the faces in {path} have {n_pixels:,} pixels, and are not {width}x{height}; {cure}",
            command=command,
        )
    if likely and row_roughness(stored.mean, width) > 2 * row_roughness(stored.mean, likely[1]):
        notify(f"the mean face looks scrambled at {width}x{height}; {cure}", command=command)
    return shape


def _in_grey_levels(stored: OpenCVModel, path: Path) -> OpenCVModel:
    """OpenCV trains on whatever numbers it is given. Our probes are always 0..255."""
    least, most = stored.mean.min(), stored.mean.max()
    if least < -1e-6 or most > 255 + 1e-6:
        raise ModelError(
            f"{path} was not trained on 8-bit pixels: its mean face runs from {least:.4g} to "
            f"{most:.4g}; train a model from the photos instead"
        )
    if most > 1 + 1e-6:
        return stored
    notify(f"{path} was trained on pixels of 0..1, so distances here are 255 times OpenCV's")
    return replace(
        stored,
        mean=255 * stored.mean,
        eigenvalues=255**2 * stored.eigenvalues,
        projections=255 * stored.projections,
        threshold=255 * stored.threshold,
    )


def _without_noise(stored: OpenCVModel, path: Path) -> OpenCVModel:
    """Drop directions in which the faces do not vary. OpenCV keeps one by default."""
    real = stored.eigenvalues > _ROUND_OFF * max(stored.eigenvalues.max(), 1)
    axes = stored.eigenvectors[:, real]
    if not real.any():
        raise ModelError(f"the faces in {path} are all the same; train on photos that differ")
    if np.abs(axes.T @ axes - np.eye(axes.shape[1])).max() > 0.01:
        raise ModelError(
            f"the eigenvectors in {path} are not orthonormal, so it is damaged or not an "
            "eigenfaces model; write or copy it again"
        )
    if not real.all():
        notify(
            f"only {real.sum()} of the {len(real)} components in {path} are kept, as the rest is "
            "round-off noise; distances will differ a little from OpenCV's"
        )
    return replace(
        stored,
        eigenvectors=axes,
        eigenvalues=stored.eigenvalues[real],
        projections=stored.projections[real],
    )
