"""Classifiers, features and matrices of distances get the figures that scikit-learn gives."""

import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import ORL
from scipy.io import savemat
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from eigenfaces import Faces, InputError, Notice
from eigenfaces.evaluation import compare, det_curve, evaluate, evaluate_distances, evaluate_pairs
from eigenfaces.features.extractors import Extractor
from eigenfaces.recipes import classic, fisher
from eigenfaces.sklearn import EigenfacesClassifier

SCALED = make_pipeline(StandardScaler(), KNeighborsClassifier(1))


class FirstClass(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


class CannotScore(FirstClass):
    def predict_proba(self, X):
        raise ValueError("no scores")


class CannotDecide(FirstClass):
    decision_function = CannotScore.predict_proba


@pytest.fixture(scope="module")
def faces(orl):
    return Faces.from_images(orl.images[:150, ::8, ::8], orl.labels[:150])


@pytest.fixture(scope="module")
def features():
    """Only a tiny feature tells the classes apart, and 8 bits would lose it beside the others."""
    row, y = np.divmod(np.arange(60), 12)
    return np.column_stack([1 + 1e-9 * y, 1e6 + 1e3 * row, -0.1 * (row % 2)]), y


@pytest.mark.parametrize(
    "classifier",
    [
        KNeighborsClassifier(3, metric="manhattan"),
        make_pipeline(PCA(8, svd_solver="full", whiten=True), SVC()),
        SVC(kernel="linear", decision_function_shape="ovo"),
        RandomForestClassifier(5, random_state=0),
        FirstClass(),
    ],
)
def test_a_classifier_meets_a_recipes_splits_and_scores_as_scikit_learn_says(faces, classifier):
    X, y = faces.matrix.T.astype(float), np.array(faces.labels)
    result = evaluate(faces, recipe=classifier, folds=3, seed=4)
    folds = {row["path"]: row["fold"] for row in evaluate(faces, folds=3, seed=4).scores}
    split = PredefinedSplit([folds[str(path)] for path in faces.paths])
    predicted = cross_val_predict(classifier, X, y, cv=split)
    assert result.rank1 == result.cmc[0] == np.mean(predicted == y)
    expected = metrics.confusion_matrix(y, predicted, labels=list(result.names))
    assert np.array_equal(result.confusion_matrix, expected)

    sweep = compare(faces, recipe=[classifier, "classic"], per_person=3, repeats=2)
    assert sweep.results[1] == compare(faces, per_person=3, repeats=2).results[0]
    scores = [clone(classifier).fit(X[s], y[s]).score(X[~s], y[~s]) for s in sweep.splits]
    assert sweep.rates[0] == pytest.approx(scores)
    assert not hasattr(classifier, "classes_")


@pytest.mark.parametrize("n_people", [2, 12])
def test_our_own_classifier_gives_the_classic_recipes_curves(faces, n_people):
    enrolled, probes = faces.select(np.arange(10 * n_people)).hold_out(5)
    ours = evaluate(enrolled, probes=probes)
    theirs = evaluate(enrolled, probes=probes, recipe=EigenfacesClassifier())
    assert (theirs.cmc.tolist(), theirs.confusion) == (ours.cmc.tolist(), ours.confusion)
    if n_people == 2:  # it then gives one number, the difference of the two distances
        assert theirs.det.auc > 0.99
    else:
        assert theirs.eer == pytest.approx(ours.eer)


def test_a_classifier_gets_the_same_files_and_names_every_stranger(faces, tmp_path):
    known, strangers = faces.select(np.arange(120)), faces.select(np.arange(120, 150))
    result = evaluate(known, strangers=strangers, recipe=GaussianNB(), folds=2)
    assert (result.recipe, result.strangers_named) == ("GaussianNB()", 1)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["threshold"] is None
    result.save_report(tmp_path / "r.html")
    result.save_scores(tmp_path / "s.csv")
    assert "GaussianNB() with 12 people" in (tmp_path / "r.html").read_text("utf-8")
    assert len((tmp_path / "s.csv").read_text().splitlines()) == 1 + 120 + 2 * 30


def test_scores_that_mostly_tie_are_pointed_out(faces):
    with pytest.warns(Notice, match="same score"):
        evaluate(faces, recipe=KNeighborsClassifier(1), folds=2)


def test_a_recipe_with_features_of_its_own_is_evaluated_as_any_other(faces, monkeypatch, tmp_path):
    def slopes(images):
        return np.diff(images.astype(float)).reshape(len(images), -1).T

    own = replace(classic.RECIPE, extractor=Extractor(slopes, lambda: "slopes"))
    monkeypatch.setattr(fisher, "RECIPE", own)
    enrolled, probes = faces.hold_out(7)
    peer = make_pipeline(PCA(9, svd_solver="full"), KNeighborsClassifier(1, metric="cosine"))
    peer.fit(slopes(enrolled.images).T, enrolled.labels)
    expected = peer.score(slopes(probes.images).T, probes.labels)
    options = {"probes": probes, "recipe": "fisher", "n_components": 9}
    assert evaluate(enrolled, **options).rank1 == expected
    with pytest.warns(Notice, match="same with any normalisation"):
        sweep = compare(enrolled, normalize=["none", "equalize"], **options)
    assert sweep.rates.ravel().tolist() == [expected] * 2

    lines = (f"s{n}/1.pgm,s{n + n % 2}/2.pgm,{1 - n % 2}\n" for n in range(1, 13))
    (tmp_path / "p.csv").write_text("".join(lines))
    assert evaluate_pairs(tmp_path / "p.csv", ORL, recipe="fisher", folds=2).unscored == 0


def saved(form, X, y, folder):
    """A source, and its labels."""
    if form in ("array", "columns"):
        return X if form == "array" else X.T, y
    path = folder / f"features.{form.split()[0]}"
    if form == "npy":
        np.save(path, X)
        return path, y
    if form == "npz":
        np.savez(path, X=X, y=y)
    elif form == "mat":
        savemat(path, {"fea": X.T, "gnd": y[:, np.newaxis]})
    elif form == "csv":
        table = np.column_stack([np.arange(len(y)), X, y])
        np.savetxt(path, table, "%.17g", ",", header=",tiny,large,odd,class", comments="")
    elif form == "csv of names":
        rows = zip(y, X.tolist(), strict=True)
        path.write_text("\n".join(f"p{name},{','.join(map(repr, row))}" for name, row in rows))
    else:
        np.savetxt(path, np.column_stack([X, y]), "%.17g", ",")
        return path, "last"
    return path, None


@pytest.mark.parametrize(
    "form", ["array", "columns", "npy", "npz", "mat", "csv", "csv bare", "csv of names"]
)
def test_real_features_arrive_exactly(features, form, tmp_path):
    X, y = features
    source, labels = saved(form, X, y, tmp_path)
    sweep = compare(source, labels=labels, recipe=[SCALED], per_person=2, repeats=1)
    assert np.array_equal(sweep.faces.matrix.T, X)
    assert [name.removeprefix("p") for name in sweep.faces.labels] == list(map(str, y))
    tiny = make_pipeline(StandardScaler(), GaussianNB())
    result = evaluate(source, labels=labels, recipe=tiny)
    assert result.rank1 == 1


def test_probes_and_strangers_may_be_features(features):
    X, y = features
    weighted = SVC(class_weight={0: 2})  # which needs the labels as they were given
    options = {"labels": y[:36], "probes": X[36:], "probe_labels": y[36:], "recipe": weighted}
    result = evaluate(X[:36], strangers=X[:5] + 1, **options)
    expected = clone(weighted).fit(X[:36], y[:36]).score(X[36:], y[36:])
    assert (result.rank1, result.strangers) == (expected, 5)
    assert compare(X[:36], **options).results[0]["rank1"] == expected


def test_recipes_beside_a_classifier_get_the_same_real_features():
    random, y = np.random.default_rng(0), np.arange(80) % 8
    X = random.normal(size=(8, 30))[y] * 1e-3 + random.normal(size=(80, 30)) * 2e-3
    peer = make_pipeline(PCA(6, svd_solver="full"), KNeighborsClassifier(1))
    with pytest.warns(Notice, match="robust is left out: it needs pictures"):
        result = compare(
            X, labels=y, recipe=["classic", "robust", peer], n_components=6, metric="euclidean"
        )
    assert result.rates[0].tolist() == result.rates[1].tolist()


def test_a_classifier_that_does_not_suit_a_split_is_left_out_of_it(faces):
    classifier = make_pipeline(PCA(20), KNeighborsClassifier(1))
    with pytest.warns(Notice, match="with 1 photo a person is left out"):
        result = compare(faces, recipe=classifier, per_person=[1, 2], repeats=1)
    assert [row["per_person"] for row in result.results] == [2]


def test_bad_requests_say_what_is_wrong(faces, features):
    X, y = features
    for message, source, options in [
        ("is a class", faces, {"recipe": SVC}),
        ("cannot predict", faces, {"recipe": PCA()}),
        (r"^CannotScore\(\) failed: no scores$", faces, {"recipe": CannotScore()}),
        (r"^CannotDecide\(\) failed: no scores$", faces, {"recipe": CannotDecide()}),
        ("nobody's label", X, {"recipe": LinearRegression(), "labels": y}),
        ("n_components is for recipes", faces, {"n_components": 3}),
        ("no labels", X, {}),
        ("60 faces need a label each", X, {"labels": y[:7]}),
        ("NaN", X * np.nan, {"labels": y}),
        ("the 3 features", X, {"labels": y, "probes": X[:, :2], "probe_labels": y}),
        ("give the probes as one too", X, {"labels": y, "probes": faces}),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(source, **{"recipe": SCALED} | options)


@pytest.mark.parametrize("shift", [0, -1e4])
def test_any_matrix_of_distances_gives_scikit_learns_curves(faces, shift):
    enrolled, probes = faces.hold_out(5)
    rows = (each.matrix.T.astype(float) for each in (probes, enrolled))
    distances = metrics.pairwise_distances(*rows, metric="manhattan") + shift
    distances += np.random.default_rng(0).random(distances.shape)  # so that none tie
    result = evaluate_distances(distances, probes.labels, enrolled.labels)
    scores, truth = -distances.reshape(75, 15, 5).min(axis=2), probes.people
    expected = [metrics.top_k_accuracy_score(truth, scores, k=k) for k in range(1, 15)]
    assert result.cmc[:-1] == pytest.approx(expected)
    same = (truth[:, np.newaxis] == np.arange(15)).ravel()
    fmr, accepted, _ = metrics.roc_curve(same, scores.ravel(), drop_intermediate=False)
    assert result.eer == pytest.approx(np.maximum(fmr, 1 - accepted).min())
    assert metrics.auc(*result.det.roc) == pytest.approx(metrics.auc(fmr, accepted))

    same = truth[:, np.newaxis] == enrolled.people
    expected = metrics.roc_auc_score(same.ravel(), -distances.ravel())
    assert det_curve(distances[same], distances[~same]).auc == pytest.approx(expected)


def test_all_against_all_leaves_each_item_out_and_a_tie_is_a_miss(tmp_path):
    places = np.array([0, 1, 2, 2.5, 9])
    result = evaluate_distances(np.abs(places - places[:, np.newaxis]), list("aabbc"))
    assert (result.probes, result.rank1) == (4, 0.75)
    assert result.confusion_matrix.tolist() == [[1, 1, 0], [0, 2, 0], [0, 0, 0]]
    result.save_report(tmp_path / "r.html")
    assert "It was <bdi>a</bdi>" in (tmp_path / "r.html").read_text("utf-8")


def test_strangers_distances_set_the_threshold_of_the_dir():
    result = evaluate_distances([[1, 9], [9, 3], [2, 1.5]], "aba", "ab", strangers=[[2, 5], [7, 4]])
    assert (result.rank1, result.dir_at_1pct) == (2 / 3, 1 / 3)


def test_distances_that_do_not_fit_are_refused():
    with pytest.raises(InputError, match="each of 2 probes and a column for each of 3"):
        evaluate_distances(np.ones((3, 2)), "ab", "abc")
    with pytest.raises(InputError, match="NaN"):
        evaluate_distances([[np.nan, 1]], "a", "ab")
    with pytest.raises(InputError, match="each kind"):
        det_curve([1], [])


def test_a_classifier_gets_normalised_pictures(faces):
    X, y = scale(faces.matrix.T.astype(float), axis=1), faces.labels
    options = {"recipe": SVC(gamma=0.01), "folds": 2}
    result = evaluate(faces, normalize="standardize", **options)
    assert result.eer == pytest.approx(evaluate(X, labels=y, **options).eer)
    assert result.rank1 > 0.9 > evaluate(faces, **options).rank1
    assert result.settings["normalize"] == "standardize"


def test_the_probes_features_are_matched_by_their_headings(tmp_path):
    (tmp_path / "train.csv").write_text("name,a,b\nAda,0,9\nAda,1,7\nBob,9,0\nBob,7,2\n")
    (tmp_path / "test.csv").write_text("b,a,name\n8,1,Ada\n1,8,Bob\n")
    nearest = KNeighborsClassifier(1)
    result = evaluate(tmp_path / "train.csv", probes=tmp_path / "test.csv", recipe=nearest)
    assert result.rank1 == 1
