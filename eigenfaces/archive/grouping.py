"""Find who is in a heap of photos, with no names given."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.archive.clustering import cluster, name_groups
from eigenfaces.archive.groups import Group, GroupFace
from eigenfaces.faces.matrix import Skipped
from eigenfaces.features.face_space import N_IDENTITY
from eigenfaces.io.boxes import overlap
from eigenfaces.io.collections import Photo, find_images
from eigenfaces.model.api import empty_model
from eigenfaces.model.batch import (
    HEAP_BATCH,
    Recognised,
    check_model,
    recognize_all,
    uses_shipped_space,
)
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.subspace.projection import unit_columns


@dataclass(frozen=True)
class Grouping:
    """What `group` found.

    Attributes
    ----------
    groups : tuple of Group
        Largest first.
    ungrouped : int
        How many faces are in none.
    photos : tuple of Path
        Those that were read.
    skipped : tuple of Skipped
        Those that could not be.
    """

    groups: tuple[Group, ...]
    ungrouped: int
    photos: tuple[Path, ...]
    skipped: tuple[Skipped, ...]

    def __repr__(self) -> str:
        return f"Grouping({len(self.groups)} groups, {self.ungrouped} faces ungrouped)"

    def to_dict(self) -> dict[str, Any]:
        """The result as the command line prints it in JSON."""
        groups = [
            {"name": x.name, "faces": [{"path": str(y.path), "box": list(y.box)} for y in x.faces]}
            for x in self.groups
        ]
        return {"groups": groups, "ungrouped": self.ungrouped}

    def save(
        self, folder: str | os.PathLike[str], *, replace: bool = False, progress: Progress = silent
    ) -> list[Path]:
        """Write a folder of face pictures for each group, ready for `train`, and return them.

        `folder` must be new or empty. `replace` first deletes the face pictures of its subfolders.
        """
        from eigenfaces.archive.folders import check_folder, write_folders

        check_folder(Path(folder), self.photos, replace)
        return write_folders(self.groups, Path(folder), progress)


def group(
    photos: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    model: Recognizer | None = None,
    min_size: int = 3,
    detector: str = "auto",
    index: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Grouping:
    """Sort the faces in many photos by person. It would rather split one person than join two.

    Parameters
    ----------
    photos : a file or folder, or a list of them
        One that cannot be read is skipped, with a notice.
    model : Recognizer, optional
        Names the groups that it recognises, and so joins those of one name.
    min_size : int
        The fewest faces that make a group.
    detector, index
        As for `find`.
    """
    whole_number(min_size, "min_size", 1)
    if model is not None:
        check_model(model)
    paths = list({os.path.realpath(path): path for path in find_images(photos)}.values())
    heap = list(map(Photo, paths))
    look = partial(
        recognize_all, detector=detector, batch=HEAP_BATCH, index=index, progress=progress
    )
    # Faces are always grouped as an empty model sees them. One that sees otherwise looks again.
    finder = empty_model()
    if (
        model
        and uses_shipped_space(model)
        and model.aligner(detector).stamp() == finder.aligner(detector).stamp()
    ):
        finder = model
    with one_blas_thread():
        faces, rows, skipped = _faces_in(look(finder, heap))
        numbers = {path: number for number, path in enumerate(paths)}
        photo_of = [numbers[face.path] for face in faces]
        clusters = cluster(rows, photo_of, min_size)
        if model and model is not finder:
            grouped = sorted({photo_of[at] for each in clusters for at in each})
            faces = _named(faces, look(model, [heap[at] for at in grouped], task="Naming"))
    named = name_groups(clusters, faces, photo_of)
    groups = tuple(Group(name, tuple(faces[at] for at in each)) for name, each in named)
    unread = {each.path for each in skipped}
    read = tuple(path for path in paths if path not in unread)
    return Grouping(groups, len(faces) - sum(map(len, clusters)), read, tuple(skipped))


def _faces_in(results: Iterable[Recognised]) -> tuple[list[GroupFace], np.ndarray, list[Skipped]]:
    """The faces, their identity rows, and the unreadable photos. No pixels are kept."""
    faces, rows, skipped = [], [], []
    for found, matches in results:
        if found.error:
            skipped.append(found.as_skipped())
        for face, match in zip(found.faces, matches, strict=True):
            assert face.weights is not None
            if match.status != "not_a_face":
                beside = tuple(other.box for other in matches if other is not match)
                faces.append(GroupFace(found.photo.path, match.box, match.name, beside))
                rows.append(face.weights[:N_IDENTITY].copy())
    return faces, unit_columns(np.reshape(rows, (-1, N_IDENTITY)).T).T, skipped


def _named(faces: list[GroupFace], results: Iterable[Recognised]) -> list[GroupFace]:
    """Give each face the name that was found in its place."""
    names = defaultdict(list)
    for found, matches in results:
        names[found.photo.path] = [(match.box, match.name) for match in matches]

    def name_of(face: GroupFace) -> str | None:
        shares = [(overlap(face.box, box), name) for box, name in names[face.path]]
        share, name = max(shares, key=lambda each: each[0], default=(0, None))
        return name if share >= 0.5 else None

    return [replace(face, name=name_of(face)) for face in faces]
