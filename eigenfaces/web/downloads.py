"""Someone's photos, or their list, as a file for the browser to save."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import ZipFile

from flask import Response

from eigenfaces.archive.find import Found
from eigenfaces.io.encoding import csv_row
from eigenfaces.io.names import portable, printable


def as_csv(name: str, found: Sequence[Found]) -> Response:
    """A row for each face."""
    rows: list[list[object]] = [["path", "x", "y", "width", "height"]]
    rows += [[str(each.path), *each.match.box] for each in found]
    text = "".join(f"{csv_row(row)}\r\n" for row in rows)
    return _attached(Response(text.encode("utf-8-sig"), mimetype="text/csv"), name, "csv")


def as_zip(name: str, paths: Sequence[Path], folder: Path) -> Response:
    """The files as they lie in the folder, sent one by one, since they may fill a disk."""
    return _attached(Response(_zipped(paths, folder), mimetype="application/zip"), name, "zip")


def _attached(response: Response, name: str, suffix: str) -> Response:
    filename = quote(f"{portable(name)}.{suffix}")
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{filename}"
    return response


class _Pipe(io.RawIOBase):
    """Holds what is written until it is taken. It cannot seek, so `ZipFile` never goes back."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def _zipped(paths: Sequence[Path], folder: Path) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w", strict_timestamps=False) as archive:
        for path in paths:
            archive.write(path, printable(path.relative_to(folder).as_posix()))
            yield pipe.take()
    yield pipe.take()
