"""Routes that look at photos, and keep nothing of them."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from flask import Blueprint, request

from eigenfaces.archive import find as finding
from eigenfaces.archive.clustering import cluster, name_groups
from eigenfaces.errors import ImageError
from eigenfaces.faces.matrix import fingerprint
from eigenfaces.faces.scan import scan_one
from eigenfaces.features.face_space import N_IDENTITY, identity_rows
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
    explain, with_identity = arguments.flag("explain"), arguments.flag("identity")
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
            enrolled = {"photo": _enrolled_as(model, match.face)}
            face["explanation"] = pictures.explanation_pictures(model.explain(match)) | enrolled
    if with_identity and matches:
        images = np.array([match.face for match in matches])
        rows = context.workers().read(lambda: identity_rows(images))
        for face, row in zip(faces, rows.tolist(), strict=True):
            face["identity"] = row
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


@routes.post("/match")
def match_again() -> dict[str, Any]:
    """The answers for faces that `recognize` aligned, which spares reading their photos again."""
    person, model = arguments.given("person"), context.model_or_empty()
    contents, aligner = arguments.data_urls("face"), model.aligner("none")

    def work() -> list[Match]:
        faces = [scan_one(each, aligner)[0] for each in contents]
        return model.match(faces, top=1, person=person)

    return {
        "faces": [
            match.to_dict() | {"explanation": {"photo": _enrolled_as(model, match.face)}}
            for match in context.workers().read(work)
        ]
    }


@routes.post("/group")
def group() -> dict[str, Any]:
    """The groups among faces that `recognize` described. Each lists its least typical first."""
    rows, photos, names = arguments.described_faces(N_IDENTITY)
    named = [SimpleNamespace(name=name) for name in names]
    groups = context.workers().read(lambda: name_groups(cluster(rows, photos), named, photos))
    typicality = [rows[faces] @ rows[faces].mean(axis=0) for _, faces in groups]
    return {
        "groups": [
            {"name": name, "faces": faces[cosines.argsort()].tolist()}
            for (name, faces), cosines in zip(groups, typicality, strict=True)
        ],
        "ungrouped": len(rows) - sum(len(faces) for _, faces in groups),
    }


@routes.post("/preview")
def preview() -> dict[str, Any]:
    """A photo as the recogniser sees it, since browsers cannot show PGM, TIFF or HEIC."""
    photo, filename = arguments.photo()
    return context.workers().read(lambda: pictures.preview(photo, filename))


def _enrolled_as(model: Recognizer, face: np.ndarray) -> str | None:
    """The id of the enrolled photo that has this very face."""
    enrolled, own = model.faces.fingerprints() if model.has_faces else [], fingerprint(face)
    return model.faces.ids[enrolled.index(own)] if own in enrolled else None
