"""A folder of face pictures for each group, for people to rename and weed, and then train on."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import normalize

from eigenfaces.archive.groups import Group
from eigenfaces.detection.headshots import headshot, save_headshot
from eigenfaces.errors import ImageError, InputError
from eigenfaces.faces.keys import cut_out_mark, is_cut_out
from eigenfaces.faces.matrix import Skipped, notify_skipped
from eigenfaces.io.atomic import FileKind, is_temporary
from eigenfaces.io.collections.folders import GROUPS_MARK
from eigenfaces.io.images import read_colour
from eigenfaces.io.names import FreeNames, portable, printable
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.threads import streamed

_FOLDER = FileKind("a folder of groups", error=InputError)
_STAGE = ".eigenfaces-writing-"
_LITTER = re.compile(r"(\.DS_Store|\._.*|\.directory|Thumbs\.db|desktop\.ini|@eaDir)\Z", re.I)


def check_folder(folder: Path, photos: Iterable[Path], replace: bool) -> None:
    """Refuse a folder in which someone may have sorted faces, and any that holds the inputs."""
    with _FOLDER.reporting(folder), suppress(FileNotFoundError):
        if all(name.startswith(".") or _LITTER.match(name) for name in os.listdir(folder)):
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
    """Write into a folder that `check_folder` has passed. `Grouping.save` describes this.

    Every picture is first written in a hidden folder, so that a failure changes nothing.
    """
    with _FOLDER.reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for killed in folder.glob(f"{_STAGE}*"):
            shutil.rmtree(killed, ignore_errors=True)
        with TemporaryDirectory(prefix=_STAGE, dir=folder) as hidden:
            stage = Path(hidden)
            pictures = _cut_out(groups, stage, progress)
            (stage / GROUPS_MARK).touch()
            old, staying = _replaced_in(folder)
            places = [folder / name for name in _folder_names(groups, staying)]
            moves = [(each, stage / f"old-{number}") for number, each in enumerate(old)]
            moves.append((stage / GROUPS_MARK, folder / GROUPS_MARK))
            for place, own in zip(places, pictures, strict=True):
                moves += [(each, place / each.name) for each in own if each.exists()]
            _move_all_or_none(moves)
    return places


def _cut_out(groups: Sequence[Group], stage: Path, progress: Progress) -> list[list[Path]]:
    """Each group's pictures, one for exact copies. Their names all differ, to be moved about."""
    pictures, by_photo, numbers = [], defaultdict(list), count(1)
    for group in groups:
        faces = {face.key or face: face for face in group.faces}.values()
        paths = [stage / f"{next(numbers):05}-{portable(face.path.stem)}.jpg" for face in faces]
        pictures.append(paths)
        for face, path in zip(faces, paths, strict=True):
            by_photo[face.path].append((face, path))

    def write(photo: Path) -> Skipped | None:
        try:
            picture = read_colour(photo)
        except ImageError as error:
            return Skipped(photo, "", str(error), unreadable=True)
        for face, path in by_photo[photo]:
            cut_out = headshot(picture, face.box, hiding=face.beside)
            save_headshot(cut_out, path, mark=cut_out_mark(face.key))
        return None

    skipped = []
    with closing(streamed(write, list(by_photo))) as results:  # none writes on after a failure
        for done, unread in enumerate(results, 1):
            if unread:
                skipped.append(unread)
            progress("Writing faces", done, len(by_photo))
    notify_skipped(skipped)
    return pictures


def _replaced_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """What goes, and which of the folder's own entries stay.

    A grouping's pictures go, since unlike snapshots they can be cut again, and so does a subfolder
    that holds nothing else but what a file manager left there.
    """
    old, staying = [], []
    for each in folder.iterdir():
        if each.is_dir() and not each.is_symlink() and not each.name.startswith("."):
            files = [x for x in each.iterdir() if not (_LITTER.match(x.name) or is_temporary(x))]
            ours = list(filter(is_cut_out, files))
            if len(ours) == len(files):
                old.append(each)
                continue
            old += ours
        staying.append(each)
    return old, staying


def _folder_names(groups: Sequence[Group], staying: Sequence[Path]) -> list[str]:
    """All different. A person keeps their own folder, however its accents are stored."""
    own = {normalize("NFC", x.name): x.name for x in staying if x.is_dir() and not x.is_symlink()}
    free, digits = FreeNames(each.name for each in staying), len(str(len(groups)))
    return [
        own.get(group.name or "") or free.take(portable(group.name or f"group-{number:0{digits}}"))
        for number, group in enumerate(groups, 1)
    ]


def _move_all_or_none(moves: Iterable[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            if not target.parent.exists():
                target.parent.mkdir()
                undo.callback(target.parent.rmdir)
            if not os.path.lexists(target):  # an earlier mark, or a picture that the user edited
                source.rename(target)
                undo.callback(target.rename, source)
        undo.pop_all()
