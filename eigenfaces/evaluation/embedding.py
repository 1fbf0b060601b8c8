"""Faces as the numbers that a model compares, for work in other tools."""

import json
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.evaluation.records import (
    Result,
    alignment_options,
    describe_alignment,
    model_options,
)
from eigenfaces.faces.choosing import every_face
from eigenfaces.faces.matrix import Faces
from eigenfaces.faces.photos import photos_of
from eigenfaces.faces.scan import scan
from eigenfaces.features.extractors import pixel_features
from eigenfaces.io.atomic import FileKind
from eigenfaces.io.images import ImageSource
from eigenfaces.model.api import empty_model
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread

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
    with one_blas_thread():
        scanned = list(scan(photos_of("", photos), aligner, choose=every_face, progress=progress))
    found = [face for each in scanned for face in each.faces]
    images = np.array([face.image for face in found], np.uint8).reshape(-1, *model.shape)
    faces = Faces(
        pixel_features(images),
        [""] * len(found),
        [each.photo.path for each in scanned for _ in each.faces],
        model.alignment,
        tuple(each.as_skipped() for each in scanned if each.error),
        tuple(face.detected for face in found),
    )
    return Embedding(
        weights=model.weigh(faces.images),
        paths=tuple(faces.paths),
        boxes=np.array([face.box for face in found], int).reshape(-1, 4),
        faces=faces.images,
        settings=model_options(model.settings) | alignment_options(model.alignment),
        seed=None,
        skipped=faces.skipped,
        warnings=(),
        alignment=describe_alignment(faces),
    )
