"""Routes that describe the server and its model."""

import os
import shlex
from subprocess import list2cmdline
from typing import Any

import numpy as np
from flask import Blueprint, request

from eigenfaces.errors import ModelError
from eigenfaces.io.names import printable
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.web import arguments, context

routes = Blueprint("model", __name__)


@routes.get("/status")
def status() -> dict[str, Any]:
    """What the page polls: whether the model has changed, and how far a change has got."""
    live, collection, version, error = context.live(), context.collection_if_any(), None, None
    try:
        version = live.snapshot().version if live.version() else None
        if collection:
            collection.follow(context.model_or_empty())
    except ModelError as problem:
        error = str(problem) if live.version() else None  # having no model is not a fault
    options = ["--model", printable(live.path.absolute()), "--port", request.environ["SERVER_PORT"]]
    if collection:
        options.insert(0, printable(collection.folder))
        options += ["--index", printable(collection.index.absolute())] if collection.index else []
    join = list2cmdline if os.name == "nt" else shlex.join
    return {
        "model": printable(live.path),
        "command": join(["eigenfaces", "serve", *options]),
        "version": version,
        "error": error,
        "work": context.workers().progress,
        "upload_limit": request.max_content_length,
        "undo": context.history().undoable(),
        "folder": collection and collection.status(),
    }


@routes.get("/info")
def info() -> dict[str, Any]:
    """As `eigenfaces info --json`."""
    return context.model().info()


@routes.get("/photos")
def photos() -> dict[str, Any]:
    """As `eigenfaces photos --json`."""
    name = arguments.given("name")
    return context.model().listing(name)


@routes.get("/gallery")
def gallery() -> dict[str, Any]:
    """The info, and whose each face is and where it lies, all from one state of the model."""
    snapshot = context.live().snapshot()
    model = snapshot.model
    in_order = sorted(model.photos(), key=lambda photo: photo.index) if model.has_faces else []
    places, axes = _map(model)
    return model.info() | {
        "version": snapshot.version,
        "owners": model.gallery.people.tolist(),
        "photos": [photo.to_dict() | {"looks_like": photo.looks_like} for photo in in_order],
        "map": np.pad(places, [(0, 2 - len(places)), (0, 0)]).T.tolist(),
        "map_axes": axes,
        "takes_far": model.calibration.impostors is not None,
        "explained": model.space.explained.tolist(),
        "duplicates": model.duplicates,
    }


def _map(model: Recognizer) -> tuple[np.ndarray, str]:
    """Up to two coordinates for each face, of shape (2, n_samples), and what they are."""
    weights, space = model.gallery.weights, model.space
    if model.matches_eigenfaces:
        return weights[:2], "eigenfaces"
    # No feature of a texture leads the others, and two people's discriminant is only a line.
    if model.n_ranked < 2:
        leading = space.truncate(min(2, space.n_components))
        return leading.project(model.faces.matrix), "eigenfaces"
    return weights[:2], "matching"
