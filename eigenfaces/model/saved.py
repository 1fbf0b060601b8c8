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
from eigenfaces.faces.matrix import Faces, Skipped
from eigenfaces.io.images import ImageSource
from eigenfaces.matching.results import Doubt
from eigenfaces.model.api import empty_model, load, train
from eigenfaces.model.container import check_replaceable, locked, photos_held, reading
from eigenfaces.model.enrolment import new_faces
from eigenfaces.model.figure_folder import erase_figures
from eigenfaces.model.file import read_memory
from eigenfaces.model.holdout import score_held_out
from eigenfaces.model.overwrite_guard import OverwriteGuard
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.model.rejecting import faces_meant
from eigenfaces.model.remarks import require_people
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.wording import count, some_of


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
    `held_out` has their paths.
    """

    model: Recognizer
    skipped: tuple[Skipped, ...]
    holdout: dict[str, Any] | None
    held_out: tuple[Path, ...] = ()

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
        since training, or a person whose photos are gone. Also if it cannot be read, or if the
        source has someone who was removed from it. Its rejections are kept in any case.
    """
    path = Path(path)
    settings = {
        each.name: options.pop(each.name) for each in fields(Settings) if each.name in options
    }
    labels, from_tags = options.get("labels"), options.get("from_tags", False)
    labels_file = labels if isinstance(labels, str | os.PathLike) else source
    check_replaceable(path, replace=replace, inputs=[source, labels_file])
    if not replace and ((guard := OverwriteGuard(path)).photos or guard.memory.removed):
        guard.check_listing(_listing(source, **options))
    # Without `main_faces`, held-out photos would help to choose among faces.
    loaded = load_faces(source, main_faces=holdout > 0, progress=progress, **options)
    faces, held = loaded.hold_out(holdout) if holdout else (loaded, loaded.select([]))
    with locked(path):  # or someone could be enrolled between the check and the save
        if not replace:
            OverwriteGuard(path).check_faces(loaded, from_tags=from_tags)
        model = train(faces, progress=progress, **settings)
        if settings.get("recipe") is None:
            require_people(model, source)
        model = _save_afresh(path, model)
    scores = score_held_out(held, model, options.get("detector", "auto")) if len(held) else None
    return Training(model, faces.skipped, scores, tuple(held.paths))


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
    was started just now. `doubt` says why the photos may not be the person of that name.
    """

    model: Recognizer
    added: int
    skipped: tuple[Skipped, ...]
    looks_like: str | None
    created: bool = False
    doubt: Doubt | None = None

    def to_dict(self) -> dict[str, Any]:
        """The outcome as the command line prints it in JSON."""
        skipped = [each.to_dict() for each in self.skipped]
        outcome = {"added": self.added, "skipped": skipped, "looks_like": self.looks_like}
        return self.model.info() | outcome | {"doubt": self.doubt and self.doubt.sentence}


def enroll_into(
    path: str | os.PathLike[str],
    name: str,
    photos: ImageSource | Sequence[ImageSource] | Faces,
    *,
    refit: bool = True,
    face: int | None = None,
    detector: str = "auto",
    captions: Sequence[str] | None = None,
    create: bool = False,
    ask: Callable[[Doubt], bool] | None = None,
    progress: Progress = silent,
) -> Enrolment:
    """Enrol photos in a saved model, as `Recognizer.enroll` and `update` would, and report on it.

    `captions` are what messages call photos that are not files. With `create`, a missing model is
    started from these photos. If they do not look like the person of that name, `ask` is called
    once: True enrols them as confirmed, and False enrols none. Without it, they are doubted.
    """
    (check_replaceable if create else _check_readable)(Path(path))
    with locked(path):
        created = create and not os.path.exists(path)
        model = empty_model() if created else load(path)
        new, looks_like, doubt, taken_back = new_faces(
            model, name, photos, detector=detector, face=face, captions=captions, progress=progress
        )
        if doubt and ask and not ask(doubt):
            return Enrolment(model, 0, new.skipped, looks_like, created, doubt)
        model = model.without_rejections(taken_back, progress=progress).with_faces(
            new, refit=refit, confirmed=bool(doubt and ask), progress=progress
        )
        if created:
            _save_afresh(Path(path), model)
        elif len(new) or taken_back:
            model.save(path)
    if taken_back:
        notify(f"this takes back {count(len(set(taken_back)), 'rejection')}")
    return Enrolment(model, len(new), new.skipped, looks_like, created, doubt)


@dataclass(frozen=True)
class Rejecting:
    """What `reject_in` did: the model as saved, and how many rejections came or were taken back."""

    model: Recognizer
    changed: int
    skipped: tuple[Skipped, ...]
    created: bool

    def to_dict(self) -> dict[str, Any]:
        """The outcome as the command line prints it in JSON."""
        skipped = [each.to_dict() for each in self.skipped]
        return self.model.info() | {"changed": self.changed, "skipped": skipped}


def reject_in(
    path: str | os.PathLike[str],
    photos: ImageSource | Sequence[ImageSource],
    *,
    undo: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Rejecting:
    """As `update` with `Recognizer.reject`, whose options it takes. A missing model is started.

    With `undo`, the same rejections are taken back.
    """
    check_replaceable(Path(path))
    with locked(path):
        missing = not (undo or os.path.exists(path))
        before = empty_model() if missing else load(path)
        meant = faces_meant(before, photos, progress=progress, **options)
        change = Recognizer.without_rejections if undo else Recognizer.with_rejections
        model = change(before.with_keys(meant.enrolled), meant.rejections, progress=progress)
        if changed := abs(len(model.rejections) - len(before.rejections)):
            model.save(path)
    return Rejecting(model, changed, tuple(meant.skipped), missing and changed > 0)


def what_may_remain(path: Path, name: str) -> str:
    """Where someone who was removed from the model at `path` may still be seen, in words."""
    real = Path(os.path.realpath(path))
    copies = (each.with_stem(f"{each.stem}.before-train") for each in (path, real))
    backup = next(filter(os.path.exists, copies), "a *.before-train.npz from 0.1.0")
    return (
        f"{name} may still show in your photos and their sidecars (`eigenfaces tag FOLDER` takes "
        "out the names that it wrote), in an index, in the folders of `group`, in snapshots, "
        f"sheets and exports, and in copies of the model, such as {backup}"
    )


def _save_afresh(path: Path, model: Recognizer) -> Recognizer:
    """Put a new model in place of any at `path`, with its memory, and name whom it drops."""
    erase_figures(path)
    dropped, kept = [], set(model.names)
    memory = model.memory
    with suppress(ModelError), reading(path) as file:
        labels, memory = [name for name, _ in file.photos()], read_memory(file)
        dropped = [name for name in labels if name not in kept]
        if model.has_faces and "keys" in file.names:
            memory = memory.following(zip(file.read_json("keys"), labels, strict=True), model.faces)
    model = model.remembering(memory.of_people(kept), silent)
    model.save(path, replace=True)
    if dropped:
        notify(f"the new model drops {some_of(dropped)}")
    return model


def _check_readable(path: Path) -> None:
    """A wrong path should fail at once, and not be given a lock file."""
    with reading(path):
        pass
