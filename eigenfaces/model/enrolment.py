"""Find, in one person's photos, the faces that a model does not have yet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from eigenfaces.detection.aligner import check_detector
from eigenfaces.errors import NoFaceError, notify
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.matrix import Faces, Skipped, id_from, notify_skipped
from eigenfaces.faces.photos import photos_of
from eigenfaces.faces.survey import aligner_for
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import clean_name
from eigenfaces.model.identification import match_faces
from eigenfaces.model.trained import TrainedModel
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent


def new_faces(
    model: TrainedModel,
    name: str,
    photos: ImageSource | Sequence[ImageSource],
    *,
    detector: str = "auto",
    face: int | None = None,
    captions: Sequence[str] | None = None,
    progress: Progress = silent,
) -> tuple[Faces, str | None]:
    """The faces to enrol and, for a newcomer, whom they are taken for.

    The options are those of `Recognizer.enroll`. `captions` are what messages call photos that are
    not files.
    """
    check_detector(detector)
    face = None if face is None else whole_number(face, "face", 1)
    named = photos_of(name := clean_name(name), photos, captions)
    # With nobody enrolled, these photos decide the alignment.
    aligner = model.aligner(detector) if model.names else aligner_for(named, None, detector)
    enrolled = model.faces if model.names else Faces.none(aligner.alignment)
    new = face_matrix(named, aligner, progress, beside=enrolled, face=face)
    if not len(new):
        first = new.skipped[0] if new.skipped else None
        raise NoFaceError(
            f"nobody was enrolled: {first.reason if first else 'there are no photos'}; "
            f"give a clear photo of {name}",
            command=first.command if first else None,
        )
    new = _not_yet_in(enrolled, new)
    return new, _taken_for(model, new) if model.names and name not in model.names else None


def _not_yet_in(enrolled: Faces, new: Faces) -> Faces:
    """The new faces, less those that are enrolled already or come twice."""
    owners = dict(zip(enrolled.fingerprints(), enrolled.labels, strict=True))
    by_id = dict(zip(enrolled.ids, enrolled.labels, strict=True))  # as before any resizing
    keep, repeats = [], []
    for index, fingerprint in enumerate(new.fingerprints()):
        path, name = new.paths[index], new.labels[index]
        if owner := owners.get(fingerprint) or by_id.get(id_from(fingerprint)):
            repeats.append(Skipped(path, name, f"{path} is already enrolled, as {owner}"))
        else:
            owners[fingerprint] = name
            keep.append(index)
    notify_skipped(repeats)
    return replace(new.select(keep), skipped=(*new.skipped, *repeats))


def _taken_for(model: TrainedModel, new: Faces) -> str | None:
    """Whom a newcomer's photos are taken for, if anyone, with a notice."""
    matches = match_faces(model, new.aligned(), top=1)
    votes = Counter(match.name for match in matches if match.name)
    if not votes:
        return None
    ((other, count),) = votes.most_common(1)
    notify(
        f"{new.labels[0]} looks like {other}, who is already enrolled, in {count} of "
        f"{len(new)} photos; if they are one person, merge them",
        command="eigenfaces rename --merge",
    )
    return other
