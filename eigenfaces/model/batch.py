"""Recognise many photos, carrying on past those that cannot be read."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.detection.aligner import PICTURE_SIDE
from eigenfaces.errors import ImageError
from eigenfaces.faces.index import Scan, open_index
from eigenfaces.faces.photos import NamedPhoto
from eigenfaces.features.face_space import DESCRIPTORS, face_space
from eigenfaces.io.images import read_image
from eigenfaces.matching.results import Match
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.threads import streamed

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
    photos: Sequence[Path | NamedPhoto],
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
    named = [
        each if isinstance(each, NamedPhoto) else NamedPhoto(each, "", each) for each in photos
    ]
    scans = zip(named, _scan_all(model, named, detector, thorough, index), strict=True)
    while part := list(islice(scans, batch)):
        read = [scan for _, scan in part if isinstance(scan, Scan)]
        columns = [scan.weights for scan in read if scan.weights is not None]
        weights = np.hstack(columns) if columns and uses_shipped_space(model) else None
        faces = [face for scan in read for face in scan.faces]
        matches = iter(model.match(faces, weights=weights, **options))
        for photo, scan in part:
            if isinstance(scan, Scan):
                own = list(islice(matches, len(scan.faces)))
                yield PhotoResult(photo.path, own, None, scan.tried, scan.weights)
            else:
                yield PhotoResult(photo.path, [], scan)


def _scan_all(
    model: Recognizer,
    photos: Sequence[NamedPhoto],
    detector: str,
    thorough: bool,
    index: str | os.PathLike[str] | None,
) -> Iterator[Scan | ImageError]:
    aligner, weighs = model.aligner(detector), index is not None or uses_shipped_space(model)

    def read(photo: NamedPhoto) -> Scan:
        picture = read_image(photo.photo, max_side=PICTURE_SIDE, caption=str(photo.path))
        if not (faces := aligner.faces(picture, thorough=thorough)):
            return Scan([], aligner.tried(picture, thorough=thorough), None)
        images = np.array([face.image for face in faces])
        return Scan(faces, None, DESCRIPTORS.project(images, face_space(0)) if weighs else None)

    def scan(photo: NamedPhoto) -> Scan | ImageError:
        try:
            if known and isinstance(photo.photo, Path):
                return known.scan(photo.photo, lambda: read(photo))
            return read(photo)
        except ImageError as error:
            return error

    with ExitStack() as stack:
        known = None
        if index is not None:
            alignment = alignment_stamp(model, detector) + " thorough" * thorough
            known = stack.enter_context(open_index(Path(index), alignment))
        yield from streamed(scan, photos)


def uses_shipped_space(model: Recognizer) -> bool:
    """Whether a model's weights are those of the whole shipped face space."""
    return model.recipe.shipped is face_space and not model.settings.skip_components


def alignment_stamp(model: Recognizer, detector: str) -> str:
    """Names all that decides which faces a model finds in a photo, and how it aligns them."""
    name = "none" if detector == "none" else model.aligner(detector).detector.name
    stamp = f"{name} {model.shape}"
    if model.alignment.from_crops:  # a face is then aligned as the model's own crops are
        crops = sha256(model.gallery.weights.tobytes()).hexdigest()
        stamp += f" {model.alignment.crop_shape} {'' if model.recipe.extractor.aligns else crops}"
    return stamp
