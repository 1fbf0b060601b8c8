"""Find who is in a heap of photos, with no names given."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from eigenfaces.archive.clustering import find_groups
from eigenfaces.archive.groups import Group, GroupFace
from eigenfaces.archive.judging import judge, judge_photos
from eigenfaces.archive.naming import name_groups
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.faces.matrix import Skipped
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.boxes import PixelBox
from eigenfaces.io.collections import Photo, find_photos
from eigenfaces.model.api import empty_model
from eigenfaces.model.batch import Recognised, check_model, uses_shipped_space
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread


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
            {
                "name": each.name,
                "faces": [{"path": str(face.path), "box": list(face.box)} for face in each.faces],
                "probably": each.probably,
            }
            for each in self.groups
        ]
        return {"groups": groups, "ungrouped": self.ungrouped}

    def named(self, judged: Iterable[Recognised], min_size: int = 3) -> "Grouping":
        """Nameless groups with a model's names and rejections, from what `judge` says of them."""
        groups = name_groups(self.groups, judged, min_size)
        left_out = _size(self.groups) - _size(groups)
        return replace(self, groups=groups, ungrouped=self.ungrouped + left_out)

    def save(
        self, folder: str | os.PathLike[str], *, replace: bool = False, progress: Progress = silent
    ) -> list[Path]:
        """Write a folder of face pictures for each group, ready for `train`, and return them.

        `folder` must be new or empty. With `replace`, they take the place of its face pictures.
        """
        from eigenfaces.archive.folders import check_folder, write_folders

        check_folder(Path(folder), self.photos, replace)
        return write_folders(self.groups, Path(folder), progress)


def group(
    photos: str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Photo],
    *,
    model: Recognizer | None = None,
    min_size: int = 3,
    detector: str = "auto",
    index: str | os.PathLike[str] | None = None,
    thorough: bool = False,
    progress: Progress = silent,
) -> Grouping:
    """Sort the faces in many photos by person. It would rather split one person than join two.

    Parameters
    ----------
    photos : a file or folder, or a list of them
        One that cannot be read is skipped, with a notice.
    model : Recognizer, optional
        Names the groups that it recognises, and leaves out whoever was dismissed.
    min_size : int
        The fewest faces that make a group. Copies and the frames of a burst count once.
    detector, index, thorough
        As for `find`.
    """
    whole_number(min_size, "min_size", 1)
    heap = list({os.path.realpath(each.path): each for each in find_photos(photos)}.values())
    aligner = empty_model().aligner(detector)
    scanning: dict[str, Any] = {"index": index, "thorough": thorough, "progress": progress}
    if model is not None:
        check_model(model)
    with closing(scan(heap, aligner, weigh=True, **scanning)) as scanned:
        if model is None or (
            uses_shipped_space(model) and model.aligner(detector).stamp() == aligner.stamp()
        ):
            return group_scanned(scanned, model, min_size)
        # Faces are always grouped as an empty model sees them. One that sees otherwise looks again.
        found = group_scanned(scanned, None, min_size)
    grouped = sorted({face.path for each in found.groups for face in each.faces})
    again = list(map(Photo, grouped))
    judgement = judge_photos(model, again, detector=detector, task="Naming", **scanning)
    return found.named(judgement.photos, min_size)


def group_scanned(
    scanned: Iterable[Scanned], model: Recognizer | None = None, min_size: int = 3
) -> Grouping:
    """As `group`, for faces that `scan` has found and weighed. No photo is read.

    `scanned` is read once, and none of its pictures is kept.
    """
    faces: list[GroupFace] = []
    read: list[Path] = []
    skipped: list[Skipped] = []
    cut_off: list[PixelBox] = []

    def noted(found: Scanned) -> Scanned:
        if found.error:
            skipped.append(found.as_skipped())
        else:
            read.append(found.photo.path)
        for face in (each for each in found.faces if each.is_face is not False):
            if _is_cut_off(face, found):
                cut_off.append(face.box)
                continue
            beside = tuple(other.box for other in found.faces if other is not face)
            faces.append(
                GroupFace(found.photo.path, face.box, None, beside, face.key, face.weights)
            )
        return found

    with one_blas_thread():
        photos = map(noted, scanned)
        judged = judge(model, photos).photos if model is not None else []
        for _ in photos:  # without a model, nothing has read them yet
            pass
    numbers = {path: number for number, path in enumerate(read)}
    weights: list[Any] = [face.weights for face in faces]
    clusters = find_groups(weights, [numbers[face.path] for face in faces], min_size)
    groups = tuple(Group(None, tuple(faces[at] for at in each)) for each in clusters)
    ungrouped = len(faces) + len(cut_off) - _size(groups)
    found = Grouping(groups, ungrouped, tuple(read), tuple(skipped))
    return found.named(judged, min_size) if judged else found


def _is_cut_off(face: AlignedFace, found: Scanned) -> bool:
    """Whether it is a bystander's at the photo's edge. Those are alike in what they lack."""
    (x, y, width, height), (rows, columns) = face.box, found.shape
    at_the_edge = min(x, y, columns - x - width, rows - y - height) <= 0
    return at_the_edge and any(other.prominence > face.prominence for other in found.faces)


def _size(groups: Iterable[Group]) -> int:
    return sum(len(each.faces) for each in groups)
