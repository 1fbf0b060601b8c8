"""Find who is in a heap of photos, with no names given."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.archive.clustering import cluster, name_groups
from eigenfaces.detection.results import overlap
from eigenfaces.errors import InputError, notify
from eigenfaces.faces.matrix import Skipped
from eigenfaces.features.face_space import N_IDENTITY
from eigenfaces.io.collections import find_images
from eigenfaces.model.api import empty_model
from eigenfaces.model.batch import (
    HEAP_BATCH,
    PhotoResult,
    alignment_stamp,
    recognize_all,
    uses_shipped_space,
)
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.subspace.projection import unit_columns

_Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class GroupFace:
    """A face in a photo.

    Attributes
    ----------
    path : Path
    box : (x, y, width, height) in the upright photo
    name : str or None
        Whom the model takes this face for, on its own.
    beside : tuple of boxes
        The photo's other faces.
    """

    path: Path
    box: _Box
    name: str | None = None
    beside: tuple[_Box, ...] = ()


@dataclass(frozen=True)
class Group:
    """Faces that seem to be one person, and their name if the model knows them."""

    name: str | None
    faces: tuple[GroupFace, ...]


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
        from eigenfaces.archive.folders import write_folders

        return write_folders(self, Path(folder), replace, progress)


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
    if not isinstance(model, Recognizer | None):
        raise InputError(f"model must be a Recognizer, not {model!r}; open a file with load")
    paths = list({os.path.realpath(path): path for path in find_images(photos)}.values())

    def results(judge: Recognizer, paths: Sequence[Path], task: str) -> Iterator[PhotoResult]:
        found = recognize_all(judge, paths, detector=detector, index=index, batch=HEAP_BATCH)
        for done, result in enumerate(found, 1):
            yield result
            progress(task, done, len(paths))

    # Faces are always grouped as an empty model sees them. One that sees otherwise looks again.
    finder = empty_model()
    if (
        model
        and uses_shipped_space(model)
        and alignment_stamp(model, detector) == alignment_stamp(finder, detector)
    ):
        finder = model
    with one_blas_thread():
        faces, rows, skipped = _faces_in(results(finder, paths, "Reading photos"))
        numbers = {path: number for number, path in enumerate(paths)}
        photo_of = [numbers[face.path] for face in faces]
        clusters = cluster(rows, photo_of, min_size)
        if model and model is not finder:
            grouped = sorted({photo_of[at] for each in clusters for at in each})
            faces = _named(faces, results(model, [paths[at] for at in grouped], "Naming"))
    named = name_groups(clusters, faces, photo_of)
    groups = tuple(Group(name, tuple(faces[at] for at in each)) for name, each in named)
    unread = {each.path for each in skipped}
    read = tuple(path for path in paths if path not in unread)
    return Grouping(groups, len(faces) - sum(map(len, clusters)), read, tuple(skipped))


def _faces_in(results: Iterable[PhotoResult]) -> tuple[list[GroupFace], np.ndarray, list[Skipped]]:
    """The faces, their identity rows, and the unreadable photos. No pixels are kept."""
    faces, rows, skipped = [], [], []
    for result in results:
        if result.error:
            skipped.append(Skipped(result.path, "", str(result.error), unreadable=True))
            notify(f"skipped: {result.error}", result.path)
        for at, match in enumerate(result.matches):
            assert result.weights is not None
            if match.status != "not_a_face":
                beside = tuple(other.box for other in result.matches if other is not match)
                faces.append(GroupFace(result.path, match.box, match.name, beside))
                rows.append(result.weights[:N_IDENTITY, at].copy())
    return faces, unit_columns(np.reshape(rows, (-1, N_IDENTITY)).T).T, skipped


def _named(faces: list[GroupFace], results: Iterable[PhotoResult]) -> list[GroupFace]:
    """Give each face the name that was found in its place."""
    names = defaultdict(list)
    for result in results:
        names[result.path] = [(match.box, match.name) for match in result.matches]

    def name_of(face: GroupFace) -> str | None:
        shares = [(overlap(face.box, box), name) for box, name in names[face.path]]
        share, name = max(shares, key=lambda each: each[0], default=(0, None))
        return name if share >= 0.5 else None

    return [replace(face, name=name_of(face)) for face in faces]
