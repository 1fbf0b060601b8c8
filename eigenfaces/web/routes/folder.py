"""Routes that show the served folder: its faces, as the model and the user have judged them."""

from typing import Any

from flask import Blueprint, Response, send_file
from werkzeug.exceptions import NotFound

from eigenfaces.archive.find import Found
from eigenfaces.archive.groups import Group
from eigenfaces.archive.judging import what_to_expect
from eigenfaces.archive.naming import name_groups
from eigenfaces.io.names import printable
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress
from eigenfaces.web import arguments, context, downloads, pictures
from eigenfaces.web.changing import change_model
from eigenfaces.web.contents import Contents, Sighting
from eigenfaces.web.refusals import Answer
from eigenfaces.web.splits import Splits

routes = Blueprint("folder", __name__, url_prefix="/folder")
_HEADINGS = {"rejected": "you said no", "not a face": "unlikely"}


@routes.get("/groups")
def groups() -> dict[str, Any]:
    """The groups, each with its least typical face first, and the faces in none."""
    model, contents = context.model_or_empty(), context.contents()
    faces = {id: _described(each, model) for id, each in contents.faces.items()}
    base, listed, placed = Splits(context.live().path).applied(contents.groups), [], set()
    for number, (group, named) in enumerate(
        zip(base, _named(model, contents, base), strict=True), 1
    ):
        own = [faces[each.id] for each in contents.faces_of(group)]
        if all(None in face["rejected"] for face in own):
            continue
        person = named and named.name
        name = person if any(face["enrolled"] == person for face in own) else None
        entry = {"id": own[0]["id"], "number": number, "name": name, "guess": person}
        listed.append(entry | {"dismissed": named is None, "faces": own[::-1]})
        placed |= {face["id"] for face in own if not person or person not in face["rejected"]}
    ungrouped = [
        face
        for id, face in faces.items()
        if contents.faces[id].is_face
        and not (id in placed or face["enrolled"] or None in face["rejected"])
    ]
    totals = {"photos": len(contents), "faces": len(faces), "notices": contents.notices}
    return totals | {"groups": listed, "ungrouped": ungrouped}


@routes.get("/find")
def find() -> dict[str, Any]:
    """Every face with the answer that `eigenfaces find` gives it, the likeliest first."""
    name, model, contents = arguments.name(), context.model(), context.contents()
    found, expected_wrong = _search(model, contents, name)
    faces = [_described(contents.at(each.path, each.match.box), model) for each in found]
    for face, each in zip(faces, found, strict=True):
        face["answer"] = _HEADINGS.get(each.answer, each.answer)
    expectation = what_to_expect(sum(x.answer == "yes" for x in found), expected_wrong, "answer")
    totals = {"photos": len(contents), "notices": contents.notices}
    return totals | {"faces": faces, "expectation": expectation}


@routes.get("/photos.<any(zip, csv):kind>")
def download(kind: str) -> Response:
    """The photos of every "yes" for a person, or their list."""
    name, collection = arguments.name(), context.collection()
    found, _ = _search(context.model(), context.contents(), name)
    theirs = [each for each in found if each.answer == "yes" and collection.holds(each.path)]
    if kind == "csv":
        return downloads.as_csv(name, theirs)
    return downloads.as_zip(name, [each.path for each in theirs], collection.folder)


@routes.get("/face.png")
def face() -> Response:
    """A face as it was aligned."""
    contents = context.contents()
    image = contents.aligned(contents.face(arguments.face_id())).image
    return Response(pictures.png(image), mimetype="image/png")


@routes.get("/photo")
def photo() -> Response:
    """The file that a face is in."""
    path = context.contents().face(arguments.face_id()).path
    if not context.collection().holds(path):
        raise NotFound(f"{printable(path)} is no longer in the folder; look for new photos")
    return send_file(path, "application/octet-stream", download_name="photo", etag=False)


@routes.post("/read")
def read() -> dict[str, Any]:
    """Start to read the folder again."""
    context.collection().follow(context.model_or_empty(), again=True)
    return {}


@routes.post("/split")
def split() -> Answer:
    """Cut a face's group in two."""
    collection, contents = context.collection(), context.contents()
    face, splits = contents.face(arguments.face_id()), Splits(context.live().path)

    def work(progress: Progress) -> dict[str, Any]:
        for group in splits.applied(contents.groups):
            if face in contents.faces_of(group):
                splits.add(group)
        collection.announce()
        return {}

    return change_model(work)


def _search(model: Recognizer, contents: Contents, name: str) -> tuple[list[Found], float | None]:
    judged = context.workers().search(lambda: contents.judged(model, name))
    found = [Found(each.photo.path, match) for each, matches in judged.photos for match in matches]
    return sorted(found, key=lambda each: each.match.distance), judged.expected_wrong


def _described(face: Sighting, model: Recognizer) -> dict[str, Any]:
    """Where a face is, whom it is enrolled as, and whom it is not: null stands for anyone."""
    rejected = [each.name for each in model.memory.about(face.key)]
    where = {"id": face.id, "path": face.shown_path, "box": face.box}
    return where | {"enrolled": face.owner_in(model), "rejected": rejected}


def _named(model: Recognizer, contents: Contents, groups: list[Group]) -> list[Group | None]:
    """Each group with its name, or None if it is dismissed. One by one, so that none are joined."""
    if not (model.names or model.rejections):
        return list(groups)
    judged = context.workers().search(lambda: contents.judged(model))
    by_path = {each[0].photo.path: each for each in judged.photos}
    named = (name_groups([x], [by_path[face.path] for face in x.faces], 1) for x in groups)
    return [next(iter(each), None) for each in named]
