"""Write a file whole or not at all."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Write to a temporary file that takes the place of `path` only once it is all on disk.

    A private file can be read by its owner alone. Missing folders are made. OSError passes through.
    """
    path = Path(os.path.realpath(path))  # write through a link, and not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.part")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(path: Path) -> None:
    """Delete what killed writers of `path` left behind. Call it only while holding its lock."""
    path = Path(os.path.realpath(path))
    prefix = f".{path.name[:50]}."
    with suppress(OSError):
        for name in os.listdir(path.parent):
            if name.startswith(prefix) and name[len(prefix) + 8 :] == ".part":
                (path.parent / name).unlink()


def _rename(draft: Path, path: Path) -> None:
    for _ in range(20):  # Windows refuses while a reader has the old file open
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.1)
    return os.replace(draft, path)
