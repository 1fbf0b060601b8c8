"""A model that keeps up with its file."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from eigenfaces.errors import ModelError
from eigenfaces.model.api import empty_model, load
from eigenfaces.model.recognizer import Recognizer

_empty_model = cache(empty_model)


@dataclass(frozen=True)
class Snapshot:
    """A model, and a token that is different for every state of its file."""

    model: Recognizer
    version: str


class LiveModel:
    """Follows a model file, which need not exist yet and which other programs may change."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._snapshot: Snapshot | None = None
        # Unlike a lock, one thread also lets each model reuse the memory of the one before.
        self._loader = ThreadPoolExecutor(1)

    def version(self) -> str:
        """The file's token as it is now. Empty if there is no file."""
        try:
            stat = os.stat(self.path)
        except OSError:
            return ""
        return f"{stat.st_mtime_ns:x}-{stat.st_size:x}-{stat.st_ino:x}"

    def snapshot(self) -> Snapshot:
        """The model as it is now. Raises `ModelError` if it is missing or damaged."""
        return self._if_current() or self._loader.submit(self._reload).result()

    def model_or_empty(self) -> Recognizer:
        """The model as it is now, or one of nobody while there is no file."""
        return self.snapshot().model if self.version() else _empty_model()

    def _if_current(self) -> Snapshot | None:
        snapshot = self._snapshot
        return snapshot if snapshot and snapshot.version == self.version() else None

    def _reload(self) -> Snapshot:
        while not (snapshot := self._if_current()):
            version, self._snapshot = self.version(), None
            try:
                model = load(self.path)
                if model.has_faces:
                    _ = model.faces  # a large model would read them later, from another file
                self._snapshot = Snapshot(model, version)
            except ModelError:
                if version == self.version():  # else it was replaced as we read
                    raise
        return snapshot
