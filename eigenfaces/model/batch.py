"""Recognise many photos, carrying on past those that cannot be read."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import ImageError
from eigenfaces.faces.scan import scan
from eigenfaces.features.face_space import face_space
from eigenfaces.io.collections import Photo
from eigenfaces.matching.results import Match
from eigenfaces.model.recognizer import Recognizer

HEAP_BATCH = 32  # photos matched together, since one by one is slower than reading an index


@dataclass(frozen=True)
class PhotoResult:
    """The faces in one photo, why it could not be read, or what was tried to find a face.

    `weights` are as a `Scan` has them. They are known if the model matches in the shipped space.
    """

    path: Path
    matches: list[Match]
    error: ImageError | None = None
    tried: str | None = None
    weights: np.ndarray | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The result as the command line prints it in JSON."""
        faces = [match.to_dict() for match in self.matches]
        return {"path": str(self.path), "error": self.error and str(self.error), "faces": faces}


def recognize_all(
    model: Recognizer,
    photos: Sequence[Path | Photo],
    *,
    detector: str = "auto",
    thorough: bool = False,
    index: str | os.PathLike[str] | None = None,
    batch: int = 1,
    **options: Any,
) -> Generator[PhotoResult, None, None]:
    """Yield each photo's result, in order. The options are those of `Recognizer.recognize`.

    `index` is a file that remembers the faces found, so that a photo is read again only if changed.
    The faces of `batch` photos are matched together, which is faster but answers in bursts.
    """
    named = [each if isinstance(each, Photo) else Photo(each) for each in photos]
    weigh = uses_shipped_space(model)
    scanned = scan(
        named, model.aligner(detector), index, thorough=thorough, weigh=weigh, quiet=True
    )
    with closing(scanned):
        while part := list(islice(scanned, batch)):
            faces = [face for found in part for face in found.faces]
            weights = np.array([face.weights for face in faces]).T if weigh and faces else None
            matches = iter(model.match(faces, weights=weights, **options))
            for found in part:
                own = list(islice(matches, len(found.faces)))
                columns = np.array([face.weights for face in found.faces]).T
                error: Any = found.error
                yield PhotoResult(found.photo.path, own, error, found.tried, columns)


def uses_shipped_space(model: Recognizer) -> bool:
    """Whether a model's weights are those of the whole shipped face space."""
    return model.recipe.shipped is face_space and not model.settings.skip_components


def alignment_stamp(model: Recognizer, detector: str) -> str:
    """Names all that decides which faces a model finds in a photo, and how it aligns them."""
    return model.aligner(detector).stamp()
