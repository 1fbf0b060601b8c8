"""An SQLite file of the faces found in photos, so that each photo is read only once.

Faces are filed under a digest of the photo's bytes, so a moved photo is only hashed again. It holds
aligned faces and never names, so it stays right whoever is enrolled.
"""

import hashlib
import json
import os
import sqlite3
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from eigenfaces import __version__
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import InputError
from eigenfaces.faces.photos import Scanned
from eigenfaces.features.face_space import DESCRIPTORS
from eigenfaces.io.atomic import FileKind, starts_with
from eigenfaces.io.collections import Photo
from eigenfaces.io.names import printable

_State: TypeAlias = tuple[int, int, int]  # a file's size, and its times of modification and change

_APPLICATION_ID = b"EgFi"  # SQLite keeps four bytes of its header for this
_is_index = starts_with(b"SQLite format 3\0.{52}" + _APPLICATION_ID)
_INDEX = FileKind("an index", error=InputError)
_ALIGNMENTS_KEPT = 4  # grouping uses one, a model of crops another, and each may be thorough
_PATIENCE = 120  # seconds to wait while another run writes
_LAYOUT = 1  # of the tables. An index with another is emptied
_TABLES = {
    "alignments": "alignment PRIMARY KEY, space",
    "files": "path PRIMARY KEY, state, digest",
    "photos": "digest, alignment, faces, tried, images, weights, PRIMARY KEY (digest, alignment)",
}
_NOTE_FILE = "REPLACE INTO files VALUES (?, ?, ?)"


class FaceIndex:
    """An open index. Threads may share it."""

    def __init__(self, database: sqlite3.Connection, alignment: str) -> None:
        self._database, self._alignment, self._lock = database, alignment, threading.Lock()
        rows = database.execute("SELECT path, state, digest FROM files")
        self._files = {path: (state, digest) for path, state, digest in rows}
        self._hashed: list[tuple[bytes, str | None, bytes]] = []  # rows of `files`, from this run
        self._real = cache(lambda folder: os.fsencode(os.path.realpath(folder)))

    def recall(self, photo: Photo, search: Callable[[Photo], Scanned]) -> Scanned:
        """What is remembered of a photo, or else what `search` finds, which is saved at once."""
        folder, name = os.path.split(photo.path)
        try:
            path = os.path.join(self._real(folder), os.fsencode(name))
            state = file_state(photo.path)
            file = self._file(path, state) if state else None
        except (OSError, ValueError):
            file = None
        if not file:
            return search(photo)  # which says what is wrong
        key = file[-1], self._alignment
        with self._lock:
            row = self._database.execute(
                "SELECT faces, tried, images, weights FROM photos "
                "WHERE digest = ? AND alignment = ?",
                key,
            ).fetchone()
        if row:
            return _unpacked(photo, *row)
        found = search(photo)
        if file_state(photo.path) == state:  # or else the digest may be of another picture
            with self._lock, self._database:
                self._database.execute(_NOTE_FILE, file)
                self._database.execute(
                    "REPLACE INTO photos VALUES (?, ?, ?, ?, ?, ?)", (*key, *_packed(found))
                )
        return found

    def prune(self, folders: Iterable[Path]) -> None:
        """After a whole scan of these folders, forget what has moved, changed or gone from them.

        Any other missing file may be on a disk that is unplugged.
        """
        walked = tuple(os.path.join(self._real(folder), b"") for folder in folders)
        arrived = {digest for _, _, digest in self._hashed}
        gone = [
            (path,)
            for path, (_, digest) in self._files.items()
            if (path.startswith(walked) or digest in arrived) and not os.path.exists(path)
        ]
        with self._database as database:
            database.executemany(_NOTE_FILE, self._hashed)
            database.executemany("DELETE FROM files WHERE path = ?", gone)
            orphans = "DELETE FROM photos WHERE digest NOT IN (SELECT digest FROM files)"
            n_forgotten = database.execute(orphans).rowcount
        if n_forgotten:
            _wipe(database)

    def _file(self, path: bytes, state: _State) -> tuple[bytes, str | None, bytes]:
        """A file's row. It is hashed only if it is new there, or may have changed."""
        noted, digest = self._files.get(path, (None, b""))
        if noted != str(state):
            noted = str(state) if _is_settled(state) else None
            with open(path, "rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()
            self._hashed.append((path, noted, digest))
        return path, noted, digest


@contextmanager
def open_index(path: Path, alignment: str) -> Iterator[FaceIndex]:
    """Open or make an index, for its owner only. `alignment` names how faces are found and aligned.

    Raises
    ------
    InputError
        If the file is something else, or is damaged.
    """
    real = _reserve(path)
    try:
        with closing(sqlite3.connect(real, timeout=_PATIENCE, check_same_thread=False)) as database:
            database.execute("PRAGMA secure_delete = ON")
            with database:
                database.execute("BEGIN IMMEDIATE")  # of two runs, the second finds the tables made
                n_forgotten = _lay_out(database) + _forget_stale(database, alignment)
            if n_forgotten:
                _wipe(database)
            yield FaceIndex(database, alignment)
    except sqlite3.Error as error:
        raise InputError(
            f"the index {printable(path)} cannot be used ({error}); check its permissions and the "
            "free space, or delete it to start afresh"
        ) from error


def _reserve(path: Path) -> Path:
    """See that an index is there, or else an empty and private file, which SQLite takes for one."""
    _INDEX.check(path)
    real = Path(os.path.realpath(path))
    with _INDEX.reporting(path):
        real.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            real.touch(0o600, exist_ok=False)
        if not real.stat().st_size:
            real.chmod(0o600)
        elif not _is_index(real):
            raise InputError(
                f"{printable(path)} exists and is not an eigenfaces index, so it was left alone; "
                "choose another path"
            )
    return real


def _lay_out(database: sqlite3.Connection) -> bool:
    """Make the tables afresh if they are not today's, and say whether they were made."""
    if database.execute("PRAGMA user_version").fetchone() == (_LAYOUT,):
        return False
    database.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}")
    database.execute(f"PRAGMA user_version = {_LAYOUT}")
    for table, columns in _TABLES.items():
        database.execute(f"DROP TABLE IF EXISTS {table}")
        database.execute(f"CREATE TABLE {table} ({columns})")
    return True


def _forget_stale(database: sqlite3.Connection, alignment: str) -> int:
    """Drop what an old face space or alignment found, and say how many photos that was."""
    space = f"{__version__}, {DESCRIPTORS.stamp()}"
    database.execute("DELETE FROM alignments WHERE space != ?", (space,))
    stale = "DELETE FROM photos WHERE alignment NOT IN (SELECT alignment FROM alignments)"
    n_forgotten = database.execute(stale).rowcount
    database.execute("REPLACE INTO alignments VALUES (?, ?)", (alignment, space))
    database.execute(
        "DELETE FROM alignments WHERE rowid NOT IN "
        "(SELECT rowid FROM alignments ORDER BY rowid DESC LIMIT ?)",
        (_ALIGNMENTS_KEPT,),
    )
    return n_forgotten + database.execute(stale).rowcount


def _wipe(database: sqlite3.Connection) -> None:
    database.execute("VACUUM")  # a page that was once split may still hold a copy of a deleted row


def file_state(photo: Path) -> _State | None:
    """What changes when a file does. An editor can restore the modification time, but not ctime."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((found := os.stat(photo)).st_mode):  # a pipe can be read only once
            return found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return None


def _is_settled(state: _State) -> bool:
    """Whether another change would show in a file's times. Some disks count in whole seconds."""
    is_coarse = state[-1] % 10_000_000 == 0
    return all(abs(time.time() - each / 1e9) > (2 if is_coarse else 0.05) for each in state[1:])


def _packed(found: Scanned) -> tuple[str, str | None, bytes, bytes]:
    faces = [
        (x.image.shape, x.box, x.detected, x.prominence, x.key, x.is_face) for x in found.faces
    ]
    images = b"".join(face.image.tobytes() for face in found.faces)
    weights = np.array([face.weights for face in found.faces], "<f4").tobytes()
    return json.dumps([found.shape, faces]), found.tried, images, weights


def _unpacked(
    photo: Photo, described: str, tried: str | None, images: bytes, weights: bytes
) -> Scanned:
    shape, faces = json.loads(described)
    if not faces:
        return Scanned(photo, [], tuple(shape), tried)
    pixels = np.frombuffer(images, np.uint8).reshape(len(faces), -1)
    rows = np.frombuffer(weights, "<f4").reshape(len(faces), -1)
    aligned = [
        AlignedFace(image.reshape(sides), tuple(box), detected, rank, row, *rest)
        for image, row, (sides, box, detected, rank, *rest) in zip(pixels, rows, faces, strict=True)
    ]
    return Scanned(photo, aligned, tuple(shape))
