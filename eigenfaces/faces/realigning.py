"""Align stored faces again, from their own pixels."""

from dataclasses import replace

import numpy as np

from eigenfaces.detection.aligner import Alignment, check_detector, check_shape
from eigenfaces.detection.detectors import get_detector
from eigenfaces.detection.results import main_face
from eigenfaces.detection.template import fit_whole, template_for
from eigenfaces.detection.warping import Placement, cut_out, middle
from eigenfaces.errors import InputError, notify
from eigenfaces.faces.matrix import Faces
from eigenfaces.features.extractors import pixel_features
from eigenfaces.runtime.threads import in_threads
from eigenfaces.runtime.wording import count


def realigned(faces: Faces, shape: tuple[int, int] | None, detector: str) -> Faces:
    """The faces at another size, or placed by another detector."""
    check_detector(detector)
    old, shape = faces.alignment, check_shape(shape or faces.shape)
    detector = old.detector if detector == "auto" else detector
    if (shape, detector) == (old.shape, old.detector):
        return faces
    if detector == "none" and not old.from_crops:
        raise InputError(
            "these faces were cut out by a detector, and the rest of each photo is gone; "
            "to use photos whole, train again from them"
        )
    finder = None if detector in ("none", old.detector) else get_detector(detector)
    missed = []

    def realign(image: np.ndarray) -> np.ndarray:
        found = finder and main_face(finder.detect(image), image.shape)
        if not found:
            missed.append(image)
            if old.from_crops:
                return fit_whole(image, shape)
        points = found.points if found else middle(old.shape) + template_for(old.shape)
        return cut_out(image, [Placement.matching(template_for(shape), points)], shape)[0]

    images = np.array(in_threads(realign, list(faces.images)), np.uint8).reshape(-1, *shape)
    if finder and missed:
        notify(f"{detector} missed {count(len(missed), 'face')}, left as aligned before")
    alignment = Alignment(
        detector, shape, (old.crop_shape or old.shape) if detector == "none" else None
    )
    return replace(faces, matrix=pixel_features(images), alignment=alignment)
