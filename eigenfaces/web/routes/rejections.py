"""Routes for the faces that a user says are not someone."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint

from eigenfaces.errors import InputError
from eigenfaces.faces.keys import ByFace
from eigenfaces.model.memory import Rejection
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress
from eigenfaces.web import arguments, context
from eigenfaces.web.changing import change_model
from eigenfaces.web.refusals import Answer

routes = Blueprint("rejections", __name__)


@routes.get("/rejections")
def rejections() -> dict[str, Any]:
    """Oldest first, each with the `id` of its face if that is in the folder."""
    collection = context.collection_if_any()
    faces = collection.faces() if collection else {}
    ids = ByFace([each.key for each in faces.values()], list(faces))
    listed = context.model_or_empty().rejections
    return {"rejections": [x.to_dict() | {"id": next(iter(ids[x.key]), None)} for x in listed]}


@routes.post("/reject")
def reject() -> Answer:
    """These faces are not `name` or, without one, nobody to be named."""
    return _revise(Recognizer.with_rejections)


@routes.post("/unreject")
def unreject() -> Answer:
    """Take that back."""
    return _revise(Recognizer.without_rejections)


def _revise(revised: Callable[..., Recognizer]) -> Answer:
    live, name = context.live(), arguments.given("name")
    keys, paths = arguments.each_given("key"), arguments.each_given("path")
    seen = [Path(path) if path else None for path in paths] or [None] * len(keys)
    given = [Rejection(each.key, name, each.path) for each in context.sightings("face")]
    if len(seen) != len(keys) or not (given or keys):
        raise InputError("give each face as its id in `face`, or as its `key` and its `path`")
    given += [Rejection(key, name, path) for key, path in zip(keys, seen, strict=True)]

    def work(progress: Progress) -> dict[str, Any]:
        before = live.model_or_empty()
        if (model := revised(before, given, progress=progress)) is not before:
            model.save(live.path)
        return model.info()

    return change_model(work)
