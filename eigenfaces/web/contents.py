"""What one reading of the served folder found."""

import os
import pickle
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from werkzeug.exceptions import NotFound

from eigenfaces.archive.grouping import group_scanned
from eigenfaces.archive.groups import Group
from eigenfaces.archive.judging import Judgement, judge
from eigenfaces.detection.aligner import AlignedFace, Aligner, Alignment
from eigenfaces.faces.index import file_state
from eigenfaces.faces.matrix import Faces, fingerprint
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.boxes import PixelBox
from eigenfaces.io.names import printable
from eigenfaces.model.recognizer import Recognizer

_NO_PICTURE = np.empty((0, 0), np.uint8)


@dataclass(frozen=True, slots=True)
class Sighting:
    """A face without its pixels. Its `id` outlasts a restart, and never comes to mean another."""

    id: str
    path: Path
    shown_path: str  # within the folder
    box: PixelBox
    is_face: bool
    key: str
    fingerprint: str

    def owner_in(self, model: Recognizer) -> str | None:
        """Whom it is enrolled as, doubted or not, by its key or else by its pixels."""
        for key in self.key, self.fingerprint:
            for at in model.places_of(AlignedFace(_NO_PICTURE, self.box, key=key)):
                if not model.memory.denying(key, name := model.names[model.gallery.people[at]]):
                    return name
        return None


class Contents:
    """The photos' faces, and their groups, which have no names and are not split.

    A face's pixels and weights take 15 kB, so they wait in a file that has no name.
    """

    def __init__(self, folder: Path, alignment: Alignment) -> None:
        self.folder, self.alignment = folder, alignment
        self.faces: dict[str, Sighting] = {}
        self.groups: list[Group] = []
        self.notices: list[str] = []
        self._by_place: dict[tuple[Path, PixelBox], Sighting] = {}
        self._judged: dict[bool, tuple[object, Judgement]] = {}
        self._photos: dict[Path, tuple[Scanned, int]] = {}  # and where the file has its faces
        self._states: dict[Path, object] = {}
        self._file, self._lock = TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        """How many photos were read."""
        return len(self._photos)

    def fill(self, scanned: Iterable[Scanned]) -> None:
        """Take in the photos, and group their faces."""
        found = group_scanned(self._kept(each) for each in scanned if not each.error)
        self.groups = list(found.groups)

    def photos(self, paths: Iterable[Path] | None = None) -> Iterator[Scanned]:
        """These photos, or all, one by one and with their pictures."""
        for path in self._photos if paths is None else paths:
            found, offset = self._photos[path]
            with self._lock:
                self._file.seek(offset)
                faces = pickle.load(self._file)
            yield replace(found, faces=faces)

    def photos_now(self, aligner: Aligner, wanted: Callable[[Path], bool]) -> Iterator[Scanned]:
        """As `photos`, but any that has been edited or replaced since is read again."""
        for found in self.photos(filter(wanted, self._photos)):
            if file_state(found.photo.path) == self._states[found.photo.path]:
                yield found
            else:
                yield from scan([found.photo], aligner, weigh=True, quiet=True)

    def judged(self, model: Recognizer, person: str | None = None) -> Judgement:
        """Every photo as a search for this person or, for None, who is in the groups' photos.

        The latest of each kind is kept, for a reload, a split or a download.
        """
        question, judgement = self._judged.get(person is None, (None, None))
        if judgement is None or question != (model, person):
            grouped = dict.fromkeys(face.path for group in self.groups for face in group.faces)
            judgement = judge(model, self.photos(None if person else grouped), person=person)
            self._judged[person is None] = (model, person), judgement
        return judgement

    def face(self, id: str) -> Sighting:
        """The face with this id."""
        if id not in self.faces:
            raise NotFound("the folder has no such face now; load the page again")
        return self.faces[id]

    def at(self, path: Path, box: PixelBox) -> Sighting:
        """The face in this place."""
        return self._by_place[path, box]

    def faces_of(self, group: Group) -> list[Sighting]:
        """A group's faces, the most typical first."""
        return [self.at(face.path, face.box) for face in group.faces]

    def aligned(self, sighting: Sighting) -> AlignedFace:
        """A face with its pixels."""
        (found,) = self.photos([sighting.path])
        return next(face for face in found.faces if face.box == sighting.box)

    def named(self, sightings: Sequence[Sighting], name: str) -> Faces:
        """Some of the faces, ready to be enrolled."""
        paths, faces = [each.path for each in sightings], list(map(self.aligned, sightings))
        matrix = np.array([face.image.ravel() for face in faces]).T
        detected, keys = tuple(x.detected for x in faces), tuple(x.key for x in faces)
        return Faces(matrix, [name] * len(faces), paths, self.alignment, (), detected, keys=keys)

    def _kept(self, found: Scanned) -> Scanned:
        path = found.photo.path
        self._photos[path] = replace(found, faces=[]), self._file.tell()
        self._states[path] = file_state(path)
        pickle.dump(found.faces, self._file)
        shown = printable(os.fspath(path)[len(os.fspath(self.folder)) :].replace(os.sep, "/"))
        for face in found.faces:
            id, digest = sha256(os.fsencode(path) + face.key.encode()), fingerprint(face.image)
            where = id.hexdigest()[:16], path, shown.lstrip("/"), face.box
            seen = Sighting(*where, bool(face.is_face), face.key, digest.hex())
            self.faces[seen.id] = self._by_place[path, face.box] = seen
        return found
