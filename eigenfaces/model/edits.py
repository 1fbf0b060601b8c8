"""Which faces of a model file were enrolled or corrected since training."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from eigenfaces.model.container import ModelFile, StoredPhoto


def edited_faces(file: ModelFile, photos: Sequence[StoredPhoto]) -> list[bool]:
    """Whether each face was enrolled, or had its name corrected, since training."""
    if file.version > 2:
        return file.read("edited", "b", (len(photos),)).tolist()
    return _edited_by_paths([each.name for each in photos], [each.path for each in photos])


def _edited_by_paths(labels: Sequence[str], paths: Sequence[Path | None]) -> list[bool]:
    """As `edited_faces`, for formats that did not record it.

    Training gives paths that go on from one source with the person's name or, for pixel data, with
    a number. Any other path counts as edited, which errs on the side of keeping it.
    """
    sources = [_sources(name, path) for name, path in zip(labels, paths, strict=True)]
    commonest = {source for source, _ in Counter(s for own in sources for s in own).most_common(1)}
    return [commonest.isdisjoint(own) for own in sources]


def _sources(name: str, path: Path | None) -> list[str]:
    if path is None:
        return [""]
    text = normalize("NFC", path.as_posix())
    start = rf"(?<![^/]){re.escape(name)}(?![^\W_])|#\d+$"
    return [text[: found.start()] for found in re.finditer(start, text)]
