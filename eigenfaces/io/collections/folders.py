"""Walking a folder for image files, past junk and round loops of links."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eigenfaces.errors import InputError, notify
from eigenfaces.io import formats
from eigenfaces.io.atomic import is_ours
from eigenfaces.io.images import starts_as_image
from eigenfaces.io.names import natural_key, printable

GROUPS_MARK = ".eigenfaces-groups"  # an empty file, in the folder that `group` writes
COPIES_LIST = ".eigenfaces-copies"  # the names of the photos that `find` copied here, in JSON

# Made by archivers, network drives and Windows. They can hold thumbnails of the real photos.
_SYSTEM_FOLDERS = {"__macosx", "__pycache__", "@eadir", "#recycle", "@recycle", "$recycle.bin"}
_SYSTEM_FOLDERS |= {"system volume information", "lost+found"}
# They hold previews of each photo, and their programs allow nobody else to write in them.
_LIBRARIES = (
    *(".photoslibrary", ".photolibrary", "iphoto library", ".migratedphotolibrary"),  # Apple's
    *(".aplibrary", ".migratedaplibrary", "photo booth library", ".imovielibrary", ".fcpbundle"),
    *(".lrdata", ".lrlibrary", ".cocatalog"),  # Lightroom's and Capture One's
)
_UNLESS_NAMED = "; name that folder to read it"
_VIDEO = "a video is not read as a photo; watch it instead"


@dataclass(frozen=True)
class Folder:
    """A folder's own images, and its subfolders that have any, both in natural order."""

    path: Path
    images: list[Path]
    folders: list["Folder"]

    def all_images(self) -> Iterator[Path]:
        yield from self.images
        for folder in self.folders:
            yield from folder.all_images()


def folder_tree(root: Path) -> Folder:
    """Find the images under `root` without decoding any, with a notice of what is left out."""
    walk = _Walk(Path(os.path.realpath(root)))
    try:
        tree = walk.visit(root)
    except OSError as error:
        raise InputError(
            f"{printable(root)} cannot be read ({error.strerror}); check its permissions"
        ) from error
    for reason, paths in walk.left_out.items():
        command = formats.watch_command(paths[0]) if reason == _VIDEO else None
        report_left_out(paths, reason, command)
    return tree


def sidecars_under(root: Path) -> list[Path]:
    """The XMP files in the folders that `folder_tree` walks. A file has none under it."""
    with suppress(OSError):
        return list(_SidecarWalk(Path(os.path.realpath(root))).visit(root).all_images())
    return []


def report_left_out(paths: Sequence[Path], reason: str, command: str | None = None) -> None:
    """Give one notice for any number of paths that are left out for the same reason."""
    if paths:
        more = f" and {len(paths) - 3:,} more" if len(paths) > 3 else ""
        notify(f"left out {', '.join(map(printable, paths[:3]))}{more}: {reason}", command=command)


def copies_in(folder: Path) -> set[str]:
    """The names of the files that `find` copied into a folder."""
    with suppress(OSError, ValueError, TypeError):
        return set(json.loads((folder / COPIES_LIST).read_bytes()))
    return set()


class _Walk:
    def __init__(self, real_root: Path) -> None:
        self.real_root = real_root
        self.entered = [real_root]  # the real folders above the one being visited
        self.left_out: dict[str, list[Path]] = defaultdict(list)  # by reason

    def visit(self, path: Path) -> Folder:
        with os.scandir(path) as listing:
            entries = [entry for entry in listing if not _is_junk(entry.name)]
        if not entries and len(self.entered) == 2:
            self.left_out["the folder is empty"].append(path)
        if len(self.entered) > 1 and (copies := copies_in(path)):
            self.left_out[f"copies that find made{_UNLESS_NAMED}"].append(path)
            entries = [entry for entry in entries if entry.name not in copies]
        folder = Folder(path, [], [])
        for entry in sorted(entries, key=lambda entry: natural_key(entry.name)):
            try:
                self._add(entry, folder)
            except OSError:
                self.left_out["cannot be opened; check links and permissions"].append(Path(entry))
        return folder

    def _add(self, entry: os.DirEntry[str], folder: Folder) -> None:
        path = folder.path / entry.name
        if os.path.isdir(path) if entry.is_symlink() else entry.is_dir():
            real = Path(os.path.realpath(path))
            if real.name.lower().endswith(_LIBRARIES):
                self.left_out[f"another program's library{_UNLESS_NAMED}"].append(path)
            elif os.path.lexists(path / GROUPS_MARK):
                self.left_out[f"the faces that group cut out{_UNLESS_NAMED}"].append(path)
            elif real == self.entered[-1] / entry.name or not self._leads_back(real):
                self.entered.append(real)
                try:
                    subfolder = self.visit(path)
                finally:
                    self.entered.pop()
                if subfolder.images or subfolder.folders:
                    folder.folders.append(subfolder)
        elif formats.has_unsupported_suffix(entry.name):
            self.left_out["the format is not read; export as JPEG or PNG"].append(path)
        elif _is_meant_as_image(entry):
            (self.left_out["drawn by eigenfaces"] if is_ours(path) else folder.images).append(path)
        elif formats.has_video_suffix(entry.name):
            self.left_out[_VIDEO].append(path)

    def _leads_back(self, real: Path) -> bool:
        """Whether a link leads up the tree, or to a folder that is visited by its own name."""
        if any(above.is_relative_to(real) for above in self.entered):
            return True
        return real.is_relative_to(self.real_root) and not any(
            map(_is_junk, real.relative_to(self.real_root).parts)
        )


class _SidecarWalk(_Walk):
    def _add(self, entry: os.DirEntry[str], folder: Folder) -> None:
        if entry.is_dir():
            super()._add(entry, folder)
        elif entry.name.lower().endswith(".xmp"):
            folder.images.append(folder.path / entry.name)


def _is_junk(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def _is_meant_as_image(entry: os.DirEntry[str]) -> bool:
    """A broken link or an empty file with an image's name counts, so that reading reports it."""
    if entry.is_symlink() and not os.path.exists(entry):
        return formats.has_image_suffix(entry.name)
    return entry.is_file() and (formats.has_image_suffix(entry.name) or starts_as_image(entry))
