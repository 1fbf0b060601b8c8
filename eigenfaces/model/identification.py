"""From aligned faces to answers: who each one is, or whether two are one person."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import InputError, ModelError
from eigenfaces.features.face_classifier import are_faces
from eigenfaces.matching.calibration import Impostors
from eigenfaces.matching.results import (
    Candidate,
    Decision,
    Match,
    Verification,
    decide,
    finite_or_none,
    is_probable,
)
from eigenfaces.model.probes import as_images
from eigenfaces.model.trained import TrainedModel
from eigenfaces.recipes.recipe import check_far
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.threads import even_parts, in_threads

_BATCH = 32, 256  # the fewest and most faces that a thread matches at a time
_SEARCH_MARGIN = 1.5  # scales, by which moving a frame to suit the crops flatters strangers too
_SURELY_A_FACE = 1e-3  # a stranger rate: what is this like a sound face needs no classifier


def match_faces(
    model: TrainedModel,
    faces: Sequence[AlignedFace],
    *,
    top: int = 3,
    threshold: float | None = None,
    far: float | None = None,
    person: str | None = None,
    weights: np.ndarray | None = None,
) -> list[Match]:
    """Identify faces that `aligner()` cut: project them, rank the people, and decide.

    The options are those of `Recognizer.recognize`. `weights` spares weighing the faces.
    """
    whole_number(top, "top", 1)
    check_limit(model, threshold, far)
    gallery, impostors = model.gallery, model.calibration.impostors
    wanted = None if person is None else model.person(person)

    def match_batch(part: slice) -> list[Match]:
        batch = faces[part]
        images = as_images(np.array([face.image for face in batch], np.uint8), model.shape)
        if not model.names:
            nobody = map(_nobody, batch, _are_faces(batch, images, np.zeros(len(batch), bool)))
            return [_obeying(model, match, None) for match in nobody]
        given = None if weights is None else weights[:, part]
        probes = model.projection.probes(images, given)
        apart, scores = gallery.distances(probes.weights), gallery.scores(probes)
        # A fixed threshold asks for distances alone.
        owners = [model.enrolled_as(face) if threshold is None else None for face in batch]
        # The last key leads. Along one axis, most cosines tie.
        order = np.lexsort((-scores, apart, _precedence(model, batch, owners)))
        people = order[:, :top]
        if wanted is not None:
            people = np.take_along_axis(order, (order != wanted).argsort(kind="stable"), 1)[:, :top]
        indices, distances = gallery.nearest(probes.weights, people)
        scores = np.take_along_axis(scores, people[:, :1], 1)[:, 0]
        if impostors and model.imitates_crops:
            scores -= _SEARCH_MARGIN * impostors.scale * np.array([x.detected for x in batch])
        # No name rests on a doubted photo, or goes to someone when another is nearer.
        doubted = [threshold is None and each in model.doubts for each in indices[:, 0]]
        barred = (people[:, 0] != order[:, 0]) | doubted
        limits, rates = _judge(model, impostors, distances[:, 0], scores, threshold, far)
        limits = np.where(barred, np.minimum(limits, distances[:, 0]), limits)
        passed = _are_faces(batch, images, (rates < _SURELY_A_FACE) | (not model.tests_faces))
        names = [[model.names[each] for each in row] for row in people.tolist()]
        found = zip(names, distances.tolist(), indices.tolist(), strict=True)
        candidates = [tuple(map(Candidate, *each)) for each in found]
        matches = map(_answer, batch, candidates, limits, rates, passed, barred)
        return [_obeying(model, *each) for each in zip(matches, owners, strict=True)]

    batches = in_threads(match_batch, even_parts(len(faces), *_BATCH))
    return [match for matches in batches for match in matches]


def verify_faces(
    model: TrainedModel,
    firsts: Sequence[AlignedFace],
    seconds: Sequence[AlignedFace],
    *,
    threshold: float | None = None,
    far: float | None = None,
) -> list[Verification]:
    """As `Recognizer.verify`, for corresponding faces that `aligner()` cut."""
    check_limit(model, threshold, far)
    pairs, impostors = list(zip(firsts, seconds, strict=True)), model.calibration.pair_impostors
    if threshold is None and impostors is None:
        threshold = model.calibration.verify_threshold

    def verify_batch(part: slice) -> list[Verification]:
        sides = np.array([[face.image for face in pair] for pair in pairs[part]]).swapaxes(0, 1)
        one, other = (model.weigh(side)[model.recipe.verified] for side in sides)
        distances, scores = model.gallery.compare(one, other)
        limits, rates = _judge(model, impostors, distances, scores, threshold, far)
        passed = np.ones(len(scores), bool)
        if model.tests_faces:
            passed = are_faces(sides[0]) & are_faces(sides[1])
        columns = distances, limits, rates, passed
        return list(map(_verification, *(column.tolist() for column in columns)))

    batches = in_threads(verify_batch, even_parts(len(pairs), *_BATCH))
    return [answer for answers in batches for answer in answers]


def check_limit(model: TrainedModel, threshold: float | None, far: float | None) -> None:
    """Refuse a threshold or a rate that means nothing, or that this model cannot follow."""
    if threshold is not None and not (isinstance(threshold, Real) and float(threshold) >= 0):
        raise InputError(f"threshold must be a distance of 0 or more, not {threshold!r}")
    if far is not None:
        check_far(far)
        if threshold is not None:
            raise InputError("give either threshold or far, not both")
        if model.calibration.impostors is None:
            raise ModelError(
                "this imported model has one fixed threshold, so it cannot use a stranger rate; "
                "give a threshold",
                command="--threshold",
            )


def _judge(
    model: TrainedModel,
    impostors: Impostors | None,
    distances: np.ndarray,
    scores: np.ndarray,
    threshold: float | None,
    far: float | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each match's threshold, and its stranger rate, or NaN if that is unknown."""
    rates = impostors.rate(scores) if impostors else np.full(len(scores), np.nan)
    if impostors and threshold is None:
        needed = impostors.score_at(far or model.settings.far)
        return model.gallery.thresholds(distances, scores, needed), rates
    return np.full(len(scores), float(model.threshold if threshold is None else threshold)), rates


def _are_faces(faces: Sequence[AlignedFace], images: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """Only those are classified that are not `sure`, and that no scan has classified."""
    passed = sure | [bool(face.is_face) for face in faces]
    untested = ~sure & [face.is_face is None for face in faces]
    passed[untested] = are_faces(images[untested])
    return passed


def _precedence(
    model: TrainedModel, faces: Sequence[AlignedFace], owners: Sequence[str | None]
) -> np.ndarray:
    """Of shape (n_faces, n_people): -1 for whom a face is enrolled as, 1 for whom it is not."""
    ranks = np.zeros((len(faces), len(model.names)), np.int8)
    for row, face, owner in zip(ranks, faces, owners, strict=True):
        if owner:
            row[model.names.index(owner)] = -1
        for name in model.memory.is_not(face.key):
            row[model.names.index(name)] = 1
    return ranks


def _obeying(model: TrainedModel, match: Match, owner: str | None) -> Match:
    """A user's word on this very face outranks any likeness. `owner` is whom it is enrolled as."""
    first = match.candidates[0].name if match.candidates else None
    if is_not := model.memory.is_not(match.key):
        match = replace(match, is_not=is_not)
    if model.memory.denying(match.key, first):
        decision: Decision = "dismissed" if model.memory.is_dismissed(match.key) else "rejected"
        limit = min(match.threshold, match.distance)
    elif owner and owner == first:
        decision, limit = "enrolled", max(match.threshold, math.nextafter(match.distance, math.inf))
    else:
        return match
    status = decide(match.distance, limit, decision == "enrolled" or match.status != "not_a_face")
    name = first if status == "known" else None
    return replace(
        match, status=status, name=name, threshold=limit, probably=None, decision=decision
    )


def _answer(
    face: AlignedFace,
    candidates: tuple[Candidate, ...],
    limit: float,
    rate: float,
    is_face: bool,
    barred: bool,
) -> Match:
    best, limit, known_rate = candidates[0], float(limit), finite_or_none(float(rate))
    status = decide(best.distance, limit, is_face)
    name = best.name if status == "known" else None
    probably = best.name if is_probable(status, known_rate) and not barred else None
    return Match(
        status,
        name,
        best.distance,
        limit,
        face.box,
        candidates,
        face.image,
        known_rate,
        probably,
        key=face.key,
    )


def _verification(distance: float, limit: float, rate: float, are_faces: bool) -> Verification:
    status, known_rate = decide(distance, limit, are_faces), finite_or_none(rate)
    probably = is_probable(status, known_rate)
    return Verification(status == "known", distance, limit, known_rate, probably)


def _nobody(face: AlignedFace, is_face: bool) -> Match:
    return Match(
        decide(np.inf, 0, is_face), None, np.inf, 0.0, face.box, (), face.image, key=face.key
    )
