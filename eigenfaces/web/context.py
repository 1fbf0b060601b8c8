"""What every route works with."""

from flask import current_app, request
from werkzeug.exceptions import Conflict

from eigenfaces.model.recognizer import Recognizer
from eigenfaces.web import arguments
from eigenfaces.web.collection import Collection
from eigenfaces.web.contents import Contents, Sighting
from eigenfaces.web.history import History
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.workers import Workers


def live() -> LiveModel:
    """The model file that is served."""
    return current_app.config["MODEL"]


def workers() -> Workers:
    """The threads that do the heavy work."""
    return current_app.config["WORKERS"]


def model() -> Recognizer:
    """The current model. Numbers shift when it changes, so a request may insist on a version."""
    snapshot = live().snapshot()
    if request.args.get("version", snapshot.version) != snapshot.version:
        raise Conflict("the model has changed; fetch /api/gallery again")
    return snapshot.model


def model_or_empty() -> Recognizer:
    """The current model, or one of nobody while there is no file."""
    return model() if live().version() else live().model_or_empty()


def history() -> History:
    """The latest changes."""
    return current_app.config["HISTORY"]


def collection_if_any() -> Collection | None:
    """The folder that is served, if there is one."""
    return current_app.config["COLLECTION"]


def collection() -> Collection:
    """The folder that is served."""
    if not (served := collection_if_any()):
        raise Conflict("no folder is served; start again with `eigenfaces serve FOLDER`")
    return served


def contents() -> Contents:
    """What is in the folder."""
    return collection().contents(model_or_empty())


def sightings(key: str) -> list[Sighting]:
    """The faces of the folder whose ids a field gives."""
    ids = dict.fromkeys(arguments.each_given(key))
    return list(map(contents().face, ids)) if ids else []
