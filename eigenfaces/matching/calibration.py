"""The impostor distribution: how high strangers score, and so where the threshold lies."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_TAIL = 0.9  # the quantile that, with the median, shows the scale
_DECISIVE = 1e-3  # the rate against one person at about which thresholds lie
_CHANCE_SCALES = 6  # by which one pair of people may score high by chance; any more is believed


@dataclass(frozen=True)
class Impostors:
    """A stranger's best of `shape` scores, each logistic or nearly so.

    The log odds against reaching z scales above the centre are z + bend z |z|. With no bend the
    tail is exponential, like a ratio test's. A bend of 0.15 is near Gaussian, as cosines are.
    """

    centre: float
    scale: float
    shape: float = 1
    bend: float = 0

    def __post_init__(self) -> None:
        finite = math.isfinite(self.centre + self.scale + self.bend)
        if not (finite and self.scale > 0 and self.shape > 0 and self.bend >= 0):
            raise ValueError(f"{self} is no distribution")

    def rate(self, scores: ArrayLike) -> np.ndarray:
        """The share of strangers who score at least this: the FPIR or, for pairs, the FMR."""
        standard = (np.asarray(scores) - self.centre) / self.scale
        if self.bend:
            standard = standard * (1 + self.bend * np.abs(standard))
        return -np.expm1(-self.shape * np.logaddexp(0, -standard))

    def score_at(self, rate: float) -> float:
        """The score that this share of strangers reaches."""
        logit = -math.log(max(math.expm1(-math.log1p(-rate) / self.shape), 1e-300))
        standard = 2 * logit / (1 + math.sqrt(1 + 4 * self.bend * abs(logit)))
        return self.centre + self.scale * standard

    def straightened(self) -> "Impostors":
        """The logistic that touches it where names are given: a scale there is a factor of e."""
        standard = Impostors(0, 1, bend=self.bend).score_at(_DECISIVE)
        scale = self.scale / (1 + 2 * self.bend * standard)
        return Impostors(self.centre + self.bend * standard**2 * scale, scale, self.shape)


@dataclass(frozen=True)
class Prior:
    """What to expect of impostors before any is seen. scripts/learning/priors.py fits it.

    Attributes
    ----------
    centre, scale : float
        Of the score against one person who has one photo.
    centre_weight, scale_weight : float
        Each counts for as much as this many pairs of the gallery's people.
    bend : float
        As in `Impostors`.
    averaging : float
        By this share, scores against the mean of very many photos are larger than against one:
        the mean has lost its noise, and whoever resembles the person resembles it more.
        The far tail gains less, which is to say that the bend grows.
    shared, everyday : float
        The centre rises by the first times how far the genuine score exceeds the second: a camera
        and room that make one person's photos alike lift strangers' scores too.
    widening, caution : float
        Where nobody has a second photo to show that, the scale grows by the first times the
        centre's rise, and the centre by the second, which fades as there are more people.
    """

    centre: float
    scale: float
    centre_weight: float
    scale_weight: float = math.inf
    bend: float = 0
    averaging: float = 0
    shared: float = 0
    everyday: float = 0
    widening: float = 0
    caution: float = 0

    def updated(
        self,
        scores: np.ndarray,
        n_people: int,
        cohort: int,
        shape: int,
        genuine: float | None,
        photos: tuple[float, float] = (1, 1),
    ) -> Impostors:
        """Move towards what `n_people` scored as impostors, each at best against `cohort` others.

        Only quantiles are used, which no one photo can move. `shape` is how many people a real
        stranger meets, and `genuine` the median score of a held-out photo against its own person.
        A person had so many `photos` in these trials, and has so many in the gallery.
        """
        tried, enrolled = (1 + self.averaging * (1 - each**-0.5) for each in photos)
        lift = self.shared * max((genuine or 0) / tried - self.everyday, 0)
        centre, scale, bend = self.centre + lift, self.scale, self.bend * enrolled**2
        n_pairs = n_people * (n_people - 1) / 2
        if len(scores):
            standard = Impostors(0, 1, cohort, self.bend * tried**2)
            middle, tail = standard.score_at(0.5), standard.score_at(1 - _TAIL)
            median, upper = np.quantile(scores, [0.5, _TAIL]) / tried
            seen = (upper - median) / (tail - middle)
            scale += (seen - scale) * n_pairs / (n_pairs + self.scale_weight)
            level = median - scale * middle
            centre += (level - centre) * n_pairs / (n_pairs + self.centre_weight)
            chance = _CHANCE_SCALES * Impostors(0, scale, 1, self.bend).straightened().scale
            centre = max(centre, level - chance / math.sqrt(max(n_pairs, 1)))
        if self.shared and (fall := max(self.centre, lift) - centre) > 0:
            # That the enrolled are unlike each other does not show that no stranger is like one
            # of them. So keep the median, and stretch the tail to the prior's or the room's.
            middle, far = map(Impostors(0, 1, shape, bend).score_at, (0.5, 0.01))
            stretch = fall / (far - middle)
            centre, scale = centre - stretch * middle, scale + stretch
        if genuine is None:
            scale += self.widening * max(centre - self.centre, 0)
            centre += self.caution / (1 + n_pairs)
        return Impostors(float(enrolled * centre), float(enrolled * scale), shape, bend)


@dataclass(frozen=True)
class Calibration:
    """How strangers score against a model, and what cross-validation says of it.

    Attributes
    ----------
    threshold : float
        The distance within which a typical face gets a name. Each match has its own.
    verify_threshold : float
        The same for two faces to be one person.
    accuracy : float or None
        The share of held-out photos whose nearest person was right. None if nobody has a photo to
        spare, or there is nobody to confuse them with.
    refused : float or None
        The false rejection rate: the share of held-out photos that are called unknown.
    cautious : bool
        Whether there were too few people to measure the rate that was asked for.
    at_chance : bool
        Whether the names say next to nothing of the faces.
    impostors, pair_impostors : Impostors or None
        Against the gallery, and against one other face. An imported model has only thresholds.
    """

    threshold: float
    verify_threshold: float
    accuracy: float | None = None
    refused: float | None = None
    cautious: bool = False
    at_chance: bool = False
    impostors: Impostors | None = None
    pair_impostors: Impostors | None = None
