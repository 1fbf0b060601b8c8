"""Refuse to train over a model if that would lose faces or names, or undo a removal."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from eigenfaces.errors import ModelError
from eigenfaces.faces.matrix import Faces, fingerprint
from eigenfaces.model.container import StoredPhoto, check_replaceable, reading
from eigenfaces.model.edits import edited_faces
from eigenfaces.model.file import read_memory
from eigenfaces.model.memory import Memory
from eigenfaces.runtime.wording import count, some_of


class OverwriteGuard:
    """Guards the model at `path`, if there is one. A file that cannot be read is refused."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.photos: list[StoredPhoto] = []
        self.memory = Memory()
        self._edited: list[bool] = []
        self._pixels: list[bytes | None] = []
        check_replaceable(path)
        if not (os.path.exists(path) and os.path.getsize(path)):
            return
        try:
            with reading(path) as file:
                file.check_all()
                self.memory, self._edited = read_memory(file), edited_faces(file)
                self.photos = [StoredPhoto(name, _anchored(at, path)) for name, at in file.photos()]
                self._pixels = [None] * len(self.photos)
                if "faces" in file.names:
                    shape = len(self.photos), None, None
                    self._pixels = list(map(fingerprint, file.read("faces", "u", shape)))
        except ModelError as error:
            raise ModelError(
                f"{error}. It was left alone: train to another path, or ask to replace it",
                command="--model FILE",
                or_else=["--replace"],
            ) from error

    def check_listing(self, listed: Collection[tuple[str, Path]]) -> None:
        """Refuse what a source's names and paths alone show to be lost, before its photos are read.

        A photo that is new to the model may be an old one, moved, if the person's or the file's
        name is the same. Only its pixels can tell.
        """
        self._refuse_if_removed(name for name, _ in listed)
        known = {_located(*each) for each in listed}
        new = known - {_located(*each) for each in self.photos}
        names, files = {name for name, _ in new}, {os.path.basename(path) for _, path in new}
        named = [_located(*each) in known or each.name in names for each in self.photos]
        present = [_file_of(path) or (path and path.name in files) for _, path in self.photos]
        self._refuse_if_lost(named, present)

    def check_faces(self, faces: Faces, *, from_tags: bool = False) -> None:
        """Refuse if training on these faces would lose anything that cannot be had again.

        With `from_tags`, a photo that has been written to is taken to have had its tags changed.
        """
        self._refuse_if_removed(faces.names)
        if not self.photos:
            return
        known = {_located(*each) for each in zip(faces.labels, faces.paths, strict=True)}
        named_pixels = set(zip(faces.labels, faces.fingerprints(), strict=True))
        names, paths = set(faces.labels), {path for _, path in known}
        pixels = {each for _, each in named_pixels}
        saved, named, present = self.path.stat().st_mtime_ns, [], []
        for (name, path), face in zip(self.photos, self._pixels, strict=True):
            file, place = _file_of(path), _located(name, path)
            # Other pixels from the same file mean another alignment, unless it has been written to.
            rewritten = file and place[1] in paths and file.stat().st_mtime_ns > saved
            intact = file and (from_tags or not rewritten)
            unchanged = (name, face) in named_pixels or (path is None and name in names)
            named.append(unchanged or (intact and place in known))
            present.append(intact or face in pixels)
        self._refuse_if_lost(named, present)

    def _refuse_if_removed(self, names: Iterable[str]) -> None:
        if back := list(filter(self.memory.was_removed, dict.fromkeys(names))):
            raise ModelError(
                f"{self.path} was left alone, as training anew would bring back people who were "
                f"removed ({some_of(back)}); take them out of the source, refit the model to "
                "change its settings, or ask to replace it",
                command="eigenfaces refit",
                or_else=["--replace"],
            )

    def _refuse_if_lost(self, named: Sequence[object], present: Sequence[object]) -> None:
        """For each face: whether the source has it under its name, and whether it is on disk."""
        rows = list(zip(self.photos, self._edited, named, present, strict=True))
        edits = Counter(photo.name for photo, edited, kept, _ in rows if edited and not kept)
        safe = {photo.name for photo, _, kept, on_disk in rows if kept or on_disk}
        gone = [name for name, _ in self.photos if name not in safe and name not in edits]
        losses = []
        if edits:
            photos = some_of(f"{count(n, 'photo')} of {name}" for name, n in edits.items())
            losses.append(f"what was enrolled or corrected since training ({photos})")
        if gone:
            losses.append(f"people whose photos are no longer on disk ({some_of(gone)})")
        if losses:
            raise ModelError(
                f"{self.path} was left alone, as training anew would lose {' and '.join(losses)}; "
                "refit it to change its settings, train to another path, or ask to replace it",
                command="eigenfaces refit",
                or_else=["--model FILE", "--replace"],
            )


def _anchored(photo: Path | None, model: Path) -> Path | None:
    """A relative path dates from wherever training ran: here, or perhaps near the model."""
    if photo is None or photo.is_absolute():
        return photo
    places = photo, model.parent / photo, model.parent / ".." / photo
    return next(filter(_file_of, places), photo)


def _located(name: str, path: Path | None) -> tuple[str, str]:
    return name, os.path.abspath(path) if path else ""


def _file_of(path: Path | None) -> Path | None:
    """The file that holds a face, if it exists. Pixel data has paths such as faces.mat:X#12."""
    files = (str(path), re.sub(r"(:[^:/\\]+)?#\d+$", "", str(path))) if path else ()
    return next((Path(each) for each in files if os.path.isfile(each)), None)
