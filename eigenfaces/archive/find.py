"""Rank every face in a heap of photos by its likeness to one person."""

import heapq
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenfaces.faces.matrix import Skipped
from eigenfaces.faces.photos import photos_of
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import clean_name
from eigenfaces.matching.results import Match
from eigenfaces.model.api import empty_model
from eigenfaces.model.batch import HEAP_BATCH, check_model, recognize_all
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread


@dataclass(frozen=True)
class Found:
    """A face in a photo, judged against the wanted person alone."""

    path: Path
    match: Match

    @property
    def answer(self) -> str:
        """Whether it is them, in plain words: "yes", "probably", "unlikely" or "not a face"."""
        if self.match.probably:
            return "probably"
        return {"known": "yes", "unknown": "unlikely"}.get(self.match.status, "not a face")

    def to_dict(self) -> dict[str, Any]:
        """The face as the command line prints it in JSON."""
        face = self.match.to_dict()
        keys = "box", "distance", "stranger_rate", "status"
        return {"path": str(self.path)} | {key: face[key] for key in keys}


@dataclass(frozen=True)
class Search:
    """What `find` found.

    Attributes
    ----------
    wanted : str
        The person's name, or what their photo is called.
    found : tuple of Found
        Likeliest first.
    photos, faces : int
        How many were searched.
    skipped : tuple of Skipped
        The photos that could not be read.
    """

    wanted: str
    found: tuple[Found, ...]
    photos: int
    faces: int
    skipped: tuple[Skipped, ...]


def find(
    wanted: ImageSource,
    photos: ImageSource | Sequence[ImageSource],
    *,
    model: Recognizer | None = None,
    top: int = 20,
    face: int | None = None,
    far: float | None = None,
    detector: str = "auto",
    captions: Sequence[str] | None = None,
    index: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Search:
    """Look for one person in many photos. Only the best `top` faces are kept in memory.

    Parameters
    ----------
    wanted : the name of someone in `model`, or a photo, which needs no model
        A photo is matched by `robust`, unless `model` is `empty_model(recipe)`.
    photos : a file, folder, bytes, PIL image or array, or a list of them
        One that cannot be read is skipped, with a notice.
    face : int, optional
        Which face of the wanted photo, from 1, as `recognize` lists them. By default the main one.
    far, detector
        As for `Recognizer.recognize`.
    captions : sequence of str, optional
        What to call photos that are not files.
    index : path, optional
        A file that remembers the faces found, so that only new and changed photos are read.
    """
    whole_number(top, "top", 1)
    if model is not None:
        check_model(model)
    model, name = _knowing(wanted, model, face, detector)
    heap = photos_of(name, photos, captions)
    skipped: list[Skipped] = []
    n_faces = 0

    def every_face() -> Iterator[Found]:
        nonlocal n_faces
        for found, matches in recognize_all(
            model,
            heap,
            person=name,
            far=far,
            detector=detector,
            batch=HEAP_BATCH,
            index=index,
            progress=progress,
            task="Searching",
        ):
            if found.error:
                skipped.append(found.as_skipped())
            n_faces += len(matches)
            yield from (Found(found.photo.path, match) for match in matches)

    with one_blas_thread():
        best = heapq.nsmallest(top, every_face(), key=lambda found: found.match.distance)
    return Search(name, tuple(best), len(heap) - len(skipped), n_faces, tuple(skipped))


def _knowing(
    wanted: ImageSource, model: Recognizer | None, face: int | None, detector: str
) -> tuple[Recognizer, str]:
    """A model that knows the wanted person, and their name in it."""
    if model is not None and isinstance(wanted, str):
        name = clean_name(wanted)
        if name in model.names or not os.path.isfile(wanted):
            model.person(name)  # refuses an unknown name, and suggests a known one
            return model, name
    name = Path(wanted).name if isinstance(wanted, str | os.PathLike) else "the example"
    nobody = empty_model() if model is None or model.names else model
    return nobody.enroll(name, wanted, face=face, detector=detector), name
