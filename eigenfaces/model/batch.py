"""Recognise many photos, carrying on past those that cannot be read."""

from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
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

HEAP_BATCH = 32  # photos matched together, since one by one is slower than reading an index


def recognize_all(
    model: Recognizer,
    photos: Sequence[Photo],
    *,
    top: int = 3,
    threshold: float | None = None,
    far: float | None = None,
    person: str | None = None,
    detector: str = "auto",
    batch: int = 1,
    **scanning: Any,
) -> Generator[Recognised, None, None]:
    """As `Recognizer.recognize`, for each photo in order. The other options are those of `scan`.

    The faces of `batch` photos are matched together, which is faster but answers in bursts.
    """
    weigh = uses_shipped_space(model)
    match = partial(model.match, top=top, threshold=threshold, far=far, person=person)
    with closing(scan(photos, model.aligner(detector), weigh=weigh, **scanning)) as scanned:
        while part := list(islice(scanned, batch)):
            faces = [face for found in part for face in found.faces]
            weights = np.array([face.weights for face in faces]).T if weigh and faces else None
            matches = deque(match(faces, weights=weights))
            for found in part:
                yield found, [matches.popleft() for _ in found.faces]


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
