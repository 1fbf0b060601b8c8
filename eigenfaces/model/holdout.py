"""Test a model on photos that were loaded with its own, and then held out."""

import os
from typing import Any

from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.matrix import Faces
from eigenfaces.io.collections import Photo
from eigenfaces.model.recognizer import Recognizer


def score_held_out(held: Faces, model: Recognizer, detector: str) -> dict[str, Any]:
    """Rank-1, and the share named rightly. A photo in which recognition finds no face is a miss."""
    probes = as_recognised(held, model, detector)
    answers = list(zip(model.identify(probes, top=1), probes.labels, strict=True))
    return {
        "probes": len(held),
        "rank1": sum(match.candidates[0].name == name for match, name in answers) / len(held),
        "named_right": sum(match.name == name for match, name in answers) / len(held),
    }


def as_recognised(held: Faces, model: Recognizer, detector: str) -> Faces:
    """Align the faces again, as recognition would.

    Recognition cannot choose a face by its name, as loading does. And it aligns the face in a
    photo to suit a model's ready-made crops, which loading cannot.
    """
    if not all(map(os.path.isfile, held.paths)):
        return held
    photos = list(map(Photo, held.paths, held.labels))
    return face_matrix(photos, model.aligner(detector))
