"""The rates, against scikit-learn, SciPy and brute force."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve, top_k_accuracy_score

from eigenfaces.evaluation import metrics
from eigenfaces.evaluation.wording import percent

seeds = pytest.mark.parametrize("seed", range(5))


def tied_distances(seed):
    """Rounded, so that genuine and impostor distances often tie."""
    random = np.random.default_rng(seed)
    return random.gamma(3, 1, 40).round(1), random.gamma(7, 1, 300).round(1)


@seeds
def test_cmc_equals_scikit_learns_top_k_accuracy(seed):
    random = np.random.default_rng(seed)
    distances, truth = random.random((50, 8)), random.integers(8, size=50)
    expected = [top_k_accuracy_score(truth, -distances, k=k, labels=range(8)) for k in range(1, 8)]
    assert metrics.cmc(metrics.ranks(distances, truth), 7) == pytest.approx(expected)


def test_a_tie_counts_against_the_probe_and_an_absent_person_has_no_rank():
    distances, truth = np.array([[1.0, 1, 2], [3, 1, 2], [3, 2, 1]]), np.array([0, 1, -1])
    assert metrics.ranks(distances, truth).tolist() == [2, 1, np.inf]
    np.testing.assert_equal(metrics.genuine(distances, truth), [1, 1, np.nan])
    assert metrics.impostor(distances, truth).tolist() == [1, 2, 3, 2, 3, 2, 1]


@seeds
def test_errors_equal_a_count_with_ties_refused(seed):
    genuine, impostor = tied_distances(seed)
    curve = metrics.error_curve(genuine, np.array_split(impostor, 7))
    assert curve.fmr.tolist() == [np.mean(impostor < limit) for limit in curve.thresholds]
    assert curve.fnmr.tolist() == [np.mean(genuine >= limit) for limit in curve.thresholds]


@seeds
def test_eer_equals_the_best_point_of_scikit_learns_roc(seed):
    genuine, impostor = tied_distances(seed)
    same = np.arange(340) < 40
    fmr, accepted, _ = roc_curve(same, -np.r_[genuine, impostor], drop_intermediate=False)
    expected = np.maximum(fmr, 1 - accepted).min()
    assert metrics.error_curve(genuine, [impostor]).eer == pytest.approx(expected)


@seeds
def test_auc_equals_scikit_learns_with_failed_pairs_ranked_worst(seed):
    genuine, impostor = tied_distances(seed)
    genuine[:seed], impostor[:seed] = np.inf, -np.inf
    expected = roc_auc_score(np.arange(340) < 40, -np.r_[genuine, impostor].clip(-99, 99))
    assert metrics.error_curve(genuine, [impostor]).auc == pytest.approx(expected)


@seeds
def test_no_threshold_gets_more_pairs_right_than_the_best(seed):
    distances, same = np.concatenate(tied_distances(seed))[:80], np.arange(80) < 40
    most = max(np.sum((distances < limit) == same) for limit in [*distances, np.inf])
    assert np.sum((distances < metrics.best_threshold(distances, same)) == same) == most


def test_no_threshold_accepts_a_comparison_that_could_not_be_made():
    assert metrics.error_curve(np.array([1, 1, 1, np.inf]), [np.array([5.0])]).eer == 0.25


def test_there_is_no_curve_without_both_kinds_of_pair():
    assert metrics.error_curve(np.ones(3), [np.empty(0)]) is None
    assert metrics.error_curve(np.empty(0), [np.ones(3)]) is None


@seeds
@pytest.mark.parametrize("rate", [0.001, 0.01, 0.29])
def test_the_threshold_for_a_rate_is_the_highest_that_keeps_to_it(seed, rate):
    strangers = tied_distances(seed)[1]
    threshold = metrics.threshold_at(strangers, rate)
    assert np.mean(strangers < threshold) <= rate < np.mean(strangers <= threshold)


def test_with_a_photo_each_the_interval_is_wilsons():
    outcomes = np.arange(2000) < 1800
    expected = stats.binomtest(1800, 2000).proportion_ci(method="wilson")
    assert metrics.interval(outcomes, np.arange(2000)) == pytest.approx(expected, abs=3e-5)


def test_copies_of_a_photo_do_not_narrow_the_interval():
    outcomes, people = np.arange(30) < 24, np.arange(30)
    copied = metrics.interval(outcomes.repeat(20), people.repeat(20))
    assert copied == pytest.approx(metrics.interval(outcomes, people))


@pytest.mark.parametrize("n_people", [5, 15, 40])
@pytest.mark.parametrize(("rate", "correlation"), [(0.7, 0.4), (0.9, 0.2), (0.98, 0.1)])
def test_intervals_cover_the_true_rate_when_a_persons_photos_fare_alike(
    n_people, rate, correlation
):
    random, people = np.random.default_rng(0), np.arange(n_people).repeat(10)
    strength, covered = 1 / correlation - 1, 0
    for _ in range(500):
        own_rates = random.beta(rate * strength, (1 - rate) * strength, n_people)
        low, high = metrics.interval(random.random(len(people)) < own_rates[people], people)
        covered += low <= rate <= high
    assert covered / 500 >= 0.93  # two standard errors under 95%


def test_one_person_gives_no_interval_and_a_perfect_score_an_open_one():
    assert metrics.interval(np.ones(9), np.zeros(9)) is None
    low, high = metrics.interval(np.ones(200), np.arange(200) // 5)
    assert 0.9 < low < 0.98
    assert high == 1


def test_a_rate_is_never_rounded_to_all_or_nothing():
    shown = [percent(rate) for rate in (0, 0.00016, 0.905, 0.9999, 1)]
    assert shown == ["0.0%", "0.02%", "90.5%", "99.99%", "100.0%"]
