"""What every route works with."""

from functools import cache

from flask import current_app, request
from werkzeug.exceptions import Conflict

from eigenfaces.model.api import empty_model
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.workers import Workers

_empty_model = cache(empty_model)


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
    return model() if live().version() else _empty_model()
