"""The photos of a folder, under the names that their face tags give."""

import os
from pathlib import Path

from eigenfaces.errors import ImageError, InputError, Notice, notify_all
from eigenfaces.faces.matrix import Skipped, notify_skipped
from eigenfaces.faces.tags import Tags
from eigenfaces.io.collections import Photo, find_images
from eigenfaces.io.labels import report_near_names
from eigenfaces.io.names import natural_key, printable
from eigenfaces.io.xmp.sidecars import Namesakes
from eigenfaces.runtime.progress import Progress, silent

# What digiKam and Picasa call any face that is nobody in particular.
_PLACEHOLDERS = {"Unknown", "Unconfirmed", "Ignored", "ffffffffffffffff"}


def tagged_photos(
    source: str | os.PathLike[str], progress: Progress = silent
) -> tuple[list[Photo], list[Skipped]]:
    """A photo for each named region, by person, and the files whose tags cannot be read."""
    paths, namesakes = find_images(source), Namesakes()
    photos: list[Photo] = []
    skipped: list[Skipped] = []
    doubts: list[Notice] = []
    for done, path in enumerate(paths, 1):
        progress("Reading tags", done, len(paths))
        try:
            tags = Tags(path, namesakes)
        except ImageError as error:
            if path == Path(source):
                raise
            skipped.append(Skipped(path, "", str(error), True, error.command))
            continue
        for name, area in tags.faces:
            if name not in _PLACEHOLDERS:
                photos.append(Photo(path, name, tags.stored.to_upright(area)))
        if tags.doubtful and not tags.faces:
            message = (
                f"left out {tags.shared_path}, which may be another photo's; "
                f"if it suits {path.name}, copy it to {tags.sidecar.name}"
            )
            doubts.append(Notice(printable(message), path))
    notify_skipped(skipped)
    notify_all(doubts, "sidecars were left out, as each may be another photo's")
    if not photos:
        raise InputError(
            f"no photo in {printable(source)} has a face tag with a name; name some faces in your "
            "photo software, and have it write its metadata to the files"
        )
    photos.sort(key=lambda photo: natural_key(photo.name))
    report_near_names(photo.name for photo in photos)
    return photos, skipped
