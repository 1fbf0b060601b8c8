"""Verification by LFW's protocol: do two photos show one person?"""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import InputError, collecting_notices, notify
from eigenfaces.evaluation import leaks, metrics
from eigenfaces.evaluation.pair_lists import Pair, read_pairs
from eigenfaces.evaluation.records import (
    Result,
    alignment_options,
    describe_alignment,
    model_options,
    write_scores,
)
from eigenfaces.evaluation.splits import MOST_SPLITS, deal
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.matrix import Faces
from eigenfaces.faces.survey import aligner_for
from eigenfaces.io.collections import Photo
from eigenfaces.matching.results import finite_or_none
from eigenfaces.model.api import empty_model, train
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings, implied_recipe, recipe_named
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent

_FOLDS = 10
_BATCH = 400  # pairs
_COLUMNS = np.dtype(
    [
        ("first", object),
        ("second", object),
        ("same", int),
        ("fold", int),  # from 1
        ("distance", float),  # without two faces, the infinity that is wrong at any threshold
        ("fold_threshold", float),
        ("right", int),
        ("threshold", float),  # this and the rest are what `verify` says
        ("right_at_threshold", int),
        ("stranger_rate", float),
    ]
)


@dataclass(frozen=True, eq=False, kw_only=True)
class PairEvaluation(Result):
    """How verification did. Rates are fractions, or None without the pairs to measure them.

    Attributes
    ----------
    pairs, unscored : int
        How many were listed, and how many of those lacked a face. Each of these is an error.
    accuracy, accuracy_se : float
        The mean over the folds, each at the threshold that is best for the others, and its
        standard error.
    auc, eer : float or None
        The area under the ROC curve, and the equal error rate, over all pairs.
    accuracy_at_threshold : float
        The share of pairs that `verify` gets right.
    fmr_at_threshold, fnmr_at_threshold : float or None
        The share that it gets wrong of the pairs of two people, and of the pairs of one.
    recipe : str
    folds : int
    per_fold : tuple of dict
        Each fold's "pairs", "accuracy", "threshold" and "accuracy_at_threshold".
    det : ErrorCurve or None
        The DET and ROC curves.
    """

    pairs: int
    accuracy: float
    accuracy_se: float
    auc: float | None
    eer: float | None
    accuracy_at_threshold: float
    fmr_at_threshold: float | None
    fnmr_at_threshold: float | None
    unscored: int
    recipe: str
    folds: int
    per_fold: tuple[dict[str, Any], ...] = field(repr=False)
    det: metrics.ErrorCurve | None = field(repr=False)
    _table: np.ndarray = field(repr=False)
    _faces: Faces = field(repr=False)

    @property
    def scores(self) -> list[dict[str, Any]]:
        """A row for each pair, in the file's order."""
        rows = [dict(zip(_COLUMNS.names or (), row, strict=True)) for row in self._table.tolist()]
        measures = "distance", "threshold", "stranger_rate"
        return self._stamped([row | {x: finite_or_none(row[x]) for x in measures} for row in rows])

    def to_dict(self) -> dict[str, Any]:
        """The figures as the command line prints them in JSON."""
        return super().to_dict() | {"per_fold": list(map(dict, self.per_fold))}

    def save_scores(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write `scores` as CSV. Only `replace` overwrites a file that is not ours."""
        write_scores(path, self.scores, replace=replace)

    def save_report(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write one self-contained HTML page. Only `replace` overwrites a file that is not ours."""
        from eigenfaces.evaluation.report import write_report

        scored = self._table[np.isfinite(self._table["distance"])]
        margins = np.abs(scored["distance"] - scored["fold_threshold"])
        write_report(
            path,
            "pairs.html",
            self.to_dict(),
            replace=replace,
            det=self.det,
            scored=scored[np.argsort(-margins, kind="stable")],
            threshold=float(np.median(scored["threshold"])) if len(scored) else math.inf,
            faces=dict(zip(map(str, self._faces.paths), self._faces.images, strict=True)),
        )


def evaluate_pairs(
    pairs: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    model: Recognizer | None = None,
    recipe: str | None = None,
    folds: int | None = None,
    seed: int = 0,
    far: float | None = None,
    detector: str = "auto",
    progress: Progress = silent,
    **train_options: Any,
) -> PairEvaluation:
    """Verify pairs of photos, and score each fold at the threshold that suits the others best.

    Parameters
    ----------
    pairs : path
        In either of LFW's layouts, or a CSV of path, path, same.
    folder : path
        Where the photos are.
    model : Recognizer, optional
        What verifies. By default `empty_model()`.
    recipe : str, optional
        In place of a model. One that learns from faces, as "classic" does, is fitted for each fold
        to the photos outside it, without their names, and takes `train_options` as `train` does.
    folds, seed : int
        How a file of one fold is dealt into several: 10 by default.
    far, detector
        As for `verify`.
    """
    whole_number(_FOLDS if folds is None else folds, "folds", 2, MOST_SPLITS)
    seed = whole_number(seed, "seed")
    if naming := {"labels", "pixel_order", "from_tags"} & set(train_options):
        raise InputError(f"the list says who is who, so {min(naming)} has no place; leave it out")
    recipe = recipe or implied_recipe(train_options)
    model = _choose_model(model, recipe, train_options)
    shape = train_options.pop("shape", None)
    settings = model.settings if model else Settings(str(recipe), **train_options)
    settings = replace(settings, far=settings.far if far is None else far)

    listed = read_pairs(pairs, folder)
    same, parts = np.array([pair.same for pair in listed]), np.array([pair.fold for pair in listed])
    dealt = not parts.any()
    if dealt:
        parts = deal(same, folds or _FOLDS, seed)
    elif folds is not None:
        notify(f"{pairs} has folds of its own, and they were used")
    faces = _align(listed, model, shape, detector, progress)

    table = np.empty(len(listed), _COLUMNS)
    for fold in range(parts.max() + 1):
        tested = parts == fold
        if not (model and fold):  # one model gives every fold the same answers
            own = model or _fit_without(
                compress(listed, tested), faces, recipe=recipe, **train_options
            )
            answers = _verify(own, listed, faces, far, progress)
        threshold = metrics.best_threshold(answers["distance"][~tested], same[~tested])
        table[tested] = answers[tested]
        table["fold"][tested], table["fold_threshold"][tested] = fold + 1, threshold
    table["right"] = (table["distance"] < table["fold_threshold"]) == same

    return PairEvaluation(
        **_figures(table),
        recipe=settings.recipe,
        settings=model_options(settings) | alignment_options(faces.alignment),
        seed=seed if dealt else None,
        skipped=faces.skipped,
        warnings=tuple(leaks.enrolled_pairs(model, faces)) if model else (),
        alignment=describe_alignment(faces),
        _table=table,
        _faces=faces,
    )


def _choose_model(
    model: Recognizer | None, recipe: str | None, train_options: dict[str, Any]
) -> Recognizer | None:
    """The one model that verifies every pair, or None if each fold is to have its own."""
    wish = next(iter(train_options), f"the {recipe} recipe")
    if model:
        if train_options or recipe not in (None, model.settings.recipe):
            raise InputError(f"{wish} needs training, and the model is trained; leave it out")
        return model
    recipe = Settings(recipe or FOR_PHOTOS).recipe  # refuses an unknown one
    if (learns_from := recipe_named(recipe).learns_from) == "faces":
        return None
    if train_options or learns_from == "names":
        raise InputError(
            f"{wish} needs training, and only a recipe that learns without names, as classic does, "
            "can be trained on pairs; train a model on other people and give that"
        )
    return empty_model().refit(recipe=recipe)


def _photos_of(pairs: Iterable[Pair]) -> dict[Path, None]:
    return dict.fromkeys(path for pair in pairs for path in (pair.first, pair.second))


def _align(
    pairs: Sequence[Pair],
    model: Recognizer | None,
    shape: tuple[int, int] | None,
    detector: str,
    progress: Progress,
) -> Faces:
    """Align each photo as `verify` would. It goes by a number, so that no name can reach a fit."""
    photos = [Photo(path) for path in _photos_of(pairs)]
    aligner = model.aligner(detector) if model else aligner_for(photos, shape, detector)
    lenient = model is not None and not model.names and detector == "auto"  # as in `verify`
    faces = face_matrix(photos, aligner, progress, or_whole=lenient)
    return replace(faces, labels=list(map(str, range(len(faces)))))


def _fit_without(tested: Iterable[Pair], faces: Faces, **options: Any) -> Recognizer:
    barred = _photos_of(tested)
    others = faces.select([path not in barred for path in faces.paths])
    if len(others) < 2:
        raise InputError(
            "one fold of the pairs uses nearly every photo, which leaves too few to fit "
            "eigenfaces to; train a model on other photos and give that"
        )
    with collecting_notices():  # they would be about people, and these are only photos
        return train(others, **options)


def _verify(
    model: Recognizer, pairs: Sequence[Pair], faces: Faces, far: float | None, progress: Progress
) -> np.ndarray:
    """A table of what `verify` says of each pair. One that lacks a face is an error."""
    table = np.zeros(len(pairs), _COLUMNS)
    table[["first", "second", "same"]] = [(str(p.first), str(p.second), p.same) for p in pairs]
    table["distance"] = np.where(table["same"], np.inf, -np.inf)
    table["threshold"] = table["stranger_rate"] = np.nan
    said = table[["distance", "threshold", "right_at_threshold", "stranger_rate"]]
    aligned = dict(zip(faces.paths, faces.aligned(), strict=True))
    usable = [at for at, pair in enumerate(pairs) if {pair.first, pair.second} <= aligned.keys()]
    for start in range(0, len(usable), _BATCH):
        batch = usable[start : start + _BATCH]
        firsts = [aligned[pairs[at].first] for at in batch]
        seconds = [aligned[pairs[at].second] for at in batch]
        for at, each in zip(batch, model.verify_aligned(firsts, seconds, far=far), strict=True):
            right = each.same == pairs[at].same
            said[at] = each.distance, each.threshold, right, each.stranger_rate
        progress("Verifying pairs", start + len(batch), len(usable))
    return table


def _figures(table: np.ndarray) -> dict[str, Any]:
    folds = [table[table["fold"] == fold] for fold in np.unique(table["fold"])]
    per_fold = tuple(
        {
            "fold": number,
            "pairs": len(rows),
            "accuracy": float(rows["right"].mean()),
            "threshold": finite_or_none(float(rows["fold_threshold"][0])),
            "accuracy_at_threshold": float(rows["right_at_threshold"].mean()),
        }
        for number, rows in enumerate(folds, start=1)
    )
    accuracies = np.array([each["accuracy"] for each in per_fold])
    distances, same, verified = (
        table["distance"],
        table["same"] == 1,
        table["right_at_threshold"] == 1,
    )
    det = metrics.error_curve(distances[same], [distances[~same]])
    return {
        "pairs": len(table),
        "accuracy": float(accuracies.mean()),
        "accuracy_se": float(accuracies.std(ddof=1)) / math.sqrt(len(accuracies)),
        "auc": det and det.auc,
        "eer": det and det.eer,
        "accuracy_at_threshold": float(verified.mean()),
        "fmr_at_threshold": metrics.share(~verified[~same]),
        "fnmr_at_threshold": metrics.share(~verified[same]),
        "unscored": int(np.isinf(distances).sum()),
        "folds": len(per_fold),
        "per_fold": per_fold,
        "det": det,
    }
