"""Faces as the numbers that a model compares, for work in other tools."""

import json
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.detection.aligner import PICTURE_SIDE, AlignedFace
from eigenfaces.errors import InputError
from eigenfaces.evaluation.records import (
    Result,
    alignment_options,
    describe_alignment,
    model_options,
)
from eigenfaces.evaluation.sources import align_each
from eigenfaces.faces.photos import NamedPhoto, photos_of
from eigenfaces.io.atomic import FileKind
from eigenfaces.io.images import ImageSource, read_image
from eigenfaces.model.api import empty_model
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress, silent

_ARRAYS = "weights", "paths", "boxes", "faces", "settings", "version"


def _is_embedding(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return set(archive.namelist()) == {f"{name}.npy" for name in _ARRAYS}
    except zipfile.BadZipFile:
        return False


EMBEDDING = FileKind(
    "a file of embedded faces", _is_embedding, suffixes=(".npz",), error=InputError, private=True
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Embedding(Result):
    """Every face of some photos, in the photos' order, and largest first within each.

    Attributes
    ----------
    weights : float array of shape (n_components, n_faces)
        As `Recognizer.weigh` gives them.
    paths : tuple of Path
        The photo of each face.
    boxes : int array of shape (n_faces, 4)
        Its x, y, width and height in the upright photo.
    faces : uint8 array of shape (n_faces, height, width)
    """

    weights: np.ndarray = field(repr=False)
    paths: tuple[Path, ...] = field(repr=False)
    boxes: np.ndarray = field(repr=False)
    faces: np.ndarray = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What the command line prints in JSON."""
        return {"faces": len(self.paths), "dimensions": len(self.weights)} | super().to_dict()

    def save(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write an .npz file, for its owner only. Only `replace` overwrites a file not ours."""
        with EMBEDDING.writing(Path(path), replace=replace) as file:
            np.savez(
                file,
                weights=self.weights,
                paths=np.array(list(map(str, self.paths)), str),
                boxes=self.boxes,
                faces=self.faces,
                settings=json.dumps(self.settings),
                version=self.version,
            )


def embed(
    photos: ImageSource | Sequence[ImageSource],
    *,
    model: Recognizer | None = None,
    detector: str = "auto",
    progress: Progress = silent,
) -> Embedding:
    """Find, align and weigh every face, as `recognize` would.

    Parameters
    ----------
    photos : a file, folder, bytes, PIL image or array, or a list of them
        One that is faceless or unreadable is skipped, with a notice.
    model : Recognizer, optional
        By default `empty_model()`.
    """
    model = model or empty_model()
    aligner = model.aligner(detector)

    def cut(photo: NamedPhoto) -> list[AlignedFace]:
        return aligner.faces(
            read_image(photo.photo, max_side=PICTURE_SIDE, caption=str(photo.path))
        )

    faces, boxes = align_each(photos_of("", photos), cut, model.alignment, progress)
    return Embedding(
        weights=model.weigh(faces.images),
        paths=tuple(faces.paths),
        boxes=boxes,
        faces=faces.images,
        settings=model_options(model.settings) | alignment_options(model.alignment),
        seed=None,
        skipped=faces.skipped,
        warnings=(),
        alignment=describe_alignment(faces),
    )
