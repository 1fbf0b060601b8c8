"""Pairs are read as listed, and scored as LFW's protocol and `verify` would."""

import json

import numpy as np
import pytest
from helpers import ORL, copy_orl, orl_path
from PIL import Image
from sklearn.metrics import roc_auc_score

import eigenfaces
from eigenfaces import InputError, Notice
from eigenfaces.evaluation import evaluate_pairs, pairs
from eigenfaces.evaluation.pair_lists import Pair, read_pairs


def fold_of(people):
    same = [f"s{person}\t{photo}\t{photo + 5}" for person in people for photo in (1, 2)]
    others = zip(people, [*people[1:], people[0]], strict=True)
    return same + [f"s{one}\t{photo}\ts{other}\t4" for one, other in others for photo in (1, 3)]


def written(path, *lines, encoding="utf-8"):
    path.write_text("\r\n".join(lines), encoding)
    return path


@pytest.fixture(scope="module")
def three_folds(tmp_path_factory):
    lines = [line for start in (20, 25, 30) for line in fold_of(range(start, start + 5))]
    return written(tmp_path_factory.mktemp("pairs") / "pairs.txt", "3\t10", *lines)


@pytest.fixture
def one_fold(tmp_path):
    return written(tmp_path / "dev.txt", "10", *fold_of(range(20, 25)))


def test_both_of_lfws_layouts_are_read_in_any_edition_of_its_photos(tmp_path):
    names = "lfw/A_B/A_B_0001.jpg", "lfw/A_B/A_B_0012.png", "lfw/C_0003.pgm"
    first, second, third = paths = [tmp_path / name for name in names]
    first.parent.mkdir(parents=True)
    for path in paths:
        Image.new("L", (9, 9)).save(path)
    lines = "A_B\t1\t12", "A_B 12 C 3"
    fold = [Pair(first, second, True), Pair(second, third, False)]
    assert read_pairs(written(tmp_path / "dev.txt", "1", *lines), tmp_path) == fold
    twice = read_pairs(written(tmp_path / "all.txt", "2\t1", *lines, *lines), tmp_path)
    assert [(pair.same, pair.fold) for pair in twice] == [(1, 0), (0, 0), (1, 1), (0, 1)]

    Image.new("L", (9, 9)).save(tmp_path / "A_B_0001.png")
    with pytest.raises(InputError, match="could each be"):
        read_pairs(tmp_path / "dev.txt", tmp_path)


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        (["s1/1.pgm, s1/2.pgm, 1", "s1/1.pgm, s2/1.pgm, 0"], "utf-8"),
        (["a;b;same", '"s1/1.pgm";s1\\2.pgm;TRUE', "", "s1/1.pgm;s2/1.pgm;False"], "utf-8-sig"),
        ([f"{orl_path(1, 1)}\ts1/2.pgm\tyes", "s1/1.pgm\ts2/1.pgm\tdifferent"], "utf-16"),
    ],
)
def test_a_csv_is_read_as_spreadsheets_write_it(tmp_path, lines, encoding):
    assert read_pairs(written(tmp_path / "p.csv", *lines, encoding=encoding), ORL) == [
        Pair(orl_path(1, 1), orl_path(1, 2), True),
        Pair(orl_path(1, 1), orl_path(2, 1), False),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "fewer than two pairs"),
        (["2", "s1 1 2", "s1 1 s2 1"], "2 pairs where its first line promises 4"),
        (["1", "s1 1 2", "s1 one s2 1"], "line 3: expected"),
        (["s1/1.pgm,s1/2.pgm,maybe", "s1/1.pgm,s1/2.pgm,1"], "line 1: maybe does not say"),
        (["s1/1.pgm;s1"], "line 1: this is not a pair"),
        (["1", "Ada 1 2", "Ada 1 Bob 1"], "none of the photos"),
    ],
)
def test_a_list_that_cannot_be_trusted_is_refused(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read_pairs(written(tmp_path / "p.txt", *lines), ORL)


@pytest.mark.parametrize("far", [None, 0.2])
def test_the_figures_follow_from_what_verify_says(three_folds, small_model, far):
    listed = read_pairs(three_folds, ORL)
    answers = [small_model.verify(pair.first, pair.second, far=far) for pair in listed]
    distances, same = np.array([a.distance for a in answers]), np.array([p.same for p in listed])
    result = evaluate_pairs(three_folds, ORL, model=small_model, far=far)

    assert result.accuracy_at_threshold == np.mean([a.same for a in answers] == same)
    assert result.auc == pytest.approx(roc_auc_score(same, -distances))
    assert [row["distance"] for row in result.scores] == pytest.approx(distances, abs=1e-5)
    rates = []
    for fold, figures in enumerate(result.per_fold):
        tested, right = np.arange(60) // 20 == fold, (distances < figures["threshold"]) == same
        best = max(np.sum(((distances < limit) == same)[~tested]) for limit in distances)
        assert right[~tested].sum() == best
        rates.append(right[tested].mean())
    assert result.accuracy == pytest.approx(np.mean(rates))
    assert result.accuracy_se == pytest.approx(np.std(rates, ddof=1) / 3**0.5)
    assert (result.pairs, result.folds, result.seed, result.warnings) == (60, 3, None, ())


def test_a_fold_has_no_say_in_its_own_threshold(small_model, tmp_path):
    def thresholds(second_fold):
        path = written(tmp_path / "p.txt", "2 10", *fold_of(range(20, 25)), *fold_of(second_fold))
        return [each["threshold"] for each in evaluate_pairs(path, ORL, model=small_model).per_fold]

    before, after = thresholds(range(25, 30)), thresholds(range(30, 35))
    assert before[1] == pytest.approx(after[1], abs=1e-5)
    assert before[0] != pytest.approx(after[0], abs=1e-5)


def test_one_fold_is_dealt_evenly_into_ten_and_needs_no_model(one_fold):
    result = evaluate_pairs(one_fold, ORL, seed=3)
    dealt = sorted((row["fold"], row["same"]) for row in result.scores)
    assert dealt == [(fold, same) for fold in range(1, 11) for same in (0, 1)]
    assert (result.recipe, result.seed) == ("robust", 3)
    last = read_pairs(one_fold, ORL)[-1]
    expected = eigenfaces.empty_model().verify(last.first, last.second).distance
    assert result.scores[-1]["distance"] == pytest.approx(expected, abs=1e-5)


def test_a_lists_own_folds_are_kept_in_whatever_order_they_come(small_model, tmp_path):
    lines = [
        f"s21/1.pgm,s{21 + at % 2}/2.pgm,{1 - at % 2},{fold}" for at, fold in enumerate("abba")
    ]
    listed = written(tmp_path / "p.csv", "first,second,same,fold", *lines)
    result = evaluate_pairs(listed, ORL, model=small_model)
    assert ([row["fold"] for row in result.scores], result.seed) == ([1, 2, 2, 1], None)


def test_a_seed_from_numpy_is_recorded_as_a_plain_number(one_fold, small_model):
    result = evaluate_pairs(one_fold, ORL, model=small_model, seed=np.int64(3))
    assert json.loads(json.dumps(result.to_dict()))["seed"] == 3


def test_crops_too_tight_to_detect_are_used_whole_as_verify_uses_them(tmp_path):
    for person in (1, 2):
        Image.open(orl_path(person, 1)).crop((30, 45, 62, 85)).save(tmp_path / f"{person}.png")
    result = evaluate_pairs(written(tmp_path / "p.csv", "1.png,2.png,0", "1.png,1.png,1"), tmp_path)
    expected = eigenfaces.empty_model().verify(tmp_path / "1.png", tmp_path / "2.png")
    assert result.scores[0]["distance"] == pytest.approx(expected.distance, abs=1e-5)


def test_a_missing_or_faceless_photo_is_an_error_in_a_pair_of_either_kind(small_model, tmp_path):
    copy_orl(tmp_path, [21, 22], [1])
    Image.new("L", (92, 112), 90).save(tmp_path / "wall.png")
    sure = ["s21/1.pgm,s21/1.pgm,1", "s21/1.pgm,s22/1.pgm,0"] * 4
    listed = written(tmp_path / "p.csv", *sure, "s21/1.pgm,gone.png,0", "wall.png,s21/1.pgm,1")
    result = evaluate_pairs(listed, tmp_path, model=small_model, folds=2)
    assert (result.pairs, result.unscored) == (10, 2)
    assert [result.accuracy, result.accuracy_at_threshold, result.eer] == [0.8, 0.8, 0.2]
    assert [each.path.name for each in result.skipped] == ["gone.png", "wall.png"]


def test_classic_is_fitted_without_names_and_without_the_folds_photos(three_folds, monkeypatch):
    fitted = []

    def train(faces, **options):
        fitted.append(faces)
        return eigenfaces.train(faces, **options)

    monkeypatch.setattr(pairs, "train", train)
    result = evaluate_pairs(three_folds, ORL, recipe="classic", n_components=12)
    assert (result.settings["components"], len(fitted)) == (12, 3)
    for faces, start in zip(fitted, (20, 25, 30), strict=True):
        people = {int(path.parent.name[1:]) for path in faces.paths}
        assert people == set(range(20, 35)) - set(range(start, start + 5))
        assert len(faces.names) == len(faces)
    last = read_pairs(three_folds, ORL)[-1]
    expected = eigenfaces.train(fitted[-1], n_components=12).verify(last.first, last.second)
    assert result.scores[-1]["distance"] == pytest.approx(expected.distance, abs=1e-5)


def test_a_model_that_knows_the_people_is_pointed_out(one_fold, pick):
    with pytest.warns(Notice, match=r"fitted to people who are in the pairs \(s20\)"):
        evaluate_pairs(one_fold, ORL, model=eigenfaces.train(pick([1, 2, 20], [8, 9, 10])))


def test_options_that_would_be_ignored_are_refused(one_fold, small_model):
    for options in (
        {"recipe": "fisher"},
        {"recipe": "robust", "n_components": 9},
        {"model": small_model, "metric": "x"},
    ):
        with pytest.raises(InputError, match="needs training"):
            evaluate_pairs(one_fold, ORL, **options)
    assert evaluate_pairs(one_fold, ORL, folds=2, n_components=9).recipe == "classic"
