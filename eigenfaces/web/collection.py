"""The folder behind Groups and Find. It is read in the background, and holds no decision."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

import numpy as np
from werkzeug.exceptions import Conflict, NotFound

from eigenfaces.archive.grouping import group_scanned
from eigenfaces.archive.groups import Group, GroupFace
from eigenfaces.detection.aligner import AlignedFace, Alignment
from eigenfaces.errors import EigenfacesError, InputError, collecting_notices, notify
from eigenfaces.faces.matrix import Faces
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.boxes import PixelBox
from eigenfaces.io.collections import Photo, find_images
from eigenfaces.io.collections.folders import report_left_out
from eigenfaces.io.names import printable
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress

_MOST_NOTICES = 100
_SMALLEST_PART = 3  # as for a group: fewer faces were only weeded out


class Sighting(NamedTuple):
    """A face, and the photo that it is in."""

    path: Path
    face: AlignedFace


def face_id(path: Path, box: PixelBox) -> str:
    """What the page calls a face. It outlasts a restart, and never comes to mean another."""
    return sha256(os.fsencode(f"{path} {box}")).hexdigest()[:16]


@dataclass(eq=False)
class Contents:
    """What one reading found. `faces` go by their ids. `groups` have no names."""

    photos: list[Scanned]
    faces: dict[str, Sighting]
    groups: list[Group]
    alignment: Alignment
    notices: list[str]
    unsplit: list[Group] | None = None

    def face(self, id: str) -> Sighting:
        """The face with this id."""
        if id not in self.faces:
            raise NotFound("the folder has no such face now; load the page again")
        return self.faces[id]

    def named(self, sightings: Sequence[Sighting], name: str) -> Faces:
        """Some of the faces, ready to be enrolled."""
        paths, faces = [each.path for each in sightings], [each.face for each in sightings]
        matrix = np.array([face.image.ravel() for face in faces]).T
        detected, keys = tuple(x.detected for x in faces), tuple(x.key for x in faces)
        return Faces(matrix, [name] * len(faces), paths, self.alignment, (), detected, keys=keys)

    def split(self, id: str) -> None:
        """Put the parts of this face's group in its place."""
        for at, group in enumerate(self.groups):
            if id in ids_of(group.faces):
                self.unsplit = self.groups
                self.groups = [*self.groups[:at], *group.split(), *self.groups[at + 1 :]]
                return
        raise NotFound("that face is in no group; load the page again")


def ids_of(faces: Sequence[GroupFace]) -> list[str]:
    """The ids of a group's faces."""
    return [face_id(face.path, face.box) for face in faces]


def _as_named(group: Group, owners: dict[str, str | None]) -> list[Group]:
    """A group, split again wherever its parts were named apart. So a split outlasts a restart."""

    def names_in(part: Group) -> list[str]:
        return [name for id in ids_of(part.faces) if (name := owners[id])]

    if len(names_in(group)) < _SMALLEST_PART:
        return [group]
    one, other = group.split()
    are_apart = set(names_in(one)).isdisjoint(names_in(other))
    if are_apart and min(len(one.faces), len(other.faces)) >= _SMALLEST_PART:
        return _as_named(one, owners) + _as_named(other, owners)
    return [group]


class Collection:
    """The photos under a folder, and no others: a link that leads out of it is not followed.

    Attributes
    ----------
    edition : str
        Changes whenever the contents do.
    """

    def __init__(self, folder: Path, index: Path | None = None) -> None:
        if not folder.is_dir():
            raise InputError(f"{printable(folder)} is not a folder; give one that holds photos")
        self.folder, self.index, self.edition = folder.resolve(), index, ""
        self._contents: Contents | None = None
        self._work: dict[str, Any] | None = None
        self._error: str | None = None
        self._cut_for: tuple[Alignment | None, bool] = None, False
        self._reading: object = None  # the one that is wanted; any other stops
        self._reader, self._lock = ThreadPoolExecutor(1), threading.RLock()

    def holds(self, path: Path) -> bool:
        """Whether a file is in the folder at this moment, wherever its links lead."""
        return Path(os.path.realpath(path)).is_relative_to(self.folder) and os.path.isfile(path)

    def status(self) -> dict[str, Any]:
        """What the page polls."""
        with self._lock:
            reading = {"edition": self.edition, "work": self._work, "error": self._error}
        return {"path": printable(self.folder)} | reading

    def contents(self, model: Recognizer) -> Contents:
        """The faces as this model cuts them."""
        with self._lock:
            self.follow(model)
            if self._contents is None:
                raise Conflict(self._error or "the folder is still being read; try again later")
            return self._contents

    def faces(self) -> dict[str, Sighting]:
        """Those of the last reading, or none while one is under way."""
        return contents.faces if (contents := self._contents) else {}

    def follow(self, model: Recognizer, *, again: bool = False) -> None:
        """Start reading, unless the faces are already cut as this model needs them."""
        cut_for = model.alignment, model.imitates_crops
        with self._lock:
            found = self._contents and (self._contents.alignment, self._cut_for[1])
            if again or cut_for not in (self._cut_for, found):
                self._cut_for, self._reading = cut_for, object()
                self._publish(None, work={"task": "Listing photos", "done": 0, "total": 0})
                self._reader.submit(self._read, model, self._reading)

    def split(self, model: Recognizer, id: str | None) -> None:
        """Split the group of the face with this id or, for None, undo the last split."""
        contents = self.contents(model)
        if id:
            contents.split(id)
        else:
            contents.groups = contents.unsplit or contents.groups
        self.edition = token_hex(4)

    def close(self) -> None:
        """Stop reading."""
        self._reading = None
        self._reader.shutdown(cancel_futures=True)

    def _publish(
        self,
        contents: Contents | None,
        work: dict[str, Any] | None = None,
        error: str | None = None,
    ) -> None:
        self._contents, self._work, self._error, self.edition = contents, work, error, token_hex(4)

    def _read(self, model: Recognizer, reading: object) -> None:
        def report(task: str, done: int, total: int) -> None:
            if self._reading is not reading:
                raise InterruptedError
            self._work = {"task": task, "done": done, "total": total}

        contents, error = None, None
        try:
            contents = self._scanned(model, report)
        except Exception as fault:  # the page would otherwise wait for ever
            error = str(fault) if isinstance(fault, EigenfacesError) else f"it failed: {fault!r}"
        with self._lock:
            if self._reading is reading:
                self._publish(contents, error=error)

    def _listed(self) -> list[Path]:
        """Each photo once, by its real path. Not even a notice names what a link leads out to."""
        with collecting_notices() as notices:
            real = {path: Path(os.path.realpath(path)) for path in find_images(self.folder)}
        inside = dict.fromkeys(path for path in real.values() if path.is_relative_to(self.folder))
        links = {
            next(step for step in (*reversed(path.parents), path) if step.is_symlink())
            for path in real
            if real[path] not in inside
        }
        report_left_out(sorted(links), "a link leads out of the folder")
        for notice in notices:
            if not any(printable(link) in str(notice) for link in links):
                notify(str(notice))
        return list(inside)

    def _scanned(self, model: Recognizer, progress: Progress) -> Contents:
        with collecting_notices() as notices:
            heap = [Photo(path, under=self.folder) for path in self._listed()]
            reading = scan(heap, model.aligner(), self.index, weigh=True, progress=progress)
            with closing(reading):
                photos = [found for found in reading if not found.error]
            progress("Sorting the faces", 0, 0)
            real = (replace(x, faces=[face for face in x.faces if face.is_face]) for x in photos)
            groups = list(group_scanned(real).groups)
        faces = {
            face_id(each.photo.path, face.box): Sighting(each.photo.path, face)
            for each in photos
            for face in each.faces
        }
        owners = {id: model.enrolled_as(each.face) for id, each in faces.items()}
        groups = [part for group in groups for part in _as_named(group, owners)]
        told = [str(each) for each in notices[:_MOST_NOTICES]]
        if len(notices) > _MOST_NOTICES:
            told.append(f"{len(notices) - _MOST_NOTICES:,} more notices are not shown")
        alignment = model.alignment
        if not alignment.from_crops:  # a first model must say so if only the cascade could be had
            alignment = replace(alignment, detector=model.aligner().detector.name)
        return Contents(photos, faces, groups, alignment, told)
