"""The folder behind Groups and Find. It is read in the background, and holds no decision."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from secrets import token_hex
from typing import Any

from werkzeug.exceptions import Conflict

from eigenfaces.detection.aligner import Alignment
from eigenfaces.errors import EigenfacesError, InputError, collecting_notices, notify
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo, find_images
from eigenfaces.io.collections.folders import report_left_out
from eigenfaces.io.names import printable
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress
from eigenfaces.web.contents import Contents, Sighting

_MOST_NOTICES = 100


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

    def announce(self) -> None:
        """Have every open page fetch the groups again."""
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
            paths = find_images(self.folder)
        plain = cache(lambda folder: folder.resolve() == folder)  # resolving each photo is slow
        linked = {
            x: Path(os.path.realpath(x)) for x in paths if x.is_symlink() or not plain(x.parent)
        }
        outside = {path for path, real in linked.items() if not real.is_relative_to(self.folder)}
        inside = dict.fromkeys(linked.get(path, path) for path in paths if path not in outside)
        links = {next(filter(Path.is_symlink, (*reversed(x.parents), x))) for x in outside}
        report_left_out(sorted(links), "a link leads out of the folder")
        for notice in notices:
            if not any(printable(link) in str(notice) for link in links):
                notify(str(notice))
        return list(inside)

    def _scanned(self, model: Recognizer, progress: Progress) -> Contents:
        aligner, alignment = model.aligner(), model.alignment
        if not alignment.from_crops:  # a first model must say so if only the cascade could be had
            alignment = replace(alignment, detector=aligner.detector.name)
        contents = Contents(self.folder, alignment)

        def scanned() -> Iterator[Scanned]:
            photos = [Photo(path, under=self.folder) for path in self._listed()]
            yield from scan(photos, aligner, self.index, weigh=True, progress=progress)
            progress("Sorting the faces", 0, 0)

        with collecting_notices() as notices:
            contents.fill(scanned())
        contents.notices = [str(each) for each in notices[:_MOST_NOTICES]]
        if len(notices) > _MOST_NOTICES:
            contents.notices.append(f"{len(notices) - _MOST_NOTICES:,} more notices are not shown")
        return contents
