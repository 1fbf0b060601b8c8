"""An SQLite file of the faces found in photos, so that each photo is read only once.

It holds aligned faces and never names, so it stays right whoever is enrolled.
"""

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from eigenfaces import __version__
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import InputError
from eigenfaces.faces.photos import Scanned
from eigenfaces.features.face_space import DESCRIPTORS
from eigenfaces.io.atomic import FileKind, starts_with
from eigenfaces.io.collections import Photo
from eigenfaces.io.names import printable

_APPLICATION_ID = b"EgFi"  # SQLite keeps four bytes of its header for this
_INDEX = FileKind(
    "an index", starts_with(b"SQLite format 3\0.{52}" + _APPLICATION_ID), private=True
)
_ALIGNMENTS_KEPT = 2  # grouping uses one, and a model of crops has another
_PATIENCE = 120  # seconds to wait while another run writes
_TABLES = """
CREATE TABLE alignments (alignment PRIMARY KEY, space);
CREATE TABLE photos (
    path, alignment, state, faces, tried, images, weights, PRIMARY KEY (path, alignment)
);
"""


class FaceIndex:
    """An open index. Threads may share it."""

    def __init__(self, database: sqlite3.Connection, alignment: str) -> None:
        self._database, self._alignment, self._lock = database, alignment, threading.Lock()

    def recall(self, photo: Photo, search: Callable[[Photo], Scanned]) -> Scanned:
        """What is remembered of a photo, or else what `search` finds, which is saved at once."""
        if not (state := _state(photo.path)):  # taken first, as the photo may change as it is read
            return search(photo)
        key = os.fsencode(os.path.realpath(photo.path)), self._alignment, state
        with self._lock:
            row = self._database.execute(
                "SELECT faces, tried, images, weights FROM photos "
                "WHERE path = ? AND alignment = ? AND state = ?",
                key,
            ).fetchone()
        if row:
            return _unpacked(photo, *row)
        found = search(photo)
        with self._lock, self._database:
            self._database.execute(
                "REPLACE INTO photos VALUES (?, ?, ?, ?, ?, ?, ?)", (*key, *_packed(found))
            )
        return found


@contextmanager
def open_index(path: Path, alignment: str) -> Iterator[FaceIndex]:
    """Open or make an index, for its owner only. `alignment` names how faces are found and aligned.

    Raises
    ------
    InputError
        If the file is something else, or is damaged.
    """
    try:
        if not _INDEX.recognise(path):
            _create(path)
        with closing(
            sqlite3.connect(path.resolve(), timeout=_PATIENCE, check_same_thread=False)
        ) as database:
            _forget_stale(database, alignment)
            yield FaceIndex(database, alignment)
    except sqlite3.Error as error:
        raise InputError(
            f"the index {printable(path)} cannot be used ({error}); check its permissions and the "
            "free space, or delete it to start afresh"
        ) from error


def _create(path: Path) -> None:
    if os.path.isfile(path) and os.path.getsize(path):
        raise InputError(
            f"{printable(path)} exists and is not an eigenfaces index, so it was left alone; "
            "choose another path"
        )
    with _INDEX.replacing(path) as temporary, closing(sqlite3.connect(temporary)) as database:
        # SQLite would play back into the new file what a killed run left of a deleted one.
        Path(f"{path.resolve()}-journal").unlink(missing_ok=True)
        number = int.from_bytes(_APPLICATION_ID)
        database.executescript(f"PRAGMA application_id = {number}; {_TABLES}")


def _forget_stale(database: sqlite3.Connection, alignment: str) -> None:
    """Drop photos that have gone or changed, and what an old face space or alignment found."""
    space = f"{__version__}, {DESCRIPTORS.stamp()}, with keys"
    database.execute("PRAGMA secure_delete = ON")
    database.create_function("state_of", 1, _state)
    with database:
        database.execute("DELETE FROM alignments WHERE space != ?", (space,))
        stale = "DELETE FROM photos WHERE alignment NOT IN (SELECT alignment FROM alignments)"
        n_forgotten = database.execute(stale).rowcount
        database.execute("REPLACE INTO alignments VALUES (?, ?)", (alignment, space))
        database.execute(
            "DELETE FROM alignments WHERE rowid NOT IN "
            "(SELECT rowid FROM alignments ORDER BY rowid DESC LIMIT ?)",
            (_ALIGNMENTS_KEPT,),
        )
        n_forgotten += database.execute(f"{stale} OR state IS NOT state_of(path)").rowcount
    if n_forgotten:
        database.execute("VACUUM")  # a page that was once split may still hold a copy of a row


def _state(photo: Path | bytes) -> str | None:
    """What changes when a file does. An editor can restore the modification time, but not ctime."""
    try:
        found = os.stat(photo)
    except (OSError, ValueError):
        return None
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def _packed(found: Scanned) -> tuple[str, str | None, bytes, bytes]:
    faces = [(x.image.shape, x.box, x.detected, x.prominence, x.key) for x in found.faces]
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
        AlignedFace(image.reshape(sides), tuple(box), detected, rank, row, key)
        for image, row, (sides, box, detected, rank, key) in zip(pixels, rows, faces, strict=True)
    ]
    return Scanned(photo, aligned, tuple(shape))
