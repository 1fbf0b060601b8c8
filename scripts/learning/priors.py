"""Fit each recipe's priors of impostors' scores. It needs EIGENFACES_DATA.

    python scripts/learn.py priors

Only every second stranger of LFW, and every second person of the other sets, is used. A crowded
`classic` and verifying with no model need all of ORL and Caltech.
Copy what it prints into eigenfaces/recipes/.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any
from unittest.mock import patch

import numpy as np
from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, print_table
from benchmarks.galleries import Draw, Pool, group_pools, lfw_pool, pool_of
from scipy.optimize import approx_fprime, least_squares, minimize

from eigenfaces.matching.calibration import Impostors, Prior
from eigenfaces.recipes.recipe import recipe_named

RATES = 0.01, 0.1
# Against the share of known faces that go without their name, the cost of naming e times more or
# fewer strangers than each rate asks for. Too many are worse than too few.
TOO_MANY, TOO_FEW = np.array([0.4, 0.03]), np.array([0.06, 0.01])
N_DRAWS = 50

# For `robust`: galleries by people and photos, and how many of each are drawn.
EVERYDAY = {(1, 5): 120, (2, 5): 80, (5, 1): 80, (5, 5): 80, (12, 5): 40, (30, 3): 20, (62, 10): 6}
EVERYDAY |= {(62, 1): 20}
IN_ONE_ROOM = (1, 1), (1, 5), (2, 3), (4, 1), (4, 3)
FAR_RATES, WEIGHTS = (0.01, 0.1, 0.001), (1.5, 0.3, 1)
AIMS = 0.0085, 0.1, 0.001  # a little under at the usual rate, to leave room for other people
ROOM_WEIGHT, ROOM_SLACK = 0.25, 1.25  # the rooms have few people, so their rates are rough
WORST_PAIR_RATES = 0.015, 0.1  # that a set from one room may reach, for each of `RATES`


@dataclass(frozen=True, eq=False)
class Case:
    """What one model's calibration was given, and how faces that it never saw then scored."""

    evidence: tuple[tuple[Any, ...], Mapping[str, Any]]
    known: np.ndarray
    strangers: np.ndarray

    def rates(self, prior: Prior, rates: Sequence[float]) -> list[float]:
        """The share of known faces named at the first rate, and of strangers at each."""
        impostors = prior.updated(*self.evidence[0], **self.evidence[1])
        needed = [impostors.score_at(rate) for rate in rates]
        known = np.mean(self.known > needed[0]) if len(self.known) else 1
        return [float(known), *(float(np.mean(self.strangers > each)) for each in needed)]


Cases = Mapping[str, Sequence[Case]]


def learn() -> None:
    """Fit and print."""
    data = data_folder()
    lfw, whole_orl = lfw_pool(data, crowd=True), pool_of(ORL)
    whole_caltech = pool_of(data / "caltech")
    caltech, orl = whole_caltech.half(0), whole_orl.half(0)
    rooms = {"Caltech": caltech, "ORL": orl, "Yale A": pool_of(data / "yale-a").half(0)}
    _fit_robust(lfw.half(0, outsiders_only=True), rooms, group_pools(data))
    lfw = lfw_pool(data).half(0)
    _show_verification([lfw, whole_caltech, whole_orl])
    for recipe in ("classic", "fisher", "lda"):
        few = {f"ORL {s}": orl.draws(*s, N_DRAWS) for s in ((1, 5), (2, 5), (3, 5), (8, 5), (9, 1))}
        if recipe_named(recipe).needs_scatter:
            del few["ORL (1, 5)"], few["ORL (9, 1)"]
        few |= {"Caltech (3, 5)": caltech.draws(3, 5), "LFW (12, 5)": lfw.draws(12, 5, 10)}
        _fit(recipe, few | {f"ORL {s}": whole_orl.draws(*s) for s in ((30, 5), (30, 9))})


def _fit_robust(lfw: Pool, rooms: Mapping[str, Pool], groups: Mapping[str, Pool]) -> None:
    """Everyday photos should meet each rate. One room or one group must only not exceed it."""
    protocols = {f"LFW {size}": lfw.draws(*size, count) for size, count in EVERYDAY.items()}
    protocols["LFW (1, 1)"] = lfw.draws(1, 1, N_DRAWS)  # nothing tells it from one in a room
    for title, pool in rooms.items():
        protocols |= {f"{title} {size}": pool.draws(*size) for size in IN_ONE_ROOM}
    protocols |= {title: pool.half(0).draws(15, 1, 8) for title, pool in groups.items()}
    cases = {title: [_cases(x, "robust")[0] for x in draws] for title, draws in protocols.items()}
    start, everyday = recipe_named("robust").prior, np.arange(len(cases)) < len(EVERYDAY)

    def errors(steps: np.ndarray) -> np.ndarray:
        found = _mean_rates(cases, _moved(start, steps), FAR_RATES)
        misses = np.log(found[:, 1:] / AIMS + 0.2) - np.log(1.2)  # a count of 0 is no disaster
        misses[~everyday] = ROOM_WEIGHT * np.maximum(misses[~everyday] - np.log(ROOM_SLACK), 0)
        unnamed = np.sqrt(1 - found[:, 0])
        return np.concatenate([(misses * WEIGHTS).ravel(), unnamed, 0.3 * steps])

    def slopes(steps: np.ndarray) -> np.ndarray:
        return approx_fprime(steps, errors, 0.03)  # counts move by jumps

    steps = least_squares(errors, np.zeros(len(astuple(start))), slopes, max_nfev=25).x
    _show("robust: prior", _moved(start, steps), cases, FAR_RATES)


def _fit(recipe: str, protocols: Mapping[str, Iterable[Draw]]) -> None:
    cases = {title: [_cases(draw, recipe) for draw in draws] for title, draws in protocols.items()}
    for which, name in enumerate(("prior", "pair_prior")):
        own = {title: [each[which] for each in some] for title, some in cases.items()}
        _show(f"{recipe}: {name}", _best_prior(getattr(recipe_named(recipe), name), own), own)


def _mean_rates(cases: Cases, prior: Prior, rates: Sequence[float] = RATES) -> np.ndarray:
    return np.array([np.mean([x.rates(prior, rates) for x in some], 0) for some in cases.values()])


def _show(name: str, prior: Prior, cases: Cases, rates: Sequence[float] = RATES) -> None:
    rounded = Prior(*(float(f"{each:.3g}") for each in astuple(prior)))
    found = (100 * _mean_rates(cases, rounded, rates)).round(2)
    print_table(
        f"{name}={rounded}",
        ("Gallery", "Named, %", *(f"Strangers at {rate:.1%}" for rate in rates)),
        ([title, *row] for title, row in zip(cases, found, strict=True)),
    )


def _moved(start: Prior, steps: np.ndarray) -> Prior:
    """All but the centre move by factors. One that starts at 0 or infinity stays there."""
    centre, *others = astuple(start)
    return Prior(centre + steps[0] * start.scale, *(others * np.exp(steps[1:])))


def _best_prior(start: Prior, cases: Cases) -> Prior:
    def loss(steps: np.ndarray) -> float:
        found = _mean_rates(cases, _moved(start, steps))
        errors = np.log((found[:, 1:] + 1e-3) / np.add(RATES, 1e-3))
        costs = np.where(errors > 0, TOO_MANY, TOO_FEW) * errors**2
        return float(np.mean(1 - found[:, 0] + costs.sum(axis=1)))

    size = len(astuple(start))
    options = {"initial_simplex": 0.3 * np.eye(size + 1, size), "maxfev": 250}
    return _moved(start, minimize(loss, np.zeros(size), method="Nelder-Mead", options=options).x)


def _cases(draw: Draw, recipe: str) -> tuple[Case, Case]:
    """For identification, and for verifying pairs of people who are not enrolled."""
    with patch.object(Prior, "updated", autospec=True, side_effect=Prior.updated) as updated:
        model = draw.train(recipe)
    of_people, of_pairs = ((call.args[1:], call.kwargs) for call in updated.call_args_list[-2:])
    labels, strangers = np.array(draw.pool.faces.labels), draw.strangers
    names, scores = draw.best(model, draw.probes)
    right = np.where(names == labels[draw.probes], scores, -np.inf)
    identified = Case(of_people, right, draw.best(model, strangers)[1])
    if (weights := draw.weights(model, strangers)) is not None:  # its pairs need no gallery
        return identified, identified
    weights = model.weigh(draw.pool.faces.images[strangers])
    one, other = np.random.default_rng(0).integers(len(strangers), size=(2, 2000))
    paired = model.gallery.compare(weights[:, one], weights[:, other])[1]
    different = labels[strangers[one]] != labels[strangers[other]]
    return identified, Case(of_pairs, right[:0], paired[different])


def _show_verification(pools: list[Pool]) -> None:
    """With no gallery, nothing shows how alike one camera makes people, so the worst set rules."""
    paired = [pool.pair_scores() for pool in pools]
    strict, loose = (
        np.max([np.quantile(scores[~same], 1 - rate) for scores, same in paired])
        for rate in WORST_PAIR_RATES
    )
    low, high = (Impostors(0, 1).score_at(rate) for rate in RATES[::-1])
    scale = (strict - loose) / (high - low)
    print(f"robust: pair_prior has centre {loose - scale * low:.3g} and scale {scale:.3g}\n")
