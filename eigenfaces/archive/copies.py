"""A folder of copies of photos, which adds to what is there and never writes over it."""

import filecmp
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.io.atomic import FileKind
from eigenfaces.io.collections import Photo
from eigenfaces.io.collections.folders import COPIES_LIST, copies_in
from eigenfaces.io.names import FreeNames, printable
from eigenfaces.runtime.progress import Progress, silent

_COPY = FileKind("a copy", lambda path: False, error=InputError)
_LIST = FileKind("a list of copies", error=InputError)


def check_output(folder: Path) -> None:
    """Refuse, before any search, a folder that a file is in the way of."""
    _LIST.check(folder / COPIES_LIST)


def without_copies(photos: Sequence[Photo], folder: Path) -> list[Photo]:
    """Less the copies in this folder. A walk passes over them too, but not if it begins there."""
    names, real = copies_in(folder), folder.resolve()
    return [x for x in photos if x.path.name not in names or x.path.parent.resolve() != real]


def copy_photos(photos: Sequence[Path], folder: Path, progress: Progress = silent) -> list[Path]:
    """Copy those that the folder does not hold yet, under any name, and return the new files."""
    by_size, new = defaultdict(list), {}
    with _COPY.reporting(folder):
        there = list(folder.iterdir()) if folder.exists() else []
        for path in filter(Path.is_file, there):
            by_size[path.stat().st_size].append(path)
    free = FreeNames(path.name for path in there)
    for photo in photos:
        try:
            alike = by_size[photo.stat().st_size]
            if not any(filecmp.cmp(photo, other, shallow=False) for other in alike):
                alike.append(photo)
                new[folder / free.take(photo.stem, photo.suffix)] = photo
        except OSError as error:
            raise InputError(
                f"{printable(photo)} cannot be copied ({error.strerror}); check that it is there"
            ) from error
    if new:  # listed first, so that a run that is cut short leaves no copy to be searched
        names = copies_in(folder).intersection(x.name for x in there) | {x.name for x in new}
        with _LIST.writing(folder / COPIES_LIST) as file:
            file.write(json.dumps(sorted(names)).encode())
    for done, (copy, photo) in enumerate(new.items(), 1):
        with _COPY.replacing(copy, like=photo) as temporary:
            shutil.copyfile(photo, temporary)
            os.utime(temporary, ns=(photo.stat().st_atime_ns, photo.stat().st_mtime_ns))
        progress("Copying", done, len(new))
    return list(new)
