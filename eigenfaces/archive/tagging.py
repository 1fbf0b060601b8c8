"""Write the names of known faces where photo software reads them."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenfaces.errors import ImageError, Notice, notify_all
from eigenfaces.faces.tags import Tags
from eigenfaces.io.collections import Photo, find_images
from eigenfaces.io.xmp.sidecars import Namesakes
from eigenfaces.matching.results import Match
from eigenfaces.model.batch import HEAP_BATCH, check_model, recognize_all
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread


@dataclass(frozen=True)
class Tagged:
    """What `tag` did for one photo, or in a dry run would do.

    Attributes
    ----------
    path : Path
    sidecar : Path, or None if nobody was recognised or there is no such file
    names : tuple of str
        The people recognised, but for faces that the tags call someone else.
    added : tuple of str
        Those of them who were not tagged before.
    error : ImageError or None
        Why the photo was left as it was.
    """

    path: Path
    sidecar: Path | None = None
    names: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    error: ImageError | None = None

    def to_dict(self) -> dict[str, Any]:
        """The result as the command line prints it in JSON."""
        return {
            "path": str(self.path),
            "sidecar": self.sidecar and str(self.sidecar),
            "names": list(self.names),
            "added": list(self.added),
            "error": self.error and str(self.error),
        }


def tag(
    photos: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    model: Recognizer,
    dry_run: bool = False,
    far: float | None = None,
    detector: str = "auto",
    index: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> list[Tagged]:
    """Give each known face a region and a keyword in photo.jpg.xmp. No photo is changed.

    Parameters
    ----------
    photos : a file or folder, or a list of them
        One that cannot be tagged has an `error`, and the others are still done.
    dry_run : bool
        Write no sidecar.
    far, detector, index
        As for `find`.
    """
    check_model(model)
    heap, namesakes = list(map(Photo, find_images(photos))), Namesakes()
    tagged: list[Tagged] = []
    disputes: list[Notice] = []
    results = recognize_all(
        model,
        heap,
        far=far,
        detector=detector,
        batch=HEAP_BATCH,
        index=index,
        quiet=True,
        progress=progress,
        task="Tagging",
    )
    with one_blas_thread(), closing(results):
        for found, matches in results:
            path = found.photo.path
            if isinstance(found.error, ImageError):
                tagged.append(Tagged(path, error=found.error))
                continue
            try:
                tagged.append(_tag(Tags(path, namesakes), matches, dry_run, disputes))
            except ImageError as error:
                tagged.append(Tagged(path, error=error))
    notify_all(disputes, "faces keep their tags, although they look like someone else")
    return tagged


def _tag(tags: Tags, matches: list[Match], dry_run: bool, disputes: list[Notice]) -> Tagged:
    faces = []
    for match in matches:
        if match.name is None:
            continue
        name, given = match.name.strip(), tags.name_at(match.box)
        if given in (None, name):
            faces.append((name, match.box))
        else:
            message = f"a face in {tags.photo} keeps its tag, {given}, but looks like {name}"
            disputes.append(Notice(message, tags.photo))
    added = tags.add(faces, dry_run=dry_run)
    sidecar = tags.sidecar if added or (faces and os.path.exists(tags.sidecar)) else None
    return Tagged(tags.photo, sidecar, tuple(name for name, _ in faces), tuple(added))
