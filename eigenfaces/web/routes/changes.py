"""Routes that change the model. Each answers as its command does, and adds the notices."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint
from werkzeug.exceptions import NotFound

from eigenfaces.errors import InputError, notify
from eigenfaces.io.names import clean_name
from eigenfaces.matching.results import Doubt
from eigenfaces.model.figure_folder import figure_formats
from eigenfaces.model.memory import Rejection
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.model.saved import enroll_into, update, what_may_remain
from eigenfaces.plots.redraw import redraw_figures
from eigenfaces.runtime.progress import Progress
from eigenfaces.web import arguments, context
from eigenfaces.web.changing import change_model
from eigenfaces.web.refusals import Answer

routes = Blueprint("changes", __name__)
_MOST_COMPONENTS = 1_000_000


@routes.post("/enroll")
def enroll() -> Answer:
    """As `eigenfaces enroll --json`, with the photos that were added."""
    path, name, face = context.live().path, arguments.new_name(), arguments.face()
    (photos, filenames), ask = arguments.photos(), _answer_to_a_doubt()

    def work(progress: Progress) -> dict[str, Any]:
        options: dict[str, Any] = {"captions": filenames, "face": face, "progress": progress}
        done = enroll_into(path, name, photos, create=True, ask=ask, **options)
        added = done.model.photos(name)[-done.added :] if done.added else []  # oldest come first
        return done.to_dict() | {"photos": [photo.to_dict() for photo in added]}

    return change_model(work)


@routes.post("/folder/enroll")
def enroll_from_folder() -> Answer:
    """Enrol each `face` of the folder. Each `other` was unticked, and so is not this person."""
    path, name, ask = context.live().path, clean_name(arguments.new_name()), _answer_to_a_doubt()
    if not (chosen := context.sightings("face")):
        raise InputError("the request names no face; send a form with a field called face")
    faces = context.contents().named(chosen, name)
    others = context.sightings("other")

    def work(progress: Progress) -> dict[str, Any]:
        done = enroll_into(path, name, faces, create=True, ask=ask, progress=progress)
        if done.added and others:
            # While their group had no name, they could only be set aside.
            model = done.model.without_rejections(Rejection(x.key) for x in others)
            model.with_rejections(Rejection(x.key, name, x.path) for x in others).save(path)
        return done.to_dict()

    return change_model(work)


@routes.post("/remove")
def remove() -> Answer:
    """As `eigenfaces remove --json`."""
    name, ids = arguments.name(), arguments.each_given("photo") or None
    path = context.live().path

    def without(model: Recognizer, progress: Progress) -> Recognizer:
        model = model.remove(name, photo=ids, progress=progress)
        if clean_name(name) not in model.names:
            notify(what_may_remain(path, name))
        return model

    return _update(without)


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


@routes.post("/undo")
def undo() -> Answer:
    """Take back the page's last action."""
    live, history, collection = context.live(), context.history(), context.collection_if_any()
    action = arguments.required("action", "names no action")

    def work(progress: Progress) -> dict[str, Any]:
        formats, after = figure_formats(live.path), live.model_or_empty()
        model = history.undo(action)
        if collection:
            collection.announce()  # it may have been a split
        if model and (model.labels, model.settings) != (after.labels, after.settings):
            redraw_figures(model, live.path, progress, formats)
        return {}

    return change_model(work)


@routes.get("/outcome")
def outcome() -> Answer:
    """The answer to a change again, in case it was lost on its way."""
    id, history = arguments.required("id", "names no change"), context.history()
    if not (answer := context.workers().change(lambda _: dict(history.answers).get(id))):
        raise NotFound("that change never arrived; send it again")
    return answer


def _answer_to_a_doubt() -> Callable[[Doubt], bool] | None:
    """`sure=0` enrols none of a doubted batch, so that the user can be asked. `sure=1` is a yes."""
    sure = arguments.whole_number("sure", 0, 1)
    return None if sure is None else lambda _: bool(sure)


def _update(change: Callable[[Recognizer, Progress], Recognizer]) -> Answer:
    path = context.live().path

    def work(progress: Progress) -> dict[str, Any]:
        formats = figure_formats(path)  # a removal deletes the figures before it is saved
        model = update(path, lambda model: change(model, progress))
        redraw_figures(model, path, progress, formats)
        return model.info()

    return change_model(work)
