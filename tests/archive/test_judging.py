"""A batch is judged by the share of its names that are wrong."""

from pathlib import Path

import numpy as np
import pytest
from helpers import orl_face, orl_path
from scipy.stats import false_discovery_control

import eigenfaces
from eigenfaces.archive import discoveries
from eigenfaces.archive.discoveries import adapted_rates, count_strangers, rate_needed
from eigenfaces.archive.judging import judge, judge_each, what_to_expect
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo
from eigenfaces.matching.calibration import Impostors
from eigenfaces.matching.gallery import NearestMean
from eigenfaces.subspace.projection import unit_columns


@pytest.fixture(scope="module")
def photos(small_model):
    """Three new photos of each of ORL's people, of whom the first dozen are enrolled."""
    heap = [Photo(orl_path(x, photo), f"s{x}") for x in range(1, 41) for photo in (5, 7, 9)]
    return list(scan(heap, small_model.aligner(), weigh=True))


def names(judgement):
    return [match.name for _, matches in judgement.photos for match in matches]


@pytest.mark.parametrize("seed", range(5))
def test_the_limit_is_benjamini_and_hochbergs(seed):
    rates = np.random.default_rng(seed).random(300) ** np.repeat([1, 8], 150)
    passed = rates <= rate_needed(rates, len(rates), 0.05)
    np.testing.assert_array_equal(passed, false_discovery_control(rates) <= 0.05)


def test_strangers_are_counted_by_their_even_spread():
    rates = np.r_[np.linspace(0, 1, 400), np.zeros(600)]
    assert count_strangers(rates) == pytest.approx(400, abs=2)


@pytest.mark.parametrize("n_rows", [0, 5, 50])
def test_either_form_of_the_ridge_inverts_the_scatter(n_rows):
    rows = np.random.default_rng(0).normal(size=(n_rows, 20))
    scatter = rows.T @ rows + discoveries.RIDGE * np.eye(20)
    np.testing.assert_allclose(discoveries._ridge_solver(rows)(scatter), np.eye(20), atol=1e-10)


def test_what_a_crowd_shares_with_one_person_earns_few_names():
    random = np.random.default_rng(0)
    people, room = random.normal(size=(2, 200)), random.normal(size=200)
    weights = random.normal(size=(1060, 200))
    weights[:60] += 0.8 * np.repeat(people, 30, axis=0)
    weights[60:360] += 0.6 * room
    enrolled = unit_columns(
        (people + np.outer([0.6, 0], room) + random.normal(size=(2, 200)) / 2).T
    )
    gallery = NearestMean(enrolled, np.arange(2), "cosine", np.ones(200))
    rows, impostors = unit_columns(weights.T).T, Impostors(0, 0.03, 2)
    nearest, rates = (rows @ enrolled).argmax(1), impostors.rate((rows @ enrolled).max(1))
    adapted = adapted_rates(gallery, impostors, list(rows), nearest, rates, 0.01)
    before, after = (x <= rate_needed(x, count_strangers(rates), 0.01) for x in (rates, adapted))
    assert before[60:].sum() >= 300
    assert (after[60:].sum() <= 20, after[:60].sum() >= 57) == (True, True)


def test_most_are_named_and_hardly_any_wrongly(each_small_model, photos):
    given = names(judge(each_small_model, photos))
    right = [name == each.photo.name for name, each in zip(given, photos, strict=True) if name]
    assert (sum(right) >= 12, len(right) - sum(right) <= 1) == (True, True)


def test_among_strangers_alone_nobody_is_named(each_small_model, photos):
    assert any(names(judge(each_small_model, photos[36:], far=0.2)))
    assert not any(names(judge(each_small_model, photos[36:])))


def test_one_photo_or_a_rule_for_single_faces_gives_what_recognize_does(small_model, photos):
    expected = [small_model.match(each.faces)[0].name for each in photos[:60]]
    assert [names(judge(small_model, [each]))[0] for each in photos[:60]] == expected
    assert names(judge(small_model, photos[:60], far=small_model.settings.far)) == expected


def test_copies_and_enrolled_faces_change_no_other_answer(each_small_model, photos):
    heap = [Photo(orl_path(person, photo)) for person in range(1, 13) for photo in (1, 2)]
    enrolled = list(scan(heap, each_small_model.aligner(), weigh=True))
    expected = names(judge(each_small_model, photos))
    for extra in photos * 2, photos[:12] * 30, enrolled:
        assert names(judge(each_small_model, photos + extra))[: len(photos)] == expected


def test_a_burst_of_one_stranger_is_one_chance_of_a_name(small_model, photos):
    random = np.random.default_rng(0)
    frames = np.clip(orl_face(21, 1) + random.normal(0, 2, (60, 112, 92)), 0, 255).astype("u1")
    burst = [Scanned(Photo(Path("burst")), [AlignedFace(x, (0, 0, 92, 112))]) for x in frames]
    once, often = (judge(small_model, photos + x, fdr=0.05) for x in (burst[:1], burst))
    assert often.expected_wrong == pytest.approx(once.expected_wrong)


def test_a_users_word_outranks_the_batch(small_model, photos):
    model = small_model.reject(orl_path(6, 5), name="s6").enroll("s1", orl_path(30, 5))
    model = model.confirm(model.photos("s1")[-1].id)
    given = dict(zip((x.photo.path for x in photos), names(judge(model, photos)), strict=True))
    assert [given[orl_path(*x)] for x in [(6, 5), (6, 7), (30, 5)]] == [None, "s6", "s1"]


def test_a_name_goes_to_the_nearer_of_two_faces_in_a_photo(small_model):
    faces = [AlignedFace(orl_face(6, photo), (0, 0, 92, 112)) for photo in (5, 9)]
    alone = small_model.match(faces, far=0.5)
    ((_, matches),) = judge(small_model, [Scanned(Photo(Path("two")), faces)], far=0.5).photos
    assert [match.name for match in alone] == ["s6", "s6"]
    assert [x.distance for x in matches if x.name] == [min(x.distance for x in alone)]


def test_only_a_few_pictures_are_held(small_model, photos):
    (judgement,) = judge_each(small_model, photos, ["s6"], pictures=3)
    matches = sorted((x for _, own in judgement.photos for x in own), key=lambda x: x.distance)
    held = [match.face.size > 0 for match in matches]
    assert (all(held[:3]), sum(held) < 25) == (True, True)
    assert not any(face.image.size for found, _ in judgement.photos for face in found.faces)


@pytest.mark.parametrize("rule", [{"fdr": 0}, {"fdr": "1%"}, {"fdr": 0.1, "far": 0.1}])
def test_a_rule_that_means_nothing_is_refused(small_model, rule):
    with pytest.raises(eigenfaces.InputError, match="fdr"):
        judge(small_model, [], **rule)


def test_the_expectation_is_put_in_plain_words():
    assert [
        what_to_expect(*each) for each in [(1800, 2.4), (9, 0.1), (1, 0), (0, 0), (5, None)]
    ] == [
        "expect about 2 of the 1,800 names to be wrong",
        "expect none of the 9 names to be wrong",
        "expect the name to be right",
        "",
        "",
    ]
