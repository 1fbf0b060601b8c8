"""The files that pictures go to."""

import itertools
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from eigenfaces.errors import InputError
from eigenfaces.io.atomic import MARK, FileKind, is_ours
from eigenfaces.io.formats import has_image_suffix
from eigenfaces.io.names import portable

AnyPath: TypeAlias = str | os.PathLike[str]

# A PDF's metadata comes last. One that only includes a figure of ours has the mark further up.
_PDF_MARK = re.compile(rb"/Creator \(%b\)[^>]*>>\s+endobj\s+xref" % MARK.encode())


def _is_marked(path: Path) -> bool:
    if path.suffix.lower() == ".pdf":
        return bool(_PDF_MARK.search(path.read_bytes()))
    return is_ours(path)


FIGURE = FileKind("a figure", _is_marked, (".png", ".svg", ".pdf"), InputError)
CONTACT_SHEET = FileKind("a contact sheet", is_ours, (".png", ".jpg", ".jpeg"))


def write_for_photo(
    folder: AnyPath,
    photo: AnyPath,
    ending: str,
    content: bytes,
    *,
    replace: bool = False,
    like: Path | None = None,
) -> Path:
    """Write a file named after a photo: ada-annotated.png or, if taken, ada-annotated-2.png."""
    stem, (kind, suffix) = name_stem(photo), os.path.splitext(ending)
    with CONTACT_SHEET.reporting(Path(folder)):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = Path(folder, f"{stem}-{kind}{f'-{number}' if number > 1 else ''}{suffix}")
            # The file system decides what is taken: only it knows if case and accents matter.
            with suppress(FileExistsError):
                path.touch(exist_ok=replace)
                break
    try:
        with CONTACT_SHEET.writing(path, replace=replace, like=like) as file:
            file.write(content)
    finally:
        if not path.stat().st_size:
            path.unlink()
    return path


def name_stem(photo: AnyPath) -> str:
    """Only an image's suffix goes: in subject01.happy, the ending is part of the name."""
    path = Path(photo)
    return portable(path.stem if has_image_suffix(path.name) else path.name) or "photo"
