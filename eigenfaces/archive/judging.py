"""Name the faces of a whole batch, so that few of the names given are wrong.

The rule for a single face lets one stranger in a hundred through, which among thousands is many.
Here the false discovery rate is held instead: the share of the names that are wrong.
"""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo
from eigenfaces.matching.results import Match
from eigenfaces.model.batch import HEAP_BATCH, Recognised, uses_shipped_space
from eigenfaces.model.identification import check_limit
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.runtime.wording import count

FDR = 0.01
_NO_PICTURE = np.empty((0, 0), np.uint8)


@dataclass(frozen=True, eq=False)
class Judgement:
    """Who is named in a batch of photos.

    Attributes
    ----------
    photos : list of (Scanned, list of Match)
        In the order given, with a match for each face. No face keeps its picture or weights.
    expected_wrong : float or None
        How many of the names are expected to be wrong. None if the model is uncalibrated.
    """

    photos: list[Recognised]
    expected_wrong: float | None


def judge_photos(
    model: Recognizer,
    photos: Sequence[Photo],
    *,
    fdr: float | None = None,
    far: float | None = None,
    threshold: float | None = None,
    person: str | None = None,
    detector: str = "auto",
    **scanning: Any,
) -> Judgement:
    """As `judge`, for photos that are yet to be read. The other options are those of `scan`."""
    scanned = scan(photos, model.aligner(detector), weigh=uses_shipped_space(model), **scanning)
    with closing(scanned):
        return judge(model, scanned, fdr=fdr, far=far, threshold=threshold, person=person)


def judge(
    model: Recognizer,
    scanned: Iterable[Scanned],
    *,
    fdr: float | None = None,
    far: float | None = None,
    threshold: float | None = None,
    person: str | None = None,
) -> Judgement:
    """Decide which faces get a name. No name is given twice in a photo.

    Parameters
    ----------
    scanned : iterable of Scanned
        As `model.aligner()` cut them. It is read once, a few photos at a time.
    fdr : float, optional
        The share of the names that may be wrong. By default 1%.
    far, threshold : float, optional
        Judge each face alone instead, as `Recognizer.recognize` does.
    person : str, optional
        Measure every face against this person, and give no other name.
    """
    _check_rule(model, fdr, far, threshold)
    alone = far is not None or threshold is not None or model.calibration.impostors is None
    photos: list[Recognised] = []
    remaining, weighed = iter(scanned), uses_shipped_space(model)
    with one_blas_thread():
        while part := list(islice(remaining, HEAP_BATCH)):
            faces = [face for found in part for face in found.faces]
            weights = np.array([face.weights for face in faces]).T if weighed and faces else None
            matches = iter(
                model.match(
                    faces, top=1, far=far, threshold=threshold, person=person, weights=weights
                )
            )
            for found in part:
                bare = [replace(x, image=_NO_PICTURE, weights=None) for x in found.faces]
                own = [replace(next(matches), face=_NO_PICTURE) for _ in bare]
                photos.append((replace(found, faces=bare), own))
    if model.calibration.impostors is None:
        return Judgement([(found, _once_each(own, np.inf)) for found, own in photos], None)
    rates = np.sort([x.stranger_rate for _, own in photos for x in own if x.candidates])
    passing = rates[rates * len(rates) <= (fdr or FDR) * np.arange(1, len(rates) + 1)]
    limit = np.inf if alone else passing.max(initial=0)
    photos = [(found, _once_each(own, limit)) for found, own in photos]
    named = [x.stranger_rate or 0 for _, own in photos for x in own if x.name]
    return Judgement(photos, max(named, default=0) * len(rates))


def what_to_expect(n_answers: int, expected_wrong: float | None, noun: str = "name") -> str:
    """Such as "expect about 2 of the 180 names to be wrong". Empty if there is no telling."""
    if not n_answers or expected_wrong is None:
        return ""
    answers = f"the {count(n_answers, noun)}"
    if expected_wrong < 0.5:
        return (
            f"expect none of {answers} to be wrong"
            if n_answers > 1
            else f"expect {answers} to be right"
        )
    return f"expect about {min(round(expected_wrong + 1e-9), n_answers):,} of {answers} to be wrong"


def _check_rule(
    model: Recognizer, fdr: float | None, far: float | None, threshold: float | None
) -> None:
    check_limit(model, threshold, far)
    if fdr is None:
        return
    if not isinstance(fdr, Real) or not 0 < float(fdr) < 1:
        raise InputError(f"fdr must be a share between 0 and 1, such as 0.01, not {fdr!r}")
    if far is not None or threshold is not None:
        raise InputError("give either fdr, or far or threshold for single faces, not both")


def _once_each(matches: list[Match], limit: float) -> list[Match]:
    kept, given = list(matches), set()
    for at in sorted(range(len(kept)), key=lambda at: kept[at].distance):
        if name := kept[at].name:
            if name in given or (kept[at].stranger_rate or 0) > limit:
                kept[at] = replace(kept[at], status="unknown", name=None, probably=name)
            given.add(name)
    return kept
