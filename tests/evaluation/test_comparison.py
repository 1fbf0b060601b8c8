"""`compare` is a short cut, so it must give what the long way gives."""

import json

import numpy as np
import pytest
from helpers import copy_orl
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import eigenfaces
from eigenfaces import Faces, InputError, Notice
from eigenfaces.evaluation import compare

FITTED = "classic", "fisher", "lda"


@pytest.fixture(scope="module")
def faces(pick):
    """Small and noisy, so that the settings score differently."""
    some = pick(range(1, 16), range(1, 9))
    noise = np.random.default_rng(0).normal(0, 40, (120, 28, 23))
    images = (some.images[:, ::4, ::4] + noise).clip(0, 255).astype(np.uint8)
    return Faces.from_images(images, some.labels)


@pytest.fixture(scope="module")
def sweep(faces):
    return compare(
        faces, per_person=3, repeats=4, n_components=np.array([20, 5]), skip_components=[0, 2]
    )


@pytest.mark.parametrize(
    ("recipe", "options"),
    [
        (FITTED, {"metric": ["cosine", "mahalanobis"], "normalize": "equalize"}),
        (FITTED, {"normalize": ["none", "standardize"]}),
        (FITTED, {"metric": "euclidean", "n_components": [4, 15], "skip_components": 2}),
        ("robust", {"metric": "euclidean", "skip_components": 2}),
    ],
)
def test_every_rate_is_that_of_a_model_trained_on_the_split(faces, recipe, options):
    result = compare(faces, per_person=2, repeats=2, recipe=recipe, **options)
    enrolled, probes = faces.select(result.splits[1]), faces.select(~result.splits[1])
    for row, rate in zip(result.results, result.rates[:, 1], strict=True):
        same = {key: row[key] for key in ("recipe", "metric", "skip_components", "normalize")}
        model = eigenfaces.train(enrolled, n_components=row["components"], **same)
        nearest = [match.candidates[0].name for match in model.identify(probes)]
        assert rate == np.mean(np.array(nearest) == probes.labels) < 1


def test_a_sweep_equals_scikit_learns_and_comes_in_the_order_given(faces, sweep):
    order = [(row["components"], row["skip_components"]) for row in sweep.results]
    assert order == [(20, 0), (20, 2), (5, 0), (5, 2)]
    rows, labels = faces.matrix.T.astype(float), np.array(faces.labels)
    for row, (count, skip) in zip(sweep.results, order, strict=True):
        rates = []
        for chosen in sweep.splits:
            weights = PCA(count, svd_solver="full").fit(rows[chosen]).transform(rows)[:, skip:]
            nearest = KNeighborsClassifier(1, metric="cosine").fit(weights[chosen], labels[chosen])
            rates.append(nearest.score(weights[~chosen], labels[~chosen]))
        assert row["rank1"] == pytest.approx(np.mean(rates))
        assert row["rank1_sd"] == pytest.approx(np.std(rates, ddof=1))


def test_leave_one_out_equals_scikit_learns(faces):
    few = faces.select(np.arange(48))
    peer = make_pipeline(PCA(3, svd_solver="full"), KNeighborsClassifier(1))
    expected = cross_val_score(peer, few.matrix.T.astype(float), few.labels, cv=LeaveOneOut())
    result = compare(few, leave_one_out=True, metric="euclidean", n_components=3)
    assert result.rates[0].tolist() == expected.tolist()
    assert (result.results[0]["rank1_sd"], result.seed) == (None, None)


def test_the_result_says_how_to_repeat_it(faces, sweep):
    record = json.loads(json.dumps(sweep.to_dict()))
    assert record["version"] == eigenfaces.__version__
    protocol = {key: record["settings"][key] for key in ("per_person", "repeats")}
    again = compare(faces, seed=record["seed"], n_components=5, **protocol)
    assert again.results[0] == record["results"][2]


def test_what_would_mislead_is_pointed_out(faces):
    for message, source, options in [
        (r"never tested \(s3\)", faces.select(np.arange(18)), {}),
        ("at most 29 components", faces, {"n_components": 30}),
        (
            "same with any components",
            faces.select(np.arange(16)),
            {"recipe": "robust", "n_components": 9},
        ),
        ("identical images", faces.joined(faces.select([0])), {}),
    ]:
        with pytest.warns(Notice, match=message):
            compare(source, per_person=2, repeats=1, **options)


def test_bad_requests_say_what_is_wrong(faces):
    for message, source, options in [
        ("nobody has more than 8", faces, {"per_person": 8}),
        ("two people", faces.select(np.arange(8)), {}),
        ("repeats must be", faces, {"repeats": 10**20}),
        ("from_images", faces.matrix, {}),
        ("empty list", faces, {"n_components": []}),
        ("metric must be", "no such folder", {"metric": ["cosine", "manhattan"]}),
    ]:
        with pytest.raises(InputError, match=message):
            compare(source, **options)


def test_the_figure_has_a_line_for_each_setting(sweep):
    lines = {line.get_label(): line.get_xydata().tolist() for line in sweep.figure().axes[0].lines}
    rank1 = [row["rank1"] for row in sweep.results]
    assert lines == {
        "skipping 0": [[5, rank1[2]], [20, rank1[0]]],
        "skipping 2": [[5, rank1[3]], [20, rank1[1]]],
    }


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_figure_replaces_its_earlier_self_and_never_a_photo(sweep, tmp_path, suffix, start):
    for _ in range(2):
        sweep.save_figure(tmp_path / f"chart.{suffix}")
    assert (tmp_path / f"chart.{suffix}").read_bytes().startswith(start)
    Image.new("L", (9, 9)).save(tmp_path / f"photo.{suffix}", "PNG")
    with pytest.raises(InputError, match="left alone"):
        sweep.save_figure(tmp_path / f"photo.{suffix}")


def rank1_of(enrolled, probes, **options):
    return eigenfaces.evaluate(enrolled, probes=probes, **options).rank1


def test_first_trains_on_each_persons_first_photos_however_they_are_listed(faces):
    interleaved = faces.select(np.arange(120).reshape(15, 8).T.ravel())
    result = compare(interleaved, first=True, per_person=[2, 5])
    expected = [rank1_of(*faces.hold_out(8 - size)) for size in (2, 5)]
    assert [(row["per_person"], row["rank1"]) for row in result.results] == [
        (2, expected[0]),
        (5, expected[1]),
    ]
    assert (result.seed, result.results[0]["rank1_sd"]) == (None, None)


def test_a_list_of_sizes_gives_what_each_gives_alone(faces):
    together = compare(faces, per_person=[4, 2], repeats=3)
    alone = [compare(faces, per_person=size, repeats=3) for size in (4, 2)]
    assert together.results == alone[0].results + alone[1].results
    assert np.array_equal(together.splits, np.vstack([each.splits for each in alone]))
    assert [row["per_person"] for row in together.table] == [4, 2]
    line = together.figure().axes[0].lines[0]
    assert line.get_xydata().tolist() == [[2, alone[1].rates.mean()], [4, alone[0].rates.mean()]]


@pytest.mark.parametrize("recipe", ["classic", "fisher"])
def test_given_probes_score_as_evaluate_scores_them_with_their_misses(tmp_path, recipe):
    copy_orl(tmp_path / "enrol", range(2, 14), [1, 2, 3])
    copy_orl(tmp_path / "probes", range(1, 12), [6, 7])  # s1 is not enrolled
    (tmp_path / "probes" / "s3" / "cut.png").touch()
    sources = tmp_path / "enrol", tmp_path / "probes"
    with pytest.warns(Notice, match=r"not enrolled \(s1\)"):
        result = compare(sources[0], probes=sources[1], recipe=recipe)
    assert 0.6 < result.results[0]["rank1"] == rank1_of(*sources, recipe=recipe) <= 20 / 23
    assert (result.settings["probes"], len(result.skipped)) == (23, 1)


def test_given_probes_can_follow_so_many_photos_of_each_person(faces):
    enrolled, probes = faces.hold_out(3)
    result = compare(enrolled, probes=probes, per_person=2, first=True)
    assert result.results[0]["rank1"] == rank1_of(enrolled.hold_out(3)[0], probes)


def test_a_senseless_combination_is_left_out_with_a_notice(faces):
    options = {"n_components": [3, 9], "skip_components": [0, 5], "per_person": [2, 8]}
    with pytest.warns(Notice) as notices:
        result = compare(faces, repeats=1, **options)
    kept = [
        (row["per_person"], row["components"], row["skip_components"]) for row in result.results
    ]
    assert kept == [(2, 3, 0), (2, 9, 0), (2, 9, 5)]
    assert [str(each.message).partition(" is left out")[0] for each in notices] == [
        "classic, components 3, skip_components 5",
        "every setting with 8 photos a person",
    ]


def test_discriminants_are_swept_where_there_are_any(faces):
    options = {"recipe": ["classic", "lda"], "discriminants": [3, 9], "per_person": [1, 4]}
    with pytest.warns(Notice, match="lda with 1 photo a person is left out: lda needs"):
        result = compare(faces, first=True, **options)
    expected = [rank1_of(*faces.hold_out(4), recipe="lda", discriminants=n) for n in (3, 9)]
    assert [(row["discriminants"], row["rank1"]) for row in result.results] == [
        (3, expected[0]),
        (9, expected[1]),
    ]
    assert result.figure().axes[0].get_xlabel() == "Discriminants"
