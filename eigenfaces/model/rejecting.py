"""Find, in photos and in the pictures of a group, the faces that a user means to reject."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import ImageError, NoFaceError, Notice, notify_all
from eigenfaces.faces.choosing import candidates
from eigenfaces.faces.keys import cut_from, is_cut_out, with_keys
from eigenfaces.faces.matrix import Skipped
from eigenfaces.faces.photos import Scanned, photos_of
from eigenfaces.faces.scan import read_picture, scan
from eigenfaces.io.atomic import is_our_photo
from eigenfaces.io.boxes import in_words
from eigenfaces.io.collections import Photo
from eigenfaces.io.images import ImageSource
from eigenfaces.model.identification import match_faces
from eigenfaces.model.memory import Rejection
from eigenfaces.model.trained import TrainedModel
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread


class Meant(NamedTuple):
    """The rejections, the photos that gave none, and the keys of any enrolled faces, by index."""

    rejections: list[Rejection]
    skipped: list[Skipped]
    enrolled: dict[int, str]


def faces_meant(
    model: TrainedModel,
    photos: ImageSource | Sequence[ImageSource],
    *,
    name: str | None = None,
    face: int | None = None,
    detector: str = "auto",
    thorough: bool = False,
    progress: Progress = silent,
) -> Meant:
    """One face from each picture. The options are those of `Recognizer.reject`."""
    name = None if name is None else model.names[model.person(name)]
    face = None if face is None else whole_number(face, "face", 1)
    meant, notices = Meant([], [], {}), list[Notice]()
    marks = [(photo, _mark_of(photo)) for photo in photos_of("", photos)]
    meant.rejections.extend(Rejection(key, name, _file(photo)) for photo, key in marks if key)

    def choose(found: Scanned) -> list[AlignedFace]:
        faces, path = candidates(found, face), found.photo.path
        if is_cut_out(path):
            raise NoFaceError(
                f"{path} does not say which photo it was cut from; give that photo, or group again"
            )
        if is_our_photo(path):  # a snapshot is of its main face
            return faces[:1]
        named = _taken_for(model, faces, name) if name and not face else []
        if name and not (face or named or thorough):  # a thorough `tag` may have named another
            picture = read_picture(found.photo)
            every = with_keys(aligner.faces(picture, thorough=True), picture)
            if named := _taken_for(model, every, name):
                faces = every
        if len(faces) == 1:
            return faces
        if len(named) == 1:
            where = in_words(named[0].box)
            message = f"{path} has {len(faces)} faces; only the one of {where} passed for {name}"
            notices.append(Notice(message, path))
            return named
        raise NoFaceError(
            f"{path} has {len(faces)} faces; say which, by its place in the list that `recognize` "
            "gives",
            command="--face N",
        )

    others, aligner = [photo for photo, key in marks if not key], model.aligner(detector)
    with one_blas_thread():
        for found in scan(others, aligner, choose=choose, thorough=thorough, progress=progress):
            if found.error:
                meant.skipped.append(found.as_skipped())
            for each in found.faces:
                meant.rejections.append(Rejection(each.key, name, _file(found.photo)))
                meant.enrolled.update(dict.fromkeys(model.places_of(each), each.key))
    notify_all(notices, f"photos have several faces, of which only one passed for {name}")
    return meant


def _mark_of(photo: Photo) -> str | None:
    """A cut-out needs no detector, so none of a group's faces is missed."""
    if photo.image is None and is_our_photo(photo.path):
        with suppress(ImageError):  # the scan reports it
            return cut_from(read_picture(photo))
    return None


def _file(photo: Photo) -> Path | None:
    return photo.path if photo.image is None else None


def _taken_for(model: TrainedModel, faces: list[AlignedFace], name: str) -> list[AlignedFace]:
    """Those that the model gives this name, even probably, or that are rejected as it already."""
    answers = zip(faces, match_faces(model, faces, top=1), strict=True)
    return [face for face, x in answers if name in (x.name, x.probably, *x.is_not)]
