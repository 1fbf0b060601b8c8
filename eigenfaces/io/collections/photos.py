"""The photos of a source, named by their folders or their files. Nothing is decoded here."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from eigenfaces.errors import InputError, notify
from eigenfaces.io import formats
from eigenfaces.io.boxes import Box
from eigenfaces.io.collections.folders import Folder, folder_tree, report_left_out
from eigenfaces.io.collections.lists import read_list
from eigenfaces.io.images import ImageSource, starts_as_image
from eigenfaces.io.labels import report_near_names
from eigenfaces.io.names import clean_name, natural_key, printable
from eigenfaces.runtime.wording import some_of

AnyPath: TypeAlias = str | os.PathLike[str]

_COUNTER = re.compile(r"(?<=[^ _.-])([ _.-]+[0-9]+)?( - Copy| copy)?( ?\([0-9]+\))?\Z")
_CODE_AND_REMARK = re.compile(r"([^.]*[0-9])\..*")
_NAMELESS = re.compile(
    r"[0-9]+( ?\([0-9]+\))?\Z|[0-9]{8}[ _-][0-9]{6}|[0-9]{4}-[0-9]{2}-[0-9]{2}"
    r"|_?(img|dsc[fn]?|pxl|image|photo|frame|screenshot|whatsapp image)[ _-]?[0-9]",
    re.IGNORECASE,
)
# train/ada has the structure of ada/2020, so only its name can tell. It never names anyone.
_TRAINING_PART = re.compile(
    r"((data|images?|faces|img)[ _-]?)?(train(ing)?|gallery|known)"
    r"([ _-]?(set|data|images?|faces|img|dir|people))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Photo:
    """A photo, and the name of a person in it, if one is known.

    `box` is about where their face is, in the upright photo, if a list or a tag says so.
    `image` is what is read in place of a file. The `path` is then only what messages call it.
    `under` is the folder that was walked to find it.
    """

    path: Path
    name: str = ""
    box: Box | None = None
    image: ImageSource | None = field(default=None, repr=False, compare=False)
    under: Path | None = field(default=None, repr=False, compare=False)


def list_photos(source: str | os.PathLike[str]) -> list[Photo]:
    """List the photos of a folder, in natural order, or of a CSV list, in its own order.

    A folder holds a folder per person, or photos named after their people, perhaps inside a
    wrapper folder. docs/inputs.md has the rules. Broken images are listed, for the reader to
    report; photos that are left out get a `Notice`.

    Raises
    ------
    InputError
        If the source is missing, holds no photos, or is a list that cannot be understood.
    """
    path = Path(source)
    if not os.path.exists(source):
        raise InputError(printable(f"{source} {formats.why_missing(os.fspath(source))}"))
    if path.is_dir():
        photos = _list_folder(path)
    elif formats.has_video_suffix(path.name):
        raise InputError(
            f"{printable(path)} is a video; name a folder of photos or a CSV list, or watch it",
            command=formats.watch_command(path),
        )
    elif path.is_file() and starts_as_image(path):
        raise InputError(
            f"{printable(path)} is a single image; name a folder of photos or a CSV list"
        )
    else:
        photos = [Photo(*listed) for listed in read_list(path)]
    report_near_names(photo.name for photo in photos)
    return photos


def find_images(paths: Iterable[AnyPath | Photo] | AnyPath) -> list[Path]:
    """Expand folders into the images under them, in natural order.

    Any other path is kept, even if it is missing or a folder that cannot be opened, so that a
    batch reports it in its turn.
    """
    return [photo.path for photo in find_photos(paths)]


def find_photos(paths: Iterable[AnyPath | Photo] | AnyPath) -> list[Photo]:
    """As `find_images`, but each remembers its folder, so that an index can tell what has gone."""
    photos = []
    for each in [paths] if isinstance(paths, str | os.PathLike) else paths:
        photos += [each] if isinstance(each, Photo) else _photos_at(Path(each))
    return photos


def _photos_at(path: Path) -> list[Photo]:
    if not os.path.isdir(path):
        return [Photo(path)]
    try:
        photos = [Photo(image, under=path) for image in folder_tree(path).all_images()]
    except InputError:
        return [Photo(path)]
    if not photos:
        notify(f"{printable(path)} holds no images")
    return photos


def _list_folder(path: Path) -> list[Photo]:
    folder = _unwrap(folder_tree(path))
    if not folder.images and not folder.folders:
        raise InputError(
            f"{printable(path)} holds no images; add a folder of photos for each person, "
            f"in {formats.FORMAT_NAMES} format"
        )
    photos = _by_file_name(folder) if _is_flat(folder) else _by_folder(folder)
    order = {name: natural_key(name) for name in {photo.name for photo in photos}}
    return sorted(photos, key=lambda photo: order[photo.name])


def _is_flat(folder: Folder) -> bool:
    """Whether most of the photos lie in the folder itself, not in its subfolders."""
    return len(folder.images) > sum(1 for sub in folder.folders for _ in sub.all_images())


def _unwrap(root: Folder) -> Folder:
    """Step down through lone subfolders, such as unzipping makes, if that reveals people."""
    inner, passed = root, []
    while len(inner.folders) == 1 and not _is_flat(inner):
        passed += inner.images
        inner = inner.folders[0]
    if inner is root or not _holds_several_people(inner):
        return root
    notify(
        f"looking for people in {printable(inner.path)}, "
        f"as {printable(root.path)} has only one folder of photos"
    )
    report_left_out(passed, "not in any person's folder")
    return inner


def _holds_several_people(folder: Folder) -> bool:
    if not _is_flat(folder):
        return len(folder.folders) > 1
    # One person's photos have all sorts of names, so only a clear pattern counts.
    if any(map(_is_nameless, folder.images)):
        return False
    counts = Counter(map(_name_of_file, folder.images))
    if len(counts) >= 3 and min(counts.values()) >= 2:
        return True
    if len(repeated := [name for name, number in counts.items() if number >= 2]) >= 2:
        raise InputError(
            printable(
                f"{folder.path} may be one person, or hold {some_of(repeated, 3)}; name that "
                "folder itself if its files are named after people, or else number them 1, 2, 3"
            )
        )
    return False


def _by_folder(folder: Folder) -> list[Photo]:
    for part in folder.folders:
        if _TRAINING_PART.fullmatch(part.path.name):
            raise InputError(
                f"the folders in {printable(folder.path)} are parts of a data set, not people; "
                f"name one part, such as {printable(part.path)}, or say who is who in a CSV list"
            )
    report_left_out(folder.images, "not in any person's folder")
    photos = []
    for person in folder.folders:
        name = _person(person.path.name, person.path)
        photos += [Photo(path, name) for path in person.all_images()]
    return photos


def _by_file_name(folder: Folder) -> list[Photo]:
    report_left_out(
        [subfolder.path for subfolder in folder.folders],
        f"most photos lie directly in {printable(folder.path)}, so people are named by file",
    )
    nameless = list(filter(_is_nameless, folder.images))
    if len(nameless) == len(folder.images):
        name = _person(Path(os.path.abspath(folder.path)).name, folder.path)
        notify(
            f"the files in {printable(folder.path)} are only numbered, so all are taken to show "
            f"{printable(name)}; for several people, make a folder for each"
        )
        return [Photo(path, name) for path in folder.images]
    if nameless:
        raise InputError(
            f"{printable(nameless[0])} does not say whom it shows, as other files beside it do; "
            "rename it as in ada_1.jpg, or put each person's photos in a folder of their own"
        )

    photos = [Photo(path, _person(_name_of_file(path), path)) for path in folder.images]
    names = {photo.name for photo in photos}
    if len(names) == len(photos) > len({name.rstrip("0123456789") for name in names}):
        notify(
            f"each file in {printable(folder.path)} is taken as a different person; "
            "to number one person's photos, write ada_1.jpg rather than ada1.jpg"
        )
    return photos


def _person(name: str, path: Path) -> str:
    try:
        return clean_name(name)
    except InputError as error:
        raise InputError(f"{printable(path)}: {error}") from None


def _is_nameless(path: Path) -> bool:
    """Whether a file is only numbered or dated, as cameras do it."""
    return bool(_NAMELESS.match(_stem(path)))


def _stem(path: Path) -> str:
    """The file's name without its extension, or extensions as in ada.jpg.png."""
    stem = path.name if " " in path.suffix else path.stem  # "Dr. Who" has no extension
    return os.path.splitext(stem)[0] if formats.has_image_suffix(stem) else stem


def _name_of_file(path: Path) -> str:
    """ada for ada.jpg, ada_01.jpg and ada (2).jpg; subject01 for subject01.happy(.gif)."""
    stem = _stem(path)
    name = _COUNTER.sub("", stem, count=1)
    coded = _CODE_AND_REMARK.fullmatch(name)
    return _COUNTER.sub("", coded[1], count=1) if coded else name
