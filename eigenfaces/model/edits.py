"""Which faces of a model file were enrolled or corrected since training."""

import re
from collections import Counter
from pathlib import Path
from unicodedata import normalize

from eigenfaces.model.container import ModelFile


def edited_faces(file: ModelFile) -> list[bool]:
    """Whether each face was enrolled, or had its name corrected, since training.

    Formats before 3 did not record it, but the paths show it.
    Training gives paths that go on from one source with the person's name or, for pixel data, with
    a number. Any other path counts as edited, which errs on the side of keeping it.
    """
    photos = file.photos()
    if file.version > 2 and "faces" in file.names:
        return file.read("edited", "b", (len(photos),)).tolist()
    sources = [_sources(name, path) for name, path in photos]
    commonest = {source for source, _ in Counter(s for own in sources for s in own).most_common(1)}
    return [commonest.isdisjoint(own) for own in sources]


def _sources(name: str, path: Path | None) -> list[str]:
    if path is None:
        return [""]
    text = normalize("NFC", path.as_posix())
    start = rf"(?<![^/]){re.escape(name)}(?![^\W_])|#\d+$"
    return [text[: found.start()] for found in re.finditer(start, text)]
