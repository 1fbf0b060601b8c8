"""Recognise many photos, carrying on past those that cannot be read."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo
from eigenfaces.matching.results import Match
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.recipes.robust import ShippedSpace

Recognised: TypeAlias = tuple[Scanned, list[Match]]
"""A scanned photo, and a match for each of its faces."""


def recognize_all(
    model: Recognizer,
    photos: Sequence[Photo],
    *,
    top: int = 3,
    threshold: float | None = None,
    far: float | None = None,
    detector: str = "auto",
    **scanning: Any,
) -> Generator[Recognised, None, None]:
    """As `Recognizer.recognize`, for each photo in order. Other options are those of `scan`."""
    weigh = uses_shipped_space(model)
    match = partial(model.match, top=top, threshold=threshold, far=far)
    with closing(scan(photos, model.aligner(detector), weigh=weigh, **scanning)) as scanned:
        for found in scanned:
            faces = found.faces
            weights = np.array([face.weights for face in faces]).T if weigh and faces else None
            yield found, match(faces, weights=weights)


def answer_as_dict(found: Scanned, matches: list[Match]) -> dict[str, Any]:
    """One photo's answer, as the command line prints it in JSON."""
    faces, error = [match.to_dict() for match in matches], found.error and str(found.error)
    return {"path": str(found.photo.path), "error": error, "faces": faces}


def check_model(model: object) -> None:
    """Refuse a model's path, or anything else, in place of the model."""
    if not isinstance(model, Recognizer):
        raise InputError(f"model must be a Recognizer, not {model!r}; open a file with load")


def uses_shipped_space(model: Recognizer) -> bool:
    """Whether a model's weights are those of the whole shipped face space."""
    return model.projection == ShippedSpace()
