"""A model file as the server sees it: always up to date, and changed by one request at a time."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from werkzeug.exceptions import Conflict, TooManyRequests

from eigenfaces.api import load
from eigenfaces.errors import ModelError
from eigenfaces.progress import Progress
from eigenfaces.recognizer import Recognizer

MOST_CHANGES = 12  # running or waiting; each holds one of the server's threads
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Snapshot:
    """A model, and a token that is different for every state of its file."""

    model: Recognizer
    version: str


class LiveModel:
    """Follows a model file, which need not exist yet and which other programs may change.

    Attributes
    ----------
    path : Path
    work : dict or None
        The `task`, and the steps `done` and in `total`, of the change that is under way.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.work: dict[str, Any] | None = None
        self._snapshot: Snapshot | None = None
        self._loading = threading.Lock()
        self._places = threading.Semaphore(MOST_CHANGES)
        # Allocators keep a pool for each thread, so fitting on just one keeps memory flat.
        self._changer = ThreadPoolExecutor(1)

    def version(self) -> str:
        """The file's token as it is now. Empty if there is no file."""
        try:
            stat = os.stat(self.path)
        except OSError:
            return ""
        return f"{stat.st_mtime_ns:x}-{stat.st_size:x}-{stat.st_ino:x}"

    def snapshot(self) -> Snapshot:
        """The model as it is now. Raises `ModelError` if it is missing or damaged."""
        with self._loading:
            while True:
                version = self.version()
                if self._snapshot and self._snapshot.version == version:
                    return self._snapshot
                self._snapshot = None
                try:
                    self._snapshot = Snapshot(self._load(), version)
                except ModelError:
                    if version == self.version():  # else it was replaced as we read
                        raise

    def change(self, work: Callable[[Progress], _Result]) -> _Result:
        """Run work that changes the file, once earlier changes are done. Readers do not wait."""
        if not self._places.acquire(blocking=False):
            raise TooManyRequests("too many changes are waiting; try again when they are done")
        try:
            return self._changer.submit(self._reporting, work).result()
        except CancelledError as error:
            raise Conflict("the server is stopping, so nothing was changed") from error
        finally:
            self._places.release()

    def close(self) -> None:
        """Finish the change that is under way, and refuse those that wait."""
        self._changer.shutdown(cancel_futures=True)

    def _load(self) -> Recognizer:
        model = load(self.path)
        if model.has_faces:
            _ = model.faces  # a large model would read them later, when the file may be another
        return model

    def _reporting(self, work: Callable[[Progress], _Result]) -> _Result:
        def report(task: str, done: int, total: int) -> None:
            self.work = {"task": task, "done": done, "total": total}

        report("Opening the model", 0, 0)
        try:
            return work(report)
        finally:
            self.work = None
