"""Choose thresholds from the distances of people whom the fit never saw."""

from dataclasses import dataclass

import numpy as np

_MARGIN = 1.5  # over sqrt(people), in standard deviations: roughly the estimate's standard error


@dataclass(frozen=True)
class Calibration:
    """A model's thresholds, and what cross-validation says of them.

    Attributes
    ----------
    threshold : float
        A face nearer than this to an enrolled one gets its name.
    verify_threshold : float
        Two faces nearer than this to each other are one person.
    accuracy : float or None
        The share of held-out photos whose nearest person was right. None if nobody has a photo to
        spare, or there is nobody to confuse them with.
    refused : float or None
        The share of held-out photos of enrolled people that the threshold calls unknown.
    cautious : bool
        Whether there were too few people to measure the rate that was asked for.
    """

    threshold: float
    verify_threshold: float
    accuracy: float | None = None
    refused: float | None = None
    cautious: bool = False


def threshold_for(distances: np.ndarray, n_people: int, rate: float) -> float:
    """The distance that strangers should come within no more than `rate` of the time.

    Parameters
    ----------
    distances : positive array of shape (n_trials,)
        How near left-out people came.
    n_people : int
        How many people those were. One person's photos are not independent trials, so the margin
        grows as people get fewer, however many photos they have.
    """
    from statistics import NormalDist

    logs = np.log(distances)
    spread = float(logs.std())
    # The trials show a heavy tail where there is one. The bell curve reaches past the last trial.
    seen = float(np.quantile(logs, rate))
    expected = float(logs.mean()) + spread * NormalDist().inv_cdf(rate)
    return float(np.exp(min(seen, expected) - _MARGIN * spread / np.sqrt(n_people)))
