"""The figures of an evaluation, counted from its table of attempts."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenfaces.evaluation import leaks, metrics
from eigenfaces.evaluation.attempts import Attempts, least_thresholds
from eigenfaces.evaluation.records import CONFUSION, CONFUSION_CORNER, Result, write_scores
from eigenfaces.faces.matrix import number_people
from eigenfaces.matching.results import finite_or_none

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FPIR = 0.01  # at which the DIR is reported


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation(Result):
    """How a method did. Rates are fractions, or None where they cannot be measured.

    Attributes
    ----------
    probes, strangers : int
        How many photos of each kind were tried.
    rank1, rank5 : float
        The share of probes whose person was the nearest, or among the nearest five, whatever the
        threshold. A probe that gave no face, or shows nobody enrolled, is a miss.
    eer : float or None
        The equal error rate, over pairs of a probe and an enrolled person.
    named_right, named_wrong : float
        The share of probes that the model gave their own name, and someone else's.
    probably_right, probably_wrong : float
        The further shares that it called "probably" their own person, and someone else.
    strangers_named, strangers_probably : float or None
        The share of strangers that it gave any name (the FPIR), and called "probably" anyone.
    dir_at_1pct : float or None
        The detection and identification rate at the highest threshold whose FPIR is at most 1%.
    intervals : dict
        95% confidence intervals, as (low, high) or None, for "rank1", "rank5", "named_right" and
        "strangers_named".
    recipe : str
    people : int
        How many are enrolled.
    threshold : float
        The model's typical one; in cross-validation, the mean of the folds'.
    folds : int or None
        None unless this was cross-validation.
    per_fold : tuple of dict
        Each fold's "probes", "threshold" and rates. A photo that gave no face is in no fold.
    model : Recognizer, fitted classifier or None
        None in cross-validation, where each fold has its own.
    cmc : float array of shape (people,)
        The share of probes whose person is among the nearest 1, 2, ...
    det : ErrorCurve or None
        The DET and ROC curves, over the same pairs as `eer`.
    names : tuple of str
        The enrolled people, and then any others that probes show.
    confusion : dict
        `confusion[name][nearest]` probes of one person lay nearest another. Zeros are left out.
    """

    probes: int
    strangers: int
    rank1: float
    rank5: float
    eer: float | None
    named_right: float
    named_wrong: float
    probably_right: float
    probably_wrong: float
    strangers_named: float | None
    strangers_probably: float | None
    dir_at_1pct: float | None
    intervals: dict[str, tuple[float, float] | None] = field(repr=False)
    recipe: str
    people: int
    threshold: float
    folds: int | None
    per_fold: tuple[dict[str, Any], ...] = field(repr=False)
    model: Any = field(repr=False)
    cmc: np.ndarray = field(repr=False)
    det: metrics.ErrorCurve | None = field(repr=False)
    names: tuple[str, ...] = field(repr=False)
    confusion: dict[str, dict[str, int]] = field(repr=False)
    _attempts: Attempts = field(repr=False)

    @property
    def confusion_matrix(self) -> np.ndarray:
        """Counts of probes, by who it was (rows) and who was nearest, in the order of `names`."""
        matrix = np.zeros((len(self.names), len(self.names)), int)
        rows, columns, counts = self._confusion_cells()
        matrix[rows, columns] = counts
        return matrix

    @property
    def scores(self) -> list[dict[str, Any]]:
        """A row for each probe, and for each stranger in each fold."""
        return self._stamped(self._attempts.to_rows())

    def to_dict(self) -> dict[str, Any]:
        """The figures as the command line prints them in JSON."""
        return super().to_dict() | {
            "threshold": finite_or_none(self.threshold),
            "intervals": {key: ends and list(ends) for key, ends in self.intervals.items()},
            "per_fold": list(map(dict, self.per_fold)),
            "confusion": self.confusion,
        }

    def confusion_figure(self) -> "Figure":
        """The whole confusion matrix."""
        from eigenfaces.plots.evaluation import confusion_figure

        return confusion_figure(self.names, *self._confusion_cells())

    def save_scores(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write `scores` as CSV. Only `replace` overwrites a file that is not ours."""
        write_scores(path, self.scores, replace=replace)

    def save_confusion(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the matrix as .csv, .png, .svg or .pdf. Only `replace` overwrites others."""
        if Path(path).suffix.lower() == ".csv":
            rows = zip(self.names, self.confusion_matrix.tolist(), strict=True)
            table = [[CONFUSION_CORNER, *self.names], *([name, *row] for name, row in rows)]
            CONFUSION.write_csv(Path(path), table, replace=replace)
        else:
            from eigenfaces.plots.style import save

            save(self.confusion_figure(), Path(path), CONFUSION, replace=replace)

    def save_report(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write one self-contained HTML page. Only `replace` overwrites a file that is not ours."""
        from eigenfaces.evaluation.report import write_report

        evidence = {"result": self, "attempts": self._attempts}
        write_report(path, "identification.html", self.to_dict(), replace=replace, **evidence)

    def _confusion_cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row, column and count of each cell that is not zero."""
        rows = [name for name, row in self.confusion.items() for _ in row]
        columns = [name for row in self.confusion.values() for name in row]
        counts = np.array([count for row in self.confusion.values() for count in row.values()], int)
        return number_people(rows, self.names), number_people(columns, self.names), counts


def summarise(attempts: Attempts, *, warnings: Sequence[str], **record: Any) -> Evaluation:
    """Count the figures. `record` is `model`, and a `Result`'s rest."""
    probes, strangers = attempts.probes, attempts.strangers
    mated, non_mated = _mated_outcomes(probes), _non_mated_outcomes(strangers)
    intervals = {
        key: metrics.interval(mated[key], probes["name"])
        for key in ("rank1", "rank5", "named_right")
    }
    intervals["strangers_named"] = metrics.interval(
        non_mated["strangers_named"], strangers[0]["name"]
    )
    per_fold, identified = [], 0
    for fold, distances in enumerate(attempts.distances, start=1):
        own, met = attempts.probes_in(fold), strangers[fold - 1 : fold]
        rates = _rates(_mated_outcomes(own) | _non_mated_outcomes(met))
        threshold = finite_or_none(distances.threshold)
        per_fold.append({"fold": fold, "probes": len(own), **rates, "threshold": threshold})
        limit = metrics.threshold_at(least_thresholds(met[0]), _FPIR)
        identified += int(np.sum((own["rank"] == 1) & (least_thresholds(own) < limit)))
    genuine = probes["genuine"]
    det = metrics.error_curve(genuine[~np.isnan(genuine)], attempts.impostors())
    names = tuple(dict.fromkeys([*attempts.names, *probes["name"]]))
    confusion: dict[str, dict[str, int]] = {name: {} for name in names}
    for (name, nearest), count in Counter(probes[["name", "nearest"]].tolist()).items():
        if nearest is not None:
            confusion[name][nearest] = count
    return Evaluation(
        probes=len(probes),
        strangers=len(strangers[0]),
        **_rates(mated | non_mated),
        eer=det.eer if det else None,
        dir_at_1pct=identified / len(probes) if strangers.size else None,
        intervals=intervals,
        recipe=record["settings"]["recipe"],
        people=len(attempts.names),
        threshold=float(np.mean([each.threshold for each in attempts.distances])),
        folds=len(per_fold) if per_fold[1:] else None,
        per_fold=tuple(per_fold) if per_fold[1:] else (),
        cmc=metrics.cmc(probes["rank"], len(attempts.names)),
        det=det,
        names=names,
        confusion=confusion,
        warnings=(*warnings, *leaks.tied_scores(attempts)),
        **record,
        _attempts=attempts,
    )


def _mated_outcomes(probes: np.ndarray) -> dict[str, np.ndarray]:
    name, named, probably = probes["name"], probes["named"], probes["probably"]
    return {
        "rank1": probes["rank"] <= 1,
        "rank5": probes["rank"] <= 5,
        "named_right": named == name,
        "named_wrong": named.astype(bool) & (named != name),
        "probably_right": probably == name,
        "probably_wrong": probably.astype(bool) & (probably != name),
    }


def _non_mated_outcomes(strangers: np.ndarray) -> dict[str, np.ndarray]:
    """Every fold meets the same strangers, so a photo's outcome is its mean over the folds."""
    return {
        "strangers_named": strangers["named"].astype(bool).mean(axis=0),
        "strangers_probably": strangers["probably"].astype(bool).mean(axis=0),
    }


def _rates(outcomes: dict[str, np.ndarray]) -> dict[str, Any]:
    return {key: metrics.share(hits) for key, hits in outcomes.items()}
