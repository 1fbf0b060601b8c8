"""Biometric rates, as pure functions of distances.

A pair is accepted when `distance < threshold`, so a tie is refused. An infinite distance stands
for a comparison that could not be made, and no threshold accepts it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.errors import InputError

_LEAST_CORRELATION = 0.1  # between one person's photos; a few errors are too few to show it


def ranks(distances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each probe's own person's place, from 1, when people are sorted by distance.

    A tie counts against the probe.

    Parameters
    ----------
    distances : float array of shape (n_probes, n_people)
    truth : int array of shape (n_probes,)
        The column of each probe's person, or -1 if there is none. Its rank is then infinite.
    """
    places = np.count_nonzero(distances <= genuine(distances, truth)[:, np.newaxis], axis=1)
    return np.where(truth < 0, np.inf, places)


def genuine(distances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each probe's distance to its own person, or NaN if it has none. Arguments as for `ranks`."""
    return np.where(truth < 0, np.nan, distances[np.arange(len(truth)), truth])


def impostor(distances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The probes' distances to everyone else, flattened. Arguments as for `ranks`."""
    return distances[np.arange(distances.shape[1]) != truth[:, np.newaxis]]


def cmc(probe_ranks: np.ndarray, most: int) -> np.ndarray:
    """The share of probes whose rank is at most 1, 2, ... `most`."""
    return np.searchsorted(np.sort(probe_ranks), np.arange(1, most + 1), "right") / len(probe_ranks)


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """The corners of a DET curve. Each array has shape (n_thresholds,).

    Attributes
    ----------
    thresholds : ascending float array
    fmr : float array
        The false match rate: the share of impostor pairs accepted.
    fnmr : float array
        The false non-match rate: the share of genuine pairs refused.
    """

    thresholds: np.ndarray
    fmr: np.ndarray
    fnmr: np.ndarray

    @property
    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """The ROC curve: the FMR, and the share of genuine pairs accepted."""
        return self.fmr, 1 - self.fnmr

    @property
    def eer(self) -> float:
        """The equal error rate: the least that a threshold can hold both rates to."""
        return float(np.maximum(self.fmr, self.fnmr).min())

    @property
    def auc(self) -> float:
        """The area under the ROC curve: how often a genuine pair is nearer than an impostor one."""
        return float(np.diff(self.fmr) @ (1 - (self.fnmr[1:] + self.fnmr[:-1]) / 2))


def det_curve(genuine: ArrayLike, impostor: ArrayLike) -> ErrorCurve:
    """The DET and ROC curves, the EER and the AUC, from the distances of both kinds of pair."""
    one, two = (np.asarray(each, float).ravel() for each in (genuine, impostor))
    if np.isnan(one).any() or np.isnan(two).any() or not (curve := error_curve(one, [two])):
        raise InputError("give at least one distance of each kind, and no NaN")
    return curve


def error_curve(genuines: np.ndarray, impostors: Iterable[np.ndarray]) -> ErrorCurve | None:
    """Count both errors, exactly, at and just above every genuine distance.

    The false non-match rate changes nowhere else, so the impostor distances, which may be billions,
    can come a block at a time. The result is None without pairs of both kinds.
    """
    finite = genuines[np.isfinite(genuines)]
    ends = [-np.inf if (finite < 0).any() else 0, np.inf]  # minus a score may be negative
    thresholds = np.unique(np.concatenate([ends, finite, np.nextafter(finite, np.inf)]))
    accepted, total = np.zeros(len(thresholds), np.int64), 0
    for block in impostors:
        accepted += np.searchsorted(np.sort(block), thresholds)
        total += len(block)
    if not total or not len(genuines):
        return None
    refused = len(genuines) - np.searchsorted(np.sort(genuines), thresholds)
    return ErrorCurve(thresholds, accepted / total, refused / len(genuines))


def best_threshold(distances: np.ndarray, same: np.ndarray) -> float:
    """The threshold that gets most pairs right: the lowest such, midway between two distances."""
    seen = np.unique(distances[np.isfinite(distances)])
    thresholds = np.concatenate([[0], (seen[1:] + seen[:-1]) / 2, [np.inf]])
    genuines, impostors = (
        np.searchsorted(np.sort(distances[of]), thresholds) for of in (same, ~same)
    )
    return float(thresholds[np.argmax(genuines - impostors)])


def threshold_at(non_mated: np.ndarray, fpir: float) -> float:
    """The highest threshold that accepts at most `fpir` of the non-mated probes' distances."""
    allowed = math.floor(fpir * len(non_mated) + 1e-9)  # 0.29 * 100 falls just short of 29
    return float(np.sort(non_mated)[allowed]) if allowed < len(non_mated) else math.inf


def share(outcomes: np.ndarray) -> float | None:
    """Their mean, if there are any."""
    return float(outcomes.mean()) if len(outcomes) else None


def interval(outcomes: np.ndarray, people: np.ndarray) -> tuple[float, float] | None:
    """A 95% confidence interval for a rate, allowing that one person's photos fare alike.

    It is Wilson's interval with Student's t, for as many independent photos as would give the
    variance seen between people. It is None for one person, who says nothing of that.

    Parameters
    ----------
    outcomes : array of shape (n_photos,), 0..1
    people : array of shape (n_photos,)
        Whose each photo is.
    """
    from scipy.special import stdtrit

    _, person, sizes = np.unique(people, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return None
    count, rate, freedom = len(outcomes), float(np.mean(outcomes)), len(sizes) - 1
    inflation = 1 + _LEAST_CORRELATION * (float(sizes @ sizes) / count - 1)
    if 0 < rate < 1:
        surplus = np.bincount(person, outcomes - rate)
        variance = float(surplus @ surplus) * len(sizes) / freedom
        inflation = max(inflation, variance / (count * rate * (1 - rate)))
    slack = float(stdtrit(freedom, 0.975)) ** 2 * inflation / count
    centre, reach = rate + slack / 2, math.sqrt(slack * rate * (1 - rate) + slack**2 / 4)
    low, high = (centre - reach) / (1 + slack), (centre + reach) / (1 + slack)
    return (low if rate > 0 else 0.0), (high if rate < 1 else 1.0)  # exact, despite round-off
