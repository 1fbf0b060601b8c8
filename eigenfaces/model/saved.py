"""Train into a model's file, or change it, under its lock."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from eigenfaces.errors import InputError, ModelError, RecipeError, collecting_notices, notify
from eigenfaces.faces.loading import Source, load_faces, read_source
from eigenfaces.faces.matrix import Skipped
from eigenfaces.io.images import ImageSource
from eigenfaces.model.api import empty_model, load, train
from eigenfaces.model.container import check_replaceable, locked, photos_held, reading
from eigenfaces.model.enrolment import new_faces
from eigenfaces.model.figure_folder import erase_figures
from eigenfaces.model.holdout import score_held_out
from eigenfaces.model.overwrite_guard import OverwriteGuard
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.model.remarks import require_people
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.wording import some_of


def update(
    path: str | os.PathLike[str],
    change: Callable[[Recognizer], Recognizer],
    *,
    or_recipe: str | None = None,
) -> Recognizer:
    """Load a model, change it and save it under a lock, so that changes made at once all count.

    If the change takes out a face or a name, the figures beside the model are deleted first.
    If the model's recipe is not installed or does not work, `or_recipe` takes its place.

    Examples
    --------
    >>> update("models/eigenfaces.npz", lambda model: model.enroll("Ada", "photos/ada"))
    """
    _check_readable(Path(path))
    with locked(path):
        lost = None
        try:
            model = load(path)
        except RecipeError as error:
            if not or_recipe:
                raise
            model, lost = load(path, recipe=or_recipe), error.__cause__
        changed = change(model)
        if not isinstance(changed, Recognizer):
            raise InputError(
                f"the change gave {type(changed).__name__}, so {path} is as it was; "
                "make it return the new model"
            )
        if changed is not model or lost:
            changed.save(path)
    if lost:
        notify(f"the recipe is now {or_recipe}, as {str(lost).rpartition(';')[0]}")
    return changed


def remove_from(
    path: str | os.PathLike[str],
    name: str,
    *,
    photo: str | None = None,
    progress: Progress = silent,
) -> Recognizer:
    """As `update` with `Recognizer.remove`. Nobody has to stay for want of the model's recipe."""
    remove = partial(Recognizer.remove, name=name, photo=photo, progress=progress)
    return update(path, remove, or_recipe=FOR_PHOTOS)


@dataclass(frozen=True)
class Training:
    """What `train_into` did: the model as saved, and the photos that gave no face.

    If photos were held out, `holdout` has their number as "probes", and the shares of them that
    were nearest the right person ("rank1") and given the right name ("named_right").
    """

    model: Recognizer
    skipped: tuple[Skipped, ...]
    holdout: dict[str, Any] | None

    def to_dict(self) -> dict[str, Any]:
        """The outcome as the command line prints it in JSON."""
        skipped = [each.to_dict() for each in self.skipped]
        return self.model.info() | {"skipped": skipped, "holdout": self.holdout}


def train_into(
    path: str | os.PathLike[str],
    source: Source,
    *,
    holdout: int = 0,
    replace: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Training:
    """Train on a folder, a list or a file of pixels, and save the model in place of any at `path`.

    Parameters
    ----------
    holdout : int
        Leave out each person's last so many photos, and test on them. Everyone keeps at least one.
    replace : bool
        Go ahead although something would be lost.
    **options
        As for `train`.

    Raises
    ------
    ModelError
        If the old model holds what could not be had again: photos enrolled or names corrected
        since training, or a person whose photos are gone. Also if it cannot be read.
    """
    path = Path(path)
    settings = {
        each.name: options.pop(each.name) for each in fields(Settings) if each.name in options
    }
    labels, from_tags = options.get("labels"), options.get("from_tags", False)
    labels_file = labels if isinstance(labels, str | os.PathLike) else source
    check_replaceable(path, replace=replace, inputs=[source, labels_file])
    if not replace and (guard := OverwriteGuard(path)).photos:
        guard.check_listing(_listing(source, **options))
    # Without `main_faces`, held-out photos would help to choose among faces.
    loaded = load_faces(source, main_faces=holdout > 0, progress=progress, **options)
    faces, held = loaded.hold_out(holdout) if holdout else (loaded, loaded.select([]))
    with locked(path):  # or someone could be enrolled between the check and the save
        if not replace:
            OverwriteGuard(path).check_faces(loaded, from_tags=from_tags)
        model = train(faces, progress=progress, **settings)
        require_people(model, source)
        _save_afresh(path, model)
    scores = score_held_out(held, model, options.get("detector", "auto")) if len(held) else None
    return Training(model, faces.skipped, scores)


def _listing(
    source: Source, from_tags: bool = False, detector: str = "auto", **layout: Any
) -> list[tuple[str, Path]]:
    with collecting_notices():  # loading gives them again
        if from_tags:
            from eigenfaces.faces.tagged_photos import tagged_photos

            photos, _ = tagged_photos(source)
        else:
            photos = read_source(source, **layout)
    return [(photo.name, photo.path) for photo in photos]


def save_imported(path: Path, model: Recognizer, source: Path, *, replace: bool = False) -> None:
    """Save a model made from another program's file but, unless `replace`, over no faces."""
    check_replaceable(path, replace=replace, inputs=[source])
    with locked(path):
        exists = path.exists() and path.stat().st_size
        if exists and not replace and any(photo.path for photo in photos_held(path)):
            raise ModelError(
                f"{path} is a trained model, whose faces would be lost, so it was left alone; "
                "import to another path with --model, or replace it with --replace"
            )
        _save_afresh(path, model)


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
        model = empty_model() if created else load(path)
        new, looks_like = new_faces(
            model, name, photos, detector=detector, face=face, captions=captions, progress=progress
        )
        model = model.with_faces(new, refit=refit, progress=progress)
        if created:
            _save_afresh(Path(path), model)
        elif len(new):
            model.save(path)
    return Enrolment(model, len(new), new.skipped, looks_like, created)


def _save_afresh(path: Path, model: Recognizer) -> None:
    """Put a new model in place of whatever file is at `path`, and name anyone who is dropped."""
    erase_figures(path)
    dropped, kept = [], set(model.names)
    with suppress(ModelError):
        dropped = [name for name, _ in photos_held(path) if name not in kept]
    model.save(path, replace=True)
    if dropped:
        notify(f"the new model drops {some_of(dropped)}")


def _check_readable(path: Path) -> None:
    """A wrong path should fail at once, and not be given a lock file."""
    with reading(path):
        pass
