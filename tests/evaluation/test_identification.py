"""What is trained on, what is counted, and what is pointed out."""

import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import copy_orl, orl_face, orl_path, scene
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances, roc_curve

import eigenfaces
from eigenfaces import Faces, InputError, Notice
from eigenfaces.evaluation import evaluate, evaluate_model, identification, report


def of(faces, people):
    return faces.select([int(label[1:]) in people for label in faces.labels])


@pytest.fixture(scope="module")
def split(orl, orl_halves):
    """Thirty people's photos 1-5 and 6-10, and ten strangers."""
    return *(of(half, range(1, 31)) for half in orl_halves), of(orl, range(31, 41))


@pytest.fixture(scope="module")
def model(split):
    return eigenfaces.train(split[0], far=0.2)  # loose, so that errors of every kind occur


@pytest.fixture(scope="module")
def small(orl):
    return Faces.from_images(orl.images[:120, ::4, ::4], orl.labels[:120])


@pytest.fixture
def trained_on(monkeypatch):
    """The faces given to each training."""
    seen = []

    def train(faces, **options):
        seen.append(faces)
        return eigenfaces.train(faces, **options)

    monkeypatch.setattr(identification, "train", train)
    return seen


def with_threshold(model, threshold):
    fixed = replace(model.calibration, threshold=threshold, impostors=None)
    return replace(model, calibration=fixed)


def faceless(path):
    Image.new("L", (320, 240), 90).save(path)


@pytest.mark.parametrize(("metric", "rank1"), [("euclidean", 0.885), ("cosine", 0.905)])
def test_figures_equal_those_from_scikit_learns_pca(orl_halves, metric, rank1):
    enrolled, probes = (half.matrix.T.astype(float) for half in orl_halves)
    pca = PCA(71, svd_solver="full").fit(enrolled)
    weights = pca.transform(probes), pca.transform(enrolled)

    def to_people(count):
        distances = pairwise_distances(*(each[:, :count] for each in weights), metric=metric)
        return distances.reshape(200, 40, 5).min(axis=2)

    truth, distances = np.arange(200)[:, np.newaxis] // 5, to_people(71)
    same = (np.arange(40) == truth).ravel()
    fmr, accepted, _ = roc_curve(same, -distances.ravel(), drop_intermediate=False)

    result = evaluate(orl_halves[0], probes=orl_halves[1], metric=metric)
    assert (result.probes, result.people, result.rank1) == (200, 40, rank1)
    assert result.rank5 == (distances.argsort()[:, :5] == truth).any(axis=1).mean()
    assert result.eer == pytest.approx(np.maximum(fmr, 1 - accepted).min(), abs=2e-4)
    counts, rates = report.rank1_by_axes(result._attempts)
    expected = [np.mean(to_people(count).argmin(axis=1) == truth[:, 0]) for count in counts]
    assert rates == pytest.approx(expected, abs=0.006)
    assert (counts[0], counts[-1]) == (2, 71)
    _, histograms = report.histograms(result._attempts)
    assert [each.sum() for each in histograms.values()] == [200, 200 * 39, 0]
    assert sum(times for *_, times in report.confused(result.confusion)) == round(200 * (1 - rank1))


def test_open_set_rates_equal_a_count_of_the_models_own_answers(model, split):
    _, probes, strangers = split

    def rates(threshold):
        known, unknown = (model.identify(each.matrix, threshold=threshold) for each in split[1:])
        right = np.mean([m.name == name for m, name in zip(known, probes.labels, strict=True)])
        return right, np.mean([match.name is not None for match in unknown])

    result = evaluate_model(model, probes, strangers)
    assert (result.named_right, result.strangers_named) == rates(None)
    assert 0 < result.strangers_named < 1
    limits = sorted(match.distance for match in model.identify(strangers.matrix))[:6]
    assert result.dir_at_1pct == max(right for right, named in map(rates, limits) if named <= 0.01)
    assert result.model is model
    assert not result.warnings


def test_probes_that_fill_several_blocks_give_the_figures_of_one(orl):
    tiny = Faces.from_images(orl.images[:, 8::24, 8::20], orl.labels)
    enrolled, probes = tiny.hold_out(1)
    model, many = eigenfaces.train(enrolled), probes.select(np.arange(12_000) % 40)
    assert len(list(model.gallery.distances_to_people(model.weigh(many.images)))) > 1
    few, all_of_them = (evaluate_model(model, each) for each in (probes, many))
    assert all_of_them.cmc == pytest.approx(few.cmc)
    assert all_of_them.eer == pytest.approx(few.eer, abs=1e-3)


def test_rank1_ignores_the_threshold(model, split):
    strict = evaluate_model(with_threshold(model, 0.0), split[1])
    assert (strict.rank1, strict.named_right) == (evaluate_model(model, split[1]).rank1, 0)


def test_rank1_ignores_whether_it_looks_like_a_face(model):
    noise = np.random.default_rng(0).integers(256, size=(3, *model.shape), dtype=np.uint8)
    matches = model.identify(noise.reshape(3, -1).T)
    assert {match.status for match in matches} == {"not_a_face"}
    probes = Faces.from_images(noise, [match.candidates[0].name for match in matches])
    result = evaluate_model(with_threshold(model, 9.0), probes)
    assert (result.rank1, result.named_right) == (1, 0)


def test_probes_and_strangers_do_not_reach_training(model, split, trained_on):
    result = evaluate(split[0], probes=split[1], strangers=split[2], far=0.2)
    assert trained_on == [split[0]]
    assert result.threshold == model.threshold


def test_each_fold_is_trained_without_its_probes(small, split, trained_on):
    faces = small.select(np.arange(111))  # s12 has one photo
    strangers = Faces.from_images(split[2].images[:, ::4, ::4], split[2].labels)
    result = evaluate(faces, strangers=strangers)
    tested = [set(faces.paths) - set(part.paths) for part in trained_on]
    assert sorted(path for fold in tested for path in fold) == sorted(faces.paths[:110])
    assert not any(set(part.fingerprints()) & set(strangers.fingerprints()) for part in trained_on)
    assert (result.probes, result.strangers, result.people, result.folds) == (110, 100, 12, 5)

    right, named = 0, []
    for part, paths in zip(trained_on, tested, strict=True):
        fold, probes = eigenfaces.train(part), faces.select([p in paths for p in faces.paths])
        matches = fold.identify(probes.matrix)
        right += sum(m.name == name for m, name in zip(matches, probes.labels, strict=True))
        named += [match.name is not None for match in fold.identify(strangers.matrix)]
    assert result.named_right == right / 110
    assert result.strangers_named == pytest.approx(np.mean(named))


def test_a_probes_name_does_not_pick_out_its_face(tmp_path):
    for person in (1, 2):
        (tmp_path / f"s{person}").mkdir()
        for photo in (1, 2, 3):
            scene((person, photo, 1.5, 60, 30), size=(320, 240)).save(
                tmp_path / f"s{person}/{photo}.png"
            )
    outshone = scene((1, 4, 1.1, 5, 60), (2, 4, 1.7, 130, 20), size=(320, 240))
    outshone.save(tmp_path / "s1" / "4.png")
    scores = evaluate(tmp_path, folds=2, detector="cascade").scores
    assert [row["nearest"] for row in scores if row["path"].endswith("4.png")] == ["s2"]


def test_folds_scores_and_curves_add_up_to_the_figures(small, split):
    strangers = Faces.from_images(split[2].images[:20, ::4, ::4], split[2].labels[:20])
    result = evaluate(small, strangers=strangers, folds=3, seed=7, far=0.02, n_components=20)
    for fold in result.per_fold:
        rows = [row for row in result.scores if row["fold"] == fold["fold"]]
        probes, others = ([r for r in rows if r["kind"] == kind] for kind in ("probe", "stranger"))
        assert (len(probes), len(others)) == (fold["probes"], 20)
        assert fold["rank1"] == np.mean([row["nearest"] == row["name"] for row in probes])
        assert fold["named_right"] == np.mean([row["named"] == row["name"] for row in probes])
        assert fold["strangers_named"] == np.mean([row["status"] == "known" for row in others])
    for key in ("rank1", "named_right", "probably_right", "strangers_probably"):
        assert getattr(result, key) == pytest.approx(np.mean([f[key] for f in result.per_fold]))
    assert result.cmc[[0, 4, 11]].tolist() == [result.rank1, result.rank5, 1]
    assert np.maximum(result.det.fmr, result.det.fnmr).min() == result.eer
    for record in (result.to_dict() | result.settings, result.scores[0]):
        assert (record["components"], record["far"], record["size"]) == (20, 0.02, "23x28")
        assert (record["seed"], record["version"]) == (7, eigenfaces.__version__)


def test_probably_is_counted_apart_from_names(split):
    result = evaluate(split[0], probes=split[1], strangers=split[2])
    known, unknown = (result.model.identify(each) for each in split[1:])
    pairs = list(zip(known, split[1].labels, strict=True))
    assert 0 < result.probably_right == np.mean([match.probably == name for match, name in pairs])
    assert result.probably_wrong == np.mean([m.probably not in (None, name) for m, name in pairs])
    assert result.strangers_probably == np.mean([match.probably is not None for match in unknown])


def test_each_face_is_weighed_once(model, split, monkeypatch):
    weighed, weigh = [], type(model.projection).weigh

    def counting(self, images, *progress):
        weighed.append(len(images))
        return weigh(self, images)

    monkeypatch.setattr(type(model.projection), "weigh", counting)
    evaluate_model(model, split[1], split[2])
    assert sum(weighed) == len(split[1]) + len(split[2])


def test_faceless_unreadable_and_unenrolled_probes_are_misses(model, tmp_path):
    copy_orl(tmp_path, {"s2": 2, "s3": 3, "nobody": 40}, [1, 2])  # enrolled, so sure to match
    faceless(tmp_path / "s2" / "wall.png")
    (tmp_path / "s3" / "cut.pgm").write_bytes(orl_path(3, 8).read_bytes()[:500])
    with pytest.warns(Notice, match=r"2 of the probes .* not enrolled \(nobody\)"):
        result = evaluate_model(model, tmp_path, detector="cascade")
    assert (result.probes, result.rank1, result.rank5) == (8, 0.5, 0.5)
    assert result.eer == pytest.approx(2 / 6)
    assert [(each.path.name, each.unreadable) for each in result.skipped] == [
        ("wall.png", False),
        ("cut.pgm", True),
    ]


def test_cross_validation_counts_a_photo_with_no_face_as_a_miss(tmp_path):
    copy_orl(tmp_path, range(1, 11), [1, 2])
    before = evaluate(tmp_path, folds=2, shape=(28, 23))
    (tmp_path / "s1" / "empty.png").touch()
    after = evaluate(tmp_path, folds=2, shape=(28, 23))
    assert (before.probes, after.probes) == (20, 21)
    assert after.rank1 == pytest.approx(before.rank1 * 20 / 21)


def test_every_stranger_counts_in_any_layout_but_for_unreadable_files(model, split, tmp_path):
    copy_orl(tmp_path, [31, 32], [1, 2])
    Image.fromarray(orl_face(1, 1)).save(tmp_path / "loose.png")
    faceless(tmp_path / "wall.png")
    (tmp_path / "empty.png").touch()
    strict = with_threshold(model, 0.01)
    result = evaluate_model(strict, split[1], tmp_path, detector="cascade")
    assert (result.strangers, result.strangers_named) == (6, 1 / 6)
    assert {each.path.name for each in result.skipped} == {"wall.png", "empty.png"}
    assert "1 of the strangers is also enrolled" in result.warnings[0]


def test_numbered_strangers_are_taken_as_different_people(model, split, tmp_path):
    for person in range(31, 41):
        Image.fromarray(orl_face(person, 1)).save(tmp_path / f"{person}.png")
    assert evaluate_model(model, split[1], tmp_path).intervals["strangers_named"] is not None


def test_an_enrolled_stranger_is_pointed_out(model, split):
    with pytest.warns(Notice, match=r"strangers have the name of someone enrolled \(s4\)"):
        evaluate_model(model, split[1], of(split[1], [4]))


def test_identical_images_across_a_split_are_pointed_out(model, split, small):
    with pytest.warns(Notice, match="identical images .* 2 of the probes are also enrolled"):
        evaluate_model(model, split[1].joined(split[0].select([0, 9])))
    with pytest.warns(Notice, match="identical images .* 1 of the photos repeats"):
        evaluate(small.joined(small.select([3])), folds=2)


def test_what_cannot_be_measured_is_null(split):
    result = evaluate(of(split[0], [1]), probes=of(split[1], [1]))
    figures = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert [figures[key] for key in ("eer", "strangers_named", "dir_at_1pct")] == [None] * 3
    assert set(figures["intervals"].values()) == {None}
    assert all(hasattr(result, key) for key in figures)


def test_bad_requests_say_what_is_wrong(model, small, tmp_path, trained_on):
    for message, call in {
        "folds must be": lambda: evaluate(small, folds=1),
        "from 2 to 100,000": lambda: evaluate(small, folds=10**20),
        "faces must be a path or Faces": lambda: evaluate(small.matrix),
        "probes must be a path or Faces": lambda: evaluate(small, probes=small.matrix),
        "seed must be": lambda: evaluate(small, seed=-1),
        "two of them of one person": lambda: evaluate(small.select(np.arange(0, 120, 10))),
        "no probes": lambda: evaluate(small, probes=small.select([])),
        "does not exist": lambda: evaluate(small, strangers=tmp_path / "absent"),
        "holds no images": lambda: evaluate(small, strangers=tmp_path),
        "aligned to shape": lambda: evaluate_model(model, small),
    }.items():
        with pytest.raises(InputError, match=message):
            call()
    assert not trained_on


def test_along_one_axis_rank_one_is_whom_recognition_finds_nearest(split):
    enrolled, probes, _ = split
    matches = eigenfaces.train(enrolled, n_components=1).identify(probes)
    right = np.array([each.candidates[0].name for each in matches]) == probes.labels
    assert evaluate(enrolled, probes=probes, n_components=1).rank1 == right.mean() > 0


def test_probe_labels_without_probes_are_refused(dozen):
    with pytest.raises(InputError, match="give probes too"):
        evaluate(dozen, probe_labels=dozen.labels)
