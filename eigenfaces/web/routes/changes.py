"""Routes that change the model. Each answers as its command does, and adds the notices."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint

from eigenfaces.errors import EigenfacesError, collecting_notices
from eigenfaces.model.figure_folder import figure_formats
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.model.saved import enroll_into, update
from eigenfaces.plots.redraw import redraw_figures
from eigenfaces.runtime.progress import Progress
from eigenfaces.web import arguments, context
from eigenfaces.web.refusals import Answer, refusal

routes = Blueprint("changes", __name__)
_MOST_COMPONENTS = 1_000_000


@routes.post("/enroll")
def enroll() -> Answer:
    """As `eigenfaces enroll --json`, with the photos that were added."""
    path, name, face = context.live().path, arguments.new_name(), arguments.face()
    photos, filenames = arguments.photos()

    def work(progress: Progress) -> dict[str, Any]:
        done = enroll_into(
            path, name, photos, captions=filenames, face=face, create=True, progress=progress
        )
        added = done.model.photos(name)[-done.added :] if done.added else []  # oldest come first
        return done.to_dict() | {"photos": [photo.to_dict() for photo in added]}

    return _change(work)


@routes.post("/remove")
def remove() -> Answer:
    """As `eigenfaces remove --json`."""
    name, ids = arguments.name(), arguments.each_given("photo") or None
    return _update(lambda model, progress: model.remove(name, photo=ids, progress=progress))


@routes.post("/move")
def move() -> Answer:
    """As `eigenfaces move --json`."""
    photo, name = arguments.photo_id(), arguments.new_name()
    return _update(lambda model, progress: model.move(photo, name, progress=progress))


@routes.post("/confirm")
def confirm() -> Answer:
    """As `eigenfaces confirm --json`."""
    photo = arguments.photo_id()
    return _update(lambda model, progress: model.confirm(photo, progress=progress))


@routes.post("/rename")
def rename() -> Answer:
    """As `eigenfaces rename --json`."""
    old, new, merge = arguments.name("old"), arguments.new_name("new"), arguments.flag("merge")
    return _update(lambda model, progress: model.rename(old, new, merge=merge, progress=progress))


@routes.post("/refit")
def refit() -> Answer:
    """As `eigenfaces refit --json`."""
    options: dict[str, Any] = {
        "recipe": arguments.given("recipe"),
        "metric": arguments.given("metric"),
        "detector": arguments.given("detector"),
        "variance": arguments.share("variance"),
        "far": arguments.share("far"),
        "n_components": arguments.whole_number("components", 1, _MOST_COMPONENTS),
        "skip_components": arguments.whole_number("skip_components", 0, _MOST_COMPONENTS),
    }
    chosen = {key: value for key, value in options.items() if value is not None}
    return _update(lambda model, progress: model.refit(**chosen, progress=progress))


def _update(change: Callable[[Recognizer, Progress], Recognizer]) -> Answer:
    path = context.live().path

    def work(progress: Progress) -> dict[str, Any]:
        formats = figure_formats(path)  # a removal deletes the figures before it is saved
        model = update(path, lambda model: change(model, progress))
        redraw_figures(model, path, progress, formats)
        return model.info()

    return _change(work)


def _change(work: Callable[[Progress], dict[str, Any]]) -> Answer:
    def noting(progress: Progress) -> Answer:
        with collecting_notices() as notices:
            try:
                answer, status = work(progress), 200
            except EigenfacesError as error:  # the notices say what was wrong with each photo
                answer, status = refusal(error)
        told = [{"message": str(each), "path": each.path and str(each.path)} for each in notices]
        return answer | {"notices": told}, status

    return context.workers().change(noting)
