"""Name the faces of a whole batch, so that few of the names given are wrong.

The rule for a single face lets one stranger in a hundred through, which among thousands is many.
Here the false discovery rate is held instead: the share of the names that are wrong.
"""

import heapq
import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from eigenfaces.archive.clustering import RULE, originals
from eigenfaces.archive.discoveries import (
    FDR,
    adapted_rates,
    count_strangers,
    rate_needed,
)
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.errors import InputError, ModelError
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo
from eigenfaces.matching.gallery import NearestMean
from eigenfaces.matching.results import Match
from eigenfaces.model.batch import Recognised, uses_shipped_space
from eigenfaces.model.identification import check_limit
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.recipes.robust import ShippedSpace
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.runtime.wording import count
from eigenfaces.subspace.projection import unit_columns

_PART = 128  # photos matched together
_NO_PICTURE = np.empty((0, 0), np.uint8)


@dataclass(frozen=True, eq=False)
class Judgement:
    """Who is named in a batch of photos.

    Attributes
    ----------
    photos : list of (Scanned, list of Match)
        In the order given, with a match for each face. The pictures and weights are left out.
    expected_wrong : float or None
        How many of the names are expected to be wrong. None if the model is uncalibrated.
    """

    photos: list[Recognised]
    expected_wrong: float | None

    @property
    def share_wrong(self) -> float:
        """The share of the names that is expected to be wrong, or 0 if there is no telling."""
        n_names = sum(bool(match.name) for _, matches in self.photos for match in matches)
        return (self.expected_wrong or 0) / max(n_names, 1)


def judge_photos(
    model: Recognizer,
    photos: Sequence[Photo],
    *,
    fdr: float | None = None,
    far: float | None = None,
    threshold: float | None = None,
    detector: str = "auto",
    **scanning: Any,
) -> Judgement:
    """As `judge`, for photos that are yet to be read. The other options are those of `scan`."""
    scanned = scan(photos, model.aligner(detector), weigh=True, **scanning)
    with closing(scanned):
        return judge(model, scanned, fdr=fdr, far=far, threshold=threshold)


def judge(
    model: Recognizer, scanned: Iterable[Scanned], *, person: str | None = None, **rule: Any
) -> Judgement:
    """As `judge_each`, for one person or for everyone."""
    return judge_each(model, scanned, [person], **rule)[0]


def judge_each(
    model: Recognizer,
    scanned: Iterable[Scanned],
    people: Sequence[str | None],
    *,
    fdr: float | None = None,
    far: float | None = None,
    threshold: float | None = None,
    pictures: int = 0,
) -> list[Judgement]:
    """Decide which faces get a name. No name is given twice in a photo.

    Parameters
    ----------
    scanned : iterable of Scanned
        As `model.aligner()` cut them. It is read once, a few photos at a time.
    people : sequence of str or None
        A judgement is made for each. It measures every face against that person, and gives no
        other name. None stands for everyone.
    fdr : float, optional
        The share of the names that may be wrong. By default 1%.
    far, threshold : float, optional
        Judge each face alone instead, as `Recognizer.recognize` does.
    pictures : int
        If any, the first judgement keeps those of so many nearest faces, and of all likely ones.
    """
    _check_rule(model, fdr, far, threshold)
    as_batch = far is None and threshold is None
    adapts = as_batch and isinstance(model.gallery, NearestMean) and not model.imitates_crops
    questions = [_Question(x, 0 if at else pictures) for at, x in enumerate(people)]
    photos: list[Scanned] = []
    shipped: list[np.ndarray] = []  # each face's weights, in which copies are known
    own = shipped if uses_shipped_space(model) else []  # and the model's, if it adapts
    remaining = iter(scanned)
    with one_blas_thread():
        while part := list(islice(remaining, _PART)):
            photos += map(_without_pictures, part)
            if not (faces := [face for found in part for face in found.faces]):
                continue
            shipped += _compact_rows(in_shipped := _in_shipped_space(faces))
            weights = in_shipped if own is shipped else None
            if adapts and weights is None:
                own += _compact_rows(weights := model.weigh([face.image for face in faces]))
            for each in questions:
                rule: dict[str, Any] = {"far": far, "threshold": threshold, "person": each.person}
                each.add(model.match(faces, top=1, weights=weights, **rule))
        seen = _Seen(_originals(photos, shipped), own if adapts else [])
        fdr = (fdr or FDR) if as_batch else None
        return [_judgement(model, photos, each, seen, fdr) for each in questions]


def what_to_expect(n_answers: int, expected_wrong: float | None, noun: str = "name") -> str:
    """Such as "expect about 2 of the 180 names to be wrong". Empty if there is no telling."""
    if not n_answers or expected_wrong is None:
        return ""
    n_wrong = min(round(expected_wrong), n_answers)
    if n_answers == 1:
        return f"expect the {noun} to be {'wrong' if n_wrong else 'right'}"
    some = f"about {n_wrong:,}" if n_wrong else "none"
    return f"expect {some} of the {count(n_answers, noun)} to be wrong"


@dataclass(frozen=True)
class _Seen:
    """For each face, the first of its copies and, if the model can adapt, its weights."""

    originals: np.ndarray
    weights: list[np.ndarray]


class _Question:
    """Each face's match with one person, or with whoever is nearest."""

    def __init__(self, person: str | None, n_pictures: int) -> None:
        self.person = person
        self.matches: list[Match] = []
        self._nearest = [-math.inf] * n_pictures  # a heap of distances, negated

    def add(self, matches: list[Match]) -> None:
        for match in matches:
            near = heapq.heappushpop(self._nearest, -match.search_order) < -match.search_order
            shown = near or (self._nearest and (match.name or match.probably))
            self.matches.append(match if shown else replace(match, face=_NO_PICTURE))


def _judgement(
    model: Recognizer, photos: list[Scanned], question: _Question, seen: _Seen, fdr: float | None
) -> Judgement:
    matches = list(question.matches)
    undecided = [
        at
        for at, match in enumerate(matches)
        if match.stranger_rate is not None and match.status != "not_a_face" and not match.decision
    ]
    expected_wrong = 0.0 if model.calibration.impostors else None
    if undecided:
        named, expected_wrong = _discover(model, question, undecided, seen, fdr)
        for at, is_named in zip(undecided, named, strict=True):
            matches[at] = _decided(matches[at], is_named)
    remaining = iter(matches)
    answers = [(each, _once_each(list(islice(remaining, len(each.faces))))) for each in photos]
    return Judgement(answers, expected_wrong)


def _discover(
    model: Recognizer, question: _Question, which: list[int], seen: _Seen, fdr: float | None
) -> tuple[np.ndarray, float]:
    """Whether each of these faces is named, and how many of those names will be wrong."""
    impostors, matches = model.calibration.impostors, [question.matches[at] for at in which]
    assert impostors
    numbers = {name: number for number, name in enumerate(model.names)}
    nearest = np.array([numbers[match.candidates[0].name] for match in matches])
    possible = np.array([bool(match.name or match.probably) for match in matches])
    # A stranger has a chance at each person, but only one counts if only one is asked for.
    share = 1 if question.person is None else 1 / impostors.shape
    rates = 1 - (1 - np.array([match.stranger_rate for match in matches], float)) ** share

    # Copies, and the frames of a burst, are judged once: by the one with the median rate.
    _, copy_of, sizes = np.unique(seen.originals[which], return_inverse=True, return_counts=True)
    distinct = np.lexsort((rates, copy_of))[sizes.cumsum() - 1 - (sizes - 1) // 2]
    rates, people = rates[distinct], np.where(possible, nearest, -1)[distinct]
    n_strangers = count_strangers(rates)
    if fdr is None:
        named = np.array([match.name is not None for match in matches])
    else:
        # Few strangers are no reason to be laxer with each than the model is.
        laxest = 1 - (1 - max(model.settings.far, fdr)) ** share
        if isinstance(model.gallery, NearestMean) and seen.weights and people.max() >= 0:
            weights = [seen.weights[which[at]] for at in distinct]
            impostors = replace(impostors, shape=share * impostors.shape)
            rates = adapted_rates(model.gallery, impostors, weights, people, rates, laxest)
        passed = rates <= min(rate_needed(rates, n_strangers, fdr), laxest)
        named = passed[copy_of] & (people[copy_of] == nearest)
    if not named.any():
        return named, 0.0
    copies_each = named.sum() / len(set(copy_of[named]))
    return named, float(rates[copy_of[named]].max() * n_strangers * copies_each)


def _decided(match: Match, is_named: bool) -> Match:
    """The match with or without its nearest name. The threshold is moved to agree."""
    if is_named == (match.name is not None):
        return match
    name = match.candidates[0].name
    if is_named:
        limit = math.nextafter(match.distance, math.inf)
        return replace(match, status="known", name=name, probably=None, threshold=limit)
    return replace(match, status="unknown", name=None, probably=name, threshold=match.distance)


def _once_each(matches: list[Match]) -> list[Match]:
    """In one photo a name goes to the face that is enrolled under it, or else to the nearest."""
    given = {match.name for match in matches if match.decision}
    for at in sorted(range(len(matches)), key=lambda at: matches[at].distance):
        if (name := matches[at].name) and not matches[at].decision:
            matches[at] = _decided(matches[at], name not in given)
            given.add(name)
    return matches


def _in_shipped_space(faces: list[AlignedFace]) -> np.ndarray:
    if any(face.weights is None for face in faces):
        return ShippedSpace().weigh(np.array([face.image for face in faces]))
    return np.array([face.weights for face in faces]).T


def _compact_rows(weights: np.ndarray) -> list[np.ndarray]:
    """Unit vectors at half precision: 2 kB a face, which is all that a batch keeps of it."""
    return list(unit_columns(weights).T.astype(np.float16, order="C"))


def _originals(photos: list[Scanned], rows: list[np.ndarray]) -> np.ndarray:
    places = np.repeat(np.arange(len(photos)), [len(each.faces) for each in photos] or 0)
    return originals(np.array(rows, np.float32), places, RULE.copy) if rows else places


def _without_pictures(found: Scanned) -> Scanned:
    return replace(found, faces=[replace(x, image=_NO_PICTURE, weights=None) for x in found.faces])


def _check_rule(
    model: Recognizer, fdr: float | None, far: float | None, threshold: float | None
) -> None:
    check_limit(model, threshold, far)
    if fdr is None:
        return
    if not isinstance(fdr, Real) or not 0 < float(fdr) < 1:
        raise InputError(f"fdr must be a share between 0 and 1, such as 0.01, not {fdr!r}")
    if far is not None or threshold is not None:
        raise InputError("give either fdr, for the batch, or a rule for single faces, not both")
    if model.calibration.impostors is None:
        raise ModelError(
            "this imported model has one fixed threshold, so it cannot follow a false discovery "
            "rate; leave that out, or train a model from the photos"
        )
