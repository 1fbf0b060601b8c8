"""Routes that look at photos, and keep nothing of them."""

from typing import Any

from flask import Blueprint, request

from eigenfaces.archive import find as finding
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import ImageError
from eigenfaces.matching.results import Match
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.web import arguments, context, pictures

routes = Blueprint("recognition", __name__)
_MAX_RANK = 100
_MOST_FOUND = 1000


@routes.post("/recognize")
def recognize() -> tuple[dict[str, Any], int]:
    """As one line of `eigenfaces recognize --json`."""
    top = arguments.whole_number("top", 1, _MAX_RANK) or 3
    far, person = arguments.share("far"), arguments.given("person")
    explain = arguments.flag("explain")
    photo, filename = arguments.photo()
    model = context.model_or_empty() if arguments.flag("allow_missing") else context.model()
    try:
        matches = context.workers().read(
            lambda: model.recognize(photo, top=top, far=far, person=person, caption=filename)
        )
    except ImageError as error:
        return {"path": filename, "error": str(error), "faces": []}, 400
    faces = [match.to_dict() for match in matches]
    if explain:
        for face, match in zip(faces, matches, strict=True):
            shown = pictures.explanation_pictures(model.explain(match))
            face["explanation"] = shown | _decisions(model, match)
    return {"path": filename, "error": None, "faces": faces}, 200


@routes.post("/find")
def find() -> dict[str, Any]:
    """The lines of `eigenfaces find --json`, and the photos that could not be read."""
    top = arguments.whole_number("top", 1, _MOST_FOUND) or 20
    far, with_pictures = arguments.share("far"), arguments.flag("pictures")
    photos, filenames = arguments.photos()
    options: dict[str, Any] = {"top": top, "far": far, "captions": filenames}
    wanted: str | bytes
    if "like" in request.files:
        wanted, options["face"] = arguments.photo("like")[0], arguments.face()
    else:
        wanted, options["model"] = arguments.name(), context.model()
        options["model"].photos(wanted)  # refuses any other name, which `find` would try as a path
    search = context.workers().read(lambda: finding.find(wanted, photos, **options))
    faces = [each.to_dict() for each in search.found]
    if with_pictures:
        for face, each in zip(faces, search.found, strict=True):
            face |= {"image": pictures.png_url(each.match.face), "probably": each.match.probably}
    return {"faces": faces, "skipped": [each.to_dict() for each in search.skipped]}


@routes.post("/preview")
def preview() -> dict[str, Any]:
    """A photo as the recogniser sees it, since browsers cannot show PGM, TIFF or HEIC."""
    photo, filename = arguments.photo()
    return context.workers().read(lambda: pictures.preview(photo, filename))


def _decisions(model: Recognizer, match: Match) -> dict[str, Any]:
    """The face's key, its id if it is enrolled, and whom it is not: null stands for anyone."""
    rejected = [each.name for each in model.memory.about(match.key)]
    places = model.places_of(AlignedFace(match.face, match.box, key=match.key))
    ids = [model.faces.ids[at] for at in places if model.faces.labels[at] not in rejected]
    return {"photo": next(iter(ids), None), "key": match.key, "rejected": rejected}
