"""A folder of face pictures for each group, for people to rename and weed, and then train on."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from eigenfaces.archive.groups import Group
from eigenfaces.detection.headshots import headshot, save_headshot
from eigenfaces.errors import ImageError, InputError
from eigenfaces.faces.matrix import Skipped, notify_skipped
from eigenfaces.io.atomic import FileKind, is_our_photo
from eigenfaces.io.images import read_colour
from eigenfaces.io.names import portable, printable
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.threads import streamed

_FOLDER = FileKind("a folder of groups", error=InputError)


def check_folder(folder: Path, photos: Iterable[Path], replace: bool) -> None:
    """Refuse a folder in which someone may have sorted faces, and any that holds the inputs."""
    with _FOLDER.reporting(folder), suppress(FileNotFoundError):
        if all(name.startswith(".") for name in os.listdir(folder)):
            return
        shown, real = printable(folder), os.path.realpath(folder)
        if any(Path(os.path.realpath(photo)).is_relative_to(real) for photo in photos):
            raise InputError(f"{shown} holds some of the photos to be grouped; choose a new folder")
        if not replace:
            raise InputError(
                f"{shown} is not empty, and may hold your sorting, so it was left alone; choose a "
                "new folder, or ask to replace its face pictures",
                command="--replace",
            )


def write_folders(groups: Sequence[Group], folder: Path, progress: Progress) -> list[Path]:
    """Write into a folder that `check_folder` has passed. `Grouping.save` describes this."""
    with _FOLDER.reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _delete_face_pictures(folder)
        names = _folder_names([each.name for each in groups], os.listdir(folder))
    by_photo = defaultdict(list)
    for name, group in zip(names, groups, strict=True):
        for number, face in enumerate(group.faces, 1):
            path = folder / name / f"{number:05}-{portable(face.path.stem)}.jpg"
            by_photo[face.path].append((face, path))

    def write(photo: Path) -> Skipped | None:
        try:
            picture = read_colour(photo)
        except ImageError as error:
            return Skipped(photo, "", str(error), unreadable=True)
        for face, path in by_photo[photo]:
            save_headshot(headshot(picture, face.box, hiding=face.beside), path)
        return None

    skipped = []
    for done, unread in enumerate(streamed(write, list(by_photo)), 1):
        if unread:
            skipped.append(unread)
        progress("Writing faces", done, len(by_photo))
    notify_skipped(skipped)
    return [folder / name for name in names]


def _delete_face_pictures(folder: Path) -> None:
    """Only those of a grouping, which unlike snapshots can be cut again, and emptied folders."""
    for each in list(folder.iterdir()):
        if each.is_dir() and not each.is_symlink() and not each.name.startswith("."):
            for picture in filter(is_our_photo, list(each.glob("[0-9]" * 5 + "-*.jpg"))):
                picture.unlink()
            with suppress(OSError):
                each.rmdir()


def _folder_names(names: Sequence[str | None], existing: Iterable[str]) -> list[str]:
    """All different, even where the file system ignores case."""
    taken, chosen = {name.casefold() for name in existing}, []
    for number, name in enumerate(names, 1):
        wanted = free = portable(name) if name else f"group-{number:0{len(str(len(names)))}}"
        suffixes = count(2)
        while free.casefold() in taken:
            free = f"{wanted}-{next(suffixes)}"
        taken.add(free.casefold())
        chosen.append(free)
    return chosen
