"""Fit each recipe's priors of impostors' scores. It needs EIGENFACES_DATA.

    python scripts/learn.py priors

Only every second person of each set is used, except for a crowded `classic` and for verifying with
no model, which need all of ORL and Caltech. Copy what it prints into eigenfaces/recipes/.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any
from unittest.mock import patch

import numpy as np
from benchmarks.accuracy import data_folder
from benchmarks.common import ORL, print_table
from benchmarks.galleries import Draw, Pool, group_pools, lfw_pool, pool_of
from scipy.optimize import minimize

from eigenfaces.matching.calibration import Impostors, Prior
from eigenfaces.recipes.recipe import recipe_named

PRIORS = "prior", "pair_prior"
RATES = 0.01, 0.1
# Against the share of known faces that go without their name, the cost of naming e times more or
# fewer strangers than each rate asks for. Too many are worse than too few.
TOO_MANY, TOO_FEW = np.array([0.4, 0.03]), np.array([0.06, 0.01])
N_DRAWS = 50
WORST_PAIR_RATES = 0.015, 0.1  # that a set from one room may reach, for each of `RATES`


@dataclass(frozen=True, eq=False)
class Case:
    """What one model's calibration was given, and how faces that it never saw then scored."""

    evidence: tuple[tuple[Any, ...], Mapping[str, Any]]
    known: np.ndarray
    strangers: np.ndarray

    def rates(self, prior: Prior) -> list[float]:
        """The share of known faces named at the first rate, and of strangers at each."""
        impostors = prior.updated(*self.evidence[0], **self.evidence[1])
        needed = [impostors.score_at(rate) for rate in RATES]
        known = np.mean(self.known > needed[0]) if len(self.known) else 1
        return [float(known), *(float(np.mean(self.strangers > each)) for each in needed)]


def learn() -> None:
    """Fit and print."""
    data = data_folder()
    lfw, whole_orl = lfw_pool(data).half(0), pool_of(ORL)
    whole_caltech = pool_of(data / "caltech")
    caltech, orl = whole_caltech.half(0), whole_orl.half(0)
    sizes = (1, 1), (1, 5), (2, 5), (5, 1), (5, 5), (12, 5), (30, 3)
    robust = {f"LFW {size}": lfw.draws(*size, N_DRAWS) for size in sizes}
    robust |= {
        f"Caltech {size}": caltech.draws(*size, N_DRAWS) for size in ((1, 1), (2, 3), (4, 3))
    }
    robust |= {
        f"ORL {size}": orl.draws(*size, N_DRAWS) for size in ((1, 1), (5, 5), (10, 1), (14, 5))
    }
    groups = [pool.half(0) for pool in group_pools(data).values()]
    robust["FairFace groups"] = (draw for pool in groups for draw in pool.draws(15, 1, 4))
    _fit("robust", robust, ["prior"])
    _show_verification([lfw, whole_caltech, whole_orl])
    for recipe in ("classic", "fisher", "lda"):
        few = {f"ORL {s}": orl.draws(*s, N_DRAWS) for s in ((1, 5), (2, 5), (3, 5), (8, 5), (9, 1))}
        if recipe_named(recipe).needs_scatter:
            del few["ORL (1, 5)"], few["ORL (9, 1)"]
        few |= {"Caltech (3, 5)": caltech.draws(3, 5), "LFW (12, 5)": lfw.draws(12, 5, 10)}
        _fit(recipe, few | {f"ORL {s}": whole_orl.draws(*s) for s in ((30, 5), (30, 9))})


def _fit(
    recipe: str, protocols: Mapping[str, Iterable[Draw]], priors: Sequence[str] = PRIORS
) -> None:
    cases = {title: [_cases(draw, recipe) for draw in draws] for title, draws in protocols.items()}
    for which, name in enumerate(priors):
        own = {title: [each[which] for each in some] for title, some in cases.items()}

        def rates(prior: Prior, own: dict[str, list[Case]] = own) -> np.ndarray:
            return np.array([np.mean([c.rates(prior) for c in some], 0) for some in own.values()])

        best = _best_prior(getattr(recipe_named(recipe), name), rates)
        print_table(
            f"{recipe}: {name}={best}",
            ("Gallery", "Named, %", *(f"Strangers at {rate:.0%}" for rate in RATES)),
            ([title, *(100 * row).round(2)] for title, row in zip(own, rates(best), strict=True)),
        )


def _best_prior(start: Prior, rates: Callable[[Prior], np.ndarray]) -> Prior:
    """A weight or a scale moves by factors. One that starts at 0 or infinity stays there."""

    def prior_at(steps: np.ndarray) -> Prior:
        centre, *others = astuple(start)
        moved = centre + steps[0] * start.scale, *(others * np.exp(steps[1:]))
        return Prior(*(float(f"{each:.3g}") for each in moved))

    def loss(steps: np.ndarray) -> float:
        found = rates(prior_at(steps))
        errors = np.log((found[:, 1:] + 1e-3) / np.add(RATES, 1e-3))
        costs = np.where(errors > 0, TOO_MANY, TOO_FEW) * errors**2
        return float(np.mean(1 - found[:, 0] + costs.sum(axis=1)))

    size = len(astuple(start))
    options = {"initial_simplex": 0.3 * np.eye(size + 1, size), "maxfev": 250}
    return prior_at(minimize(loss, np.zeros(size), method="Nelder-Mead", options=options).x)


def _cases(draw: Draw, recipe: str) -> tuple[Case, Case]:
    """For identification, and for verifying pairs of people who are not enrolled."""
    with patch.object(Prior, "updated", autospec=True, side_effect=Prior.updated) as updated:
        model = draw.train(recipe=recipe)
    gallery, faces = model.gallery, draw.pool.faces
    of_people, of_pairs = ((call.args[1:], call.kwargs) for call in updated.call_args_list[-2:])
    known, strangers = (
        model.projection.probes(faces.images[which], draw.weights(model, which))
        for which in (draw.probes, draw.strangers)
    )

    def best(probes: Any) -> tuple[np.ndarray, np.ndarray]:
        nearest = gallery.distances(probes.weights).argmin(axis=1)
        return np.array(model.names)[nearest], gallery.scores(probes)[range(len(nearest)), nearest]

    labels, (names, scores) = np.array(faces.labels), best(known)
    right = np.where(names == labels[draw.probes], scores, -np.inf)
    one, other = np.random.default_rng(0).integers(len(draw.strangers), size=(2, 2000))
    weights = strangers.weights[model.recipe.verified]
    paired = gallery.compare(weights[:, one], weights[:, other])[1]
    different = labels[draw.strangers[one]] != labels[draw.strangers[other]]
    return Case(of_people, right, best(strangers)[1]), Case(of_pairs, right[:0], paired[different])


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
