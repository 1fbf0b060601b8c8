"""Tell the user what a fit found."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from eigenfaces.errors import InputError, Notice, notify, notify_all
from eigenfaces.faces.matrix import Faces
from eigenfaces.model.trained import TrainedModel
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.wording import count

_NOTABLE_COPIES = 0.1  # of the photos
_is_kept = ContextVar("is_kept", default=True)


def remark_on(model: TrainedModel, earlier: TrainedModel | None) -> None:
    """Give a notice of each finding that an `earlier` model did not have too."""
    if not _is_kept.get():
        return
    faces, recipe = model.faces, model.settings.recipe
    if earlier and model.settings.follows_gallery and recipe != earlier.settings.recipe:
        notify(f"the recipe is now {recipe}, which suits the photos that are enrolled")
    told = {earlier.faces.ids[index] for index in earlier.doubts} if earlier else set()
    new = {at: doubt for at, doubt in model.doubts.items() if faces.ids[at] not in told}
    asked = faces.questioned - earlier.faces.questioned if earlier else ()
    if batch := [at for at in new if faces.keys[at] in asked]:
        notify(
            f"{count(len(batch), 'new photo')} may not be {faces.labels[batch[0]]}, and will give "
            "nobody a name until confirmed; if it is someone else, move or remove them",
            command=f"eigenfaces confirm {' '.join(faces.ids[at] for at in batch)}",
        )
    notify_all(
        [
            Notice(
                f"{faces.paths[at]} (photo {faces.ids[at]}) gives nobody a name until it is moved "
                f"or confirmed: {doubt.sentence[0].lower()}{doubt.sentence[1:-1]}",
                faces.paths[at],
            )
            for at, doubt in new.items()
            if at not in batch
        ],
        "photos are doubted, and give nobody a name until they are moved or confirmed",
        command="eigenfaces photos",
    )
    for one, other in sorted(set(model.duplicates) - set(earlier.duplicates if earlier else ())):
        notify(
            f"{one} and {other} look like one person; if they are, merge them",
            command="eigenfaces rename --merge",
        )
    copies = _n_copies(model)
    if copies > max(_NOTABLE_COPIES * len(faces), _n_copies(earlier) if earlier else 0):
        notify(
            f"{copies:,} of the {len(faces):,} photos are near copies of others, and count as one "
            "with them; photos from other occasions would teach more"
        )
    if model.n_fitted < len(faces) and not (earlier and earlier.n_fitted < len(earlier.faces)):
        notify(
            f"the eigenfaces were fitted to a balanced sample of {model.n_fitted:,} of the "
            f"{len(faces):,} faces, and all of them were enrolled"
        )


def remark_on_recipe(settings: Settings, faces: Faces, *, was_open: bool) -> None:
    """Say so if the choice of recipe `was_open`, and an option took it from the one for photos."""
    if was_open and not settings.follows_gallery and faces.from_photos:
        notify(
            f"an option of the eigenfaces was given, so the recipe is {settings.recipe}; "
            f"{FOR_PHOTOS} does better on photos, but matches without them",
            command=f"--recipe {FOR_PHOTOS}",
        )


@contextmanager
def never_saved() -> Iterator[None]:
    """Make no remarks meanwhile: nobody can mend the gallery of a model that is only tried."""
    token = _is_kept.set(False)
    try:
        yield
    finally:
        _is_kept.reset(token)


def require_people(model: TrainedModel, source: object) -> None:
    """Refuse a model whose names are not people's."""
    if model.calibration.at_chance:
        raise InputError(
            f"the folders or names in {source}, such as {' and '.join(model.names[:2])}, do not "
            "seem to be people, as their faces cannot be told apart; sort the photos by person "
            "first, or name a recipe to train all the same",
            command=f"eigenfaces group {source} --output people",
        )


def _n_copies(model: TrainedModel) -> int:
    return len(set(model.gallery.omitted) - set(model.doubts))
