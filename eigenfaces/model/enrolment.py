"""Find, in one person's photos, the faces that a model does not have yet, and judge them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenfaces.detection.aligner import check_detector
from eigenfaces.errors import NoFaceError, notify
from eigenfaces.faces.keys import ByFace, picture_of
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.matrix import Faces, Skipped, id_from, notify_skipped
from eigenfaces.faces.photos import photos_of
from eigenfaces.faces.survey import aligner_for
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import clean_name
from eigenfaces.matching.results import PROBABLE_RATE, Doubt, Match
from eigenfaces.model.identification import match_faces
from eigenfaces.model.memory import Rejection
from eigenfaces.model.trained import TrainedModel
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.wording import count
from eigenfaces.training.audit import SMALLEST_JUDGED
from eigenfaces.training.fitting import fit_parts

_WITNESSES = 10  # of a person's latest photos, by which new ones are judged


class Intake(NamedTuple):
    """What one person's photos would bring to a model.

    Attributes
    ----------
    faces : Faces
        Those that are not enrolled yet. If there is a `doubt`, they are all `questioned`.
    looks_like : str or None
        Whom a newcomer is taken for.
    doubt : Doubt or None
        Why they may not be the person who has that name already.
    taken_back : list of Rejection
        What was said against these faces, enrolled already or not.
    """

    faces: Faces
    looks_like: str | None
    doubt: Doubt | None
    taken_back: list[Rejection]


def new_faces(
    model: TrainedModel,
    name: str,
    photos: ImageSource | Sequence[ImageSource] | Faces,
    *,
    detector: str = "auto",
    face: int | None = None,
    captions: Sequence[str] | None = None,
    progress: Progress = silent,
) -> Intake:
    """Read and judge one person's photos. The model is not changed.

    The options are those of `Recognizer.enroll`. `captions` are what messages call photos that are
    not files. `Faces` are taken as they are, so they must be aligned as the model's.
    """
    check_detector(detector)
    face = None if face is None else whole_number(face, "face", 1)
    name = clean_name(name)
    if isinstance(photos, Faces):
        return _intake(model, name, replace(photos, labels=[name] * len(photos)).with_ids())
    named = photos_of(name, photos, captions)
    # With nobody enrolled, these photos decide the alignment.
    aligner = model.aligner(detector) if model.names else aligner_for(named, None, detector)
    enrolled = model.faces if model.names else Faces.none(aligner.alignment)
    found = face_matrix(named, aligner, progress, beside=enrolled, face=face)
    if not len(found):
        first = found.skipped[0] if found.skipped else None
        raise NoFaceError(
            f"nobody was enrolled: {first.reason if first else 'there are no photos'}; "
            f"give a clear photo of {name}",
            command=first.command if first else None,
        )
    return _intake(model, name, found)


def _intake(model: TrainedModel, name: str, found: Faces) -> Intake:
    taken_back = [each for key in found.keys for each in model.memory.denying(key, name)]
    new = _not_yet_in(model.faces, found)
    if doubt := batch_doubt(model, new):
        new = replace(new, questioned=frozenset(new.keys))
    looks_like = _taken_for(model, new) if model.names and name not in model.names else None
    return Intake(new, looks_like, doubt, taken_back)


def batch_doubt(model: TrainedModel, new: Faces) -> Doubt | None:
    """Why new faces may not be the enrolled person whose name they all bear, if there is a reason.

    They are judged against the gallery as it is. Once they are in it, they vouch for each other,
    which a single face cannot do: that is left to the audit.
    """
    if not len(new) or (name := new.labels[0]) not in model.names:
        return None
    every = np.flatnonzero(model.gallery.people == model.person(name)).tolist()
    own = [at for at in every if at not in model.doubts] or every
    pictures, these = {picture_of(model.faces.keys[at]) for at in own}, count(len(new), "photo")
    if shared := sum(picture_of(key) in pictures for key in new.keys):
        return Doubt(f"Another face is enrolled as {name} in {shared} of the {these}.")
    if len(new) < 2 or min(model.shape) < SMALLEST_JUDGED:
        return None
    # The judge works in the shipped space, since to pixels a change of light is another person.
    witnesses = model.faces.select(own[-_WITNESSES:])
    judge = TrainedModel(**fit_parts(witnesses, Settings(FOR_PHOTOS), silent, {}, {}))
    judged, named = (match_faces(each, new.aligned(), top=1) for each in (judge, model))
    other, votes = _commonest_name(
        match
        for match, alone in zip(named, judged, strict=True)
        if match.name != name and (model.settings.recipe == FOR_PHOTOS or not alone.name)
    )
    if 2 * votes > len(new):
        return Doubt(f"{votes} of the {these} look like {other}, not {name}.", other)
    # A lone witness may differ from most photos of its own person, but hardly from all.
    unlike = sum((match.stranger_rate or 0) > PROBABLE_RATE for match in judged)
    if unlike == len(new) or (2 * unlike > len(new) and len(witnesses) > 1):
        return Doubt(f"{unlike} of the {these} do not look like {name}.")
    return None


def _commonest_name(matches: Iterable[Match]) -> tuple[str | None, int]:
    votes = Counter(match.name for match in matches if match.name)
    return votes.most_common(1)[0] if votes else (None, 0)


def _not_yet_in(enrolled: Faces, new: Faces) -> Faces:
    """The new faces, less those that are enrolled already or come twice."""
    owners = dict(zip(enrolled.fingerprints(), enrolled.labels, strict=True))
    by_id = dict(zip(enrolled.ids, enrolled.labels, strict=True))  # as before any resizing
    by_key = ByFace(enrolled.keys, enrolled.labels)  # as from a cut-out
    keep, repeats = [], []
    for index, fingerprint in enumerate(new.fingerprints()):
        path, name = new.paths[index], new.labels[index]
        by_pixels = owners.get(fingerprint) or by_id.get(id_from(fingerprint))
        if owner := by_pixels or min(by_key[new.keys[index]], default=None):
            repeats.append(Skipped(path, name, f"{path} is already enrolled, as {owner}"))
        else:
            owners[fingerprint] = name
            keep.append(index)
    notify_skipped(repeats)
    return replace(new.select(keep), skipped=(*new.skipped, *repeats))


def _taken_for(model: TrainedModel, new: Faces) -> str | None:
    """Whom a newcomer's photos are taken for, if anyone, with a notice."""
    other, votes = _commonest_name(match_faces(model, new.aligned(), top=1))
    if other:
        notify(
            f"{new.labels[0]} looks like {other}, who is already enrolled, in {votes} of "
            f"{len(new)} photos; if they are one person, merge them",
            command="eigenfaces rename --merge",
        )
    return other
