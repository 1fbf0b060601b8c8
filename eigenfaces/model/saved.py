"""Change a saved model, under its lock."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenfaces.errors import InputError, ModelError, notify
from eigenfaces.faces.matrix import Skipped
from eigenfaces.io.images import ImageSource
from eigenfaces.model.api import empty_model, load
from eigenfaces.model.container import check_replaceable, locked, photos_held, reading
from eigenfaces.model.enrolment import enrol
from eigenfaces.model.figure_folder import erase_figures
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.wording import some_of


def update(path: str | os.PathLike[str], change: Callable[[Recognizer], Recognizer]) -> Recognizer:
    """Load a model, change it and save it under a lock, so that changes made at once all count.

    If the change takes out a face or a name, the figures beside the model are deleted first.

    Examples
    --------
    >>> update("models/eigenfaces.npz", lambda model: model.enroll("Ada", "photos/ada"))
    """
    _check_readable(Path(path))
    with locked(path):
        model = load(path)
        changed = change(model)
        if not isinstance(changed, Recognizer):
            raise InputError(
                f"the change gave {type(changed).__name__}, so {path} is as it was; "
                "make it return the new model"
            )
        if changed is not model:
            changed.save(path)
    return changed


def remove_from(
    path: str | os.PathLike[str],
    name: str,
    *,
    photo: str | None = None,
    progress: Progress = silent,
) -> Recognizer:
    """As `update` with `Recognizer.remove`."""
    return update(path, lambda model: model.remove(name, photo=photo, progress=progress))


def save_afresh(path: Path, model: Recognizer) -> None:
    """Put a new model in place of whatever file is at `path`, and name anyone who is dropped."""
    with locked(path):
        erase_figures(path)
        dropped, kept = [], set(model.names)
        with suppress(ModelError):
            dropped = [name for name, _ in photos_held(path) if name not in kept]
        model.save(path, replace=True)
    if dropped:
        notify(f"the new model drops {some_of(dropped)}")


@dataclass(frozen=True)
class Enrolment:
    """What `enroll_into` did: the model as saved, and what the caller may want to pass on.

    `looks_like` names an enrolled person whom a new one resembles. `created` says whether the model
    was started just now.
    """

    model: Recognizer
    added: int
    skipped: tuple[Skipped, ...]
    looks_like: str | None
    created: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The outcome as the command line prints it in JSON."""
        skipped = [each.to_dict() for each in self.skipped]
        outcome = {"added": self.added, "skipped": skipped, "looks_like": self.looks_like}
        return self.model.info() | outcome


def enroll_into(
    path: str | os.PathLike[str],
    name: str,
    photos: ImageSource | Sequence[ImageSource],
    *,
    refit: bool = True,
    face: int | None = None,
    detector: str = "auto",
    captions: Sequence[str] | None = None,
    create: bool = False,
    progress: Progress = silent,
) -> Enrolment:
    """Enrol photos in a saved model, as `Recognizer.enroll` and `update` would, and report on it.

    `captions` are what messages call photos that are not files. With `create`, a missing model is
    started from these photos.
    """
    (check_replaceable if create else _check_readable)(Path(path))
    with locked(path):
        created = create and not os.path.exists(path)
        done = enrol(
            empty_model() if created else load(path),
            name,
            photos,
            refit=refit,
            detector=detector,
            face=face,
            captions=captions,
            progress=progress,
        )
        if created:
            save_afresh(Path(path), done.model)
        elif len(done.new):
            done.model.save(path)
    return Enrolment(done.model, len(done.new), done.new.skipped, done.looks_like, created)


def _check_readable(path: Path) -> None:
    """A wrong path should fail at once, and not be given a lock file."""
    with reading(path):
        pass
