"""The distribution of strangers' scores, and what matches make of it."""

import numpy as np
import pytest
from helpers import orl_face
from scipy.stats import norm

import eigenfaces
from eigenfaces import InputError
from eigenfaces.matching.calibration import Impostors, Prior
from eigenfaces.recipes.recipe import recipe_named


@pytest.mark.parametrize("shape", [1, 7])
def test_the_rate_is_that_of_the_best_of_several_logistic_draws(shape):
    best = np.random.default_rng(0).logistic(0.3, 0.02, (200_000, shape)).max(axis=1)
    strangers = Impostors(0.3, 0.02, shape)
    for rate in (0.5, 0.1, 0.01):
        assert np.mean(best > strangers.score_at(rate)) == pytest.approx(rate, rel=0.06)
        assert strangers.rate(strangers.score_at(rate)) == pytest.approx(rate)


@pytest.mark.parametrize("rate", [0.9, 0.5, 0.1, 1e-3, 1e-5])
def test_a_bend_makes_the_tail_nearly_gaussian(rate):
    strangers = Impostors(0, 0.71, bend=0.15)
    assert strangers.score_at(rate) == pytest.approx(norm.isf(rate), abs=0.1)
    assert strangers.rate(strangers.score_at(rate)) == pytest.approx(rate)


def test_the_straightened_tail_touches_the_bent_one_and_is_never_thinner():
    bent, scores = Impostors(0.1, 0.05, bend=0.2), np.linspace(0.1, 0.6, 500)
    ratios = bent.straightened().rate(scores) / bent.rate(scores)
    assert ratios.min() == pytest.approx(1, abs=1e-4)
    assert bent.rate(scores[ratios.argmin()]) == pytest.approx(1e-3, rel=0.05)


def test_unlike_people_lower_no_threshold_and_more_photos_raise_it():
    prior = recipe_named("robust").prior

    def needed(scores, photos):
        return prior.updated(scores, 5 * bool(len(scores)), 4, 5, 0.3, (4, photos)).score_at(0.01)

    unlike, unseen = np.full(25, -0.1), np.empty(0)
    assert needed(unlike, 5) == pytest.approx(needed(unseen, 5), abs=0.005)
    assert needed(unseen, 1) < needed(unseen, 5) < needed(unseen, 20) < needed(unlike + 0.6, 20)


def test_a_prior_gives_way_to_many_people_and_holds_with_none():
    best = np.random.default_rng(0).logistic(0.3, 0.02, (20_000, 99)).max(axis=1)
    prior = Prior(0, 0.1, 3, 3, shared=0.5, everyday=0.2, widening=0.1)
    moved = prior.updated(best, n_people=100, cohort=99, shape=100, genuine=0.4)
    assert (moved.centre, moved.scale) == pytest.approx((0.3, 0.02), rel=0.04)
    assert prior.updated(best[:0], 0, 0, 1, genuine=0.4) == Impostors(0.5 * (0.4 - 0.2), 0.1)


@pytest.mark.parametrize("far", [0.001, 0.01, 0.3])
def test_status_rate_threshold_and_hint_agree(each_small_model, pick, far):
    matches = each_small_model.identify(pick(range(1, 31), [6, 10]), far=far)
    assert {each.status for each in matches} == {"known", "unknown"}
    for each in matches:
        assert (
            (each.status == "known")
            == (each.distance < each.threshold)
            == (each.stranger_rate < far)
        )
        probable = each.status == "unknown" and each.stranger_rate <= 0.1
        assert each.probably == (each.candidates[0].name if probable else None)
        assert each.verdict == (
            each.name or (f"probably {each.probably}" if probable else "unknown")
        )


def test_a_rate_at_recognition_is_the_same_as_one_at_training(each_small_model, pick):
    probes, retrained = pick(range(1, 21), [7]), each_small_model.refit(far=0.2)
    asked = [each.threshold for each in each_small_model.identify(probes, far=0.2)]
    assert asked == pytest.approx([each.threshold for each in retrained.identify(probes)])


def test_about_a_quarter_of_strangers_come_within_a_rate_of_a_quarter(pick):
    rates = []
    for known in (range(1, 21), range(21, 41)):
        model = eigenfaces.train(pick(known, [1, 2, 3]), recipe="robust")
        strangers = pick(set(range(1, 41)) - set(known), range(1, 11, 2))
        rates += [each.stranger_rate for each in model.identify(strangers)]
    assert 0.125 <= np.mean(np.array(rates) < 0.25) <= 0.5


def test_a_face_is_never_known_as_someone_who_is_not_the_nearest(each_small_model):
    (match,) = each_small_model.recognize(orl_face(2, 5), person="s7", threshold=np.inf)
    assert (match.candidates[0].name, match.status, match.probably) == ("s7", "unknown", None)
    assert each_small_model.recognize(orl_face(2, 5), person="s2")[0].name == "s2"


@pytest.mark.parametrize("options", [{"far": 1}, {"far": 0.1, "threshold": 1}], ids=str)
def test_a_wrong_rate_is_refused(small_model, options):
    with pytest.raises(InputError, match="far"):
        small_model.recognize(orl_face(1, 1), **options)
