"""Which of the faces in a photo are wanted: all, the main one, or its person's?

`every_face` and `candidates` are what `scan` takes as `choose`.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import NoFaceError, Notice, notify_all
from eigenfaces.faces.matrix import Faces, Skipped, fingerprint, notify_skipped
from eigenfaces.faces.photos import Scanned
from eigenfaces.io.boxes import Box, in_words, is_same_face
from eigenfaces.runtime.wording import count

_MOST_FACES = 30  # in one photo, among which its person is sought
_MOST_COMPARED = 5  # of the person's other photos
_CLEARLY = 0.1  # a cosine: about one standard deviation of strangers'
_BY_NUMBER = "eigenfaces enroll --face N"


def every_face(found: Scanned) -> list[AlignedFace]:
    """All of them, largest first. A blank picture has none."""
    return _not_blank(found, found.faces)


def candidates(found: Scanned, number: int | None = None) -> list[AlignedFace]:
    """The face in the photo's box, or with this number, or else all of them, the main one first."""
    faces, path = found.faces, found.photo.path
    if box := found.photo.box:
        faces = [min(faces, key=lambda face: math.dist(_centre(face.box), _centre(box)))]
        if not is_same_face(faces[0].box, box):
            raise NoFaceError(f"{path} has no face in the box {in_words(box)}")
    if number:
        if number > len(faces):
            raise NoFaceError(
                f"{path} has {count(len(faces), 'face')}, so there is no face {number}"
            )
        faces = [faces[number - 1]]
    return _not_blank(found, sorted(faces, key=lambda face: -face.prominence))


def _not_blank(found: Scanned, faces: list[AlignedFace]) -> list[AlignedFace]:
    if faces[0].image.min() == faces[0].image.max():
        raise NoFaceError(f"{found.photo.path} is blank")
    return faces


def _centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def with_own_faces(
    faces: Faces, crowded: Mapping[int, list[AlignedFace]], enrolled: Faces
) -> Faces:
    """Put in each crowded column the candidate that is its person, or else skip the photo."""
    claims = [
        _Claim(faces.labels[at], np.array([face.image for face in found[:_MOST_FACES]]))
        for at, found in crowded.items()
    ]
    is_alone = [at not in crowded for at in range(len(faces))]
    choices = _settle(claims, enrolled.joined(faces.select(is_alone)))
    matrix, kept, skipped, notices = faces.matrix.copy("F"), np.ones(len(faces), bool), [], []
    keys = list(faces.keys)
    for (at, found), choice in zip(crowded.items(), choices, strict=True):
        path, name = faces.paths[at], faces.labels[at]
        if choice is None:
            reason = (
                f"{path} has {len(found)} faces and is filed under another name too, and nothing "
                f"shows which is {name}; add a photo of {name} alone, or enrol one face by its "
                "number"
            )
            skipped.append(Skipped(path, name, reason, command=_BY_NUMBER))
            kept[at] = False
            continue
        face = found[choice]
        matrix[:, at], keys[at] = face.image.ravel(), face.key
        message = (
            f"{path} has {len(found)} faces; the one of {in_words(face.box)} was taken for "
            f"{name}, and another can be enrolled by its number"
        )
        notices.append(Notice(message, path, _BY_NUMBER))
    notify_all(notices, "photos have several faces; the one that best fits its person was used")
    notify_skipped(skipped)
    chosen = replace(faces, matrix=matrix, keys=tuple(keys)).select(kept)
    return replace(chosen, skipped=(*faces.skipped, *skipped))


@dataclass(frozen=True, eq=False)
class _Claim:
    """A name, and the uint8 faces in a photo that is filed under it, the main one first."""

    name: str
    faces: np.ndarray


def _settle(claims: Sequence[_Claim], sure: Faces) -> list[int | None]:
    """For each claim, which face is that person, or None if nothing shows it.

    It is the face most like the person's `sure` faces. Without any, it is the one most like some
    face in their other photos, or else the main one. But where one photo is filed under several
    names, such guesses would give a face two of them. There, only sure faces tell, and elimination.
    """
    from eigenfaces.features.face_space import identity_rows

    ends = np.cumsum([len(claim.faces) for claim in claims])
    rows = np.split(identity_rows(np.concatenate([claim.faces for claim in claims])), ends[:-1])
    by_photo, by_name, own = defaultdict(list), defaultdict(list), defaultdict(list)
    for index, claim in enumerate(claims):
        by_photo[fingerprint(claim.faces[0])].append(index)
        by_name[claim.name].append(index)
    for index, name in enumerate(sure.labels):
        own[name].append(index)
    known = {name: identity_rows(sure.images[own[name][:_MOST_COMPARED]]) for name in by_name}
    owners = dict(zip(sure.fingerprints(), sure.labels, strict=True))

    def fits(index: int) -> np.ndarray:
        name = claims[index].name
        others = [rows[each] for each in by_name[name][: _MOST_COMPARED + 1] if each != index]
        others = list(known[name][:, np.newaxis]) or others
        fit = np.zeros(len(rows[index]))
        for other in others:
            fit += (rows[index] @ other.T).max(axis=1) / len(others)
        fit[0] += _CLEARLY
        return fit

    choices: list[int | None] = [None] * len(claims)
    for indices in by_photo.values():
        taken = [owners.get(fingerprint(face)) for face in claims[indices[0]].faces]
        names = {claims[index].name: fits(index) for index in indices}
        if len({*names, *taken} - {None}) == 1:
            chosen = {name: int(fit.argmax()) for name, fit in names.items()}
        else:
            told = {name: fit for name, fit in names.items() if len(known[name])}
            chosen = _share_out(told, set(names) - set(told), taken)
        for index in indices:
            choices[index] = chosen.get(claims[index].name)
    return choices


def _share_out(
    fits: Mapping[str, np.ndarray], untold: set[str], owners: list[str | None]
) -> dict[str, int]:
    """Give free faces to names, the best fit first, and a last face to a last name."""
    chosen = {name: face for face, name in enumerate(owners) if name}
    free = {face for face, name in enumerate(owners) if not name}
    offers = [(fit[face], name, face) for name, fit in fits.items() for face in free]
    for _, name, face in sorted(offers, reverse=True):
        if name not in chosen and face in free:
            chosen[name] = face
            free.remove(face)
    if len(untold) == len(free) == 1:
        chosen[untold.pop()] = free.pop()
    return chosen
