"""What training gives: the reference figures, the rates of strangers, and awkward collections."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ORL, copy_orl, orl_face, orl_path
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.utils import Bunch

import eigenfaces
from eigenfaces import Faces, InputError, Notice
from eigenfaces.errors import collecting_notices

GENERAL = "classic", "fisher", "robust"  # lda cannot start from every gallery


def rank1(model, probes):
    nearest = [match.candidates[0].name for match in model.identify(probes.matrix)]
    return np.mean(np.array(nearest) == probes.labels)


def named_right(model, probes):
    names = [match.name for match in model.identify(probes.matrix)]
    return np.mean([name == label for name, label in zip(names, probes.labels, strict=True)])


def named(model, probes):
    return np.mean([match.status == "known" for match in model.identify(probes.matrix)])


def test_orl_loads_as_columns_in_natural_order(orl):
    assert (orl.matrix.shape, orl.matrix.dtype, orl.shape) == ((10304, 400), np.uint8, (112, 92))
    assert orl.paths == [orl_path(s, photo) for s in range(1, 41) for photo in range(1, 11)]
    assert orl.labels == [path.parent.name for path in orl.paths]
    np.testing.assert_array_equal(orl.matrix[:, 69], orl_face(7, 10).ravel())
    assert not orl.matrix.flags.writeable


def test_orl_gives_the_reference_eigenvalues_and_count():
    model = eigenfaces.train(ORL)
    np.testing.assert_allclose(model.space.eigenvalues[:3], [2816850, 2064565, 1094304], rtol=1e-4)
    assert (model.settings.recipe, model.space.n_components) == ("classic", 111)
    assert model.space.variance == pytest.approx(0.9008, abs=5e-5)
    assert not [each for each in model.photos() if each.doubt]


@pytest.mark.parametrize(("metric", "expected"), [("euclidean", 0.885), ("cosine", 0.905)])
def test_half_of_orl_gives_the_reference_accuracy(orl_halves, metric, expected):
    model = eigenfaces.train(orl_halves[0], metric=metric)
    assert model.space.n_components == 71
    assert rank1(model, orl_halves[1]) == expected


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "mahalanobis"])
def test_classic_distances_are_those_of_scikit_learns_pca(dozen, pick, metric):
    probes = pick(range(1, 21), [9])
    pca = PCA(20, svd_solver="full").fit(dozen.matrix.T.astype(float))
    gallery, points = (pca.transform(faces.matrix.T.astype(float)) for faces in (dozen, probes))
    variances = gallery.var(axis=0)
    ridged = {"VI": np.diag(1 / (variances + variances.mean() / 10))}
    expected = cdist(points, gallery, metric, **ridged if metric == "mahalanobis" else {})
    matches = eigenfaces.train(dozen, n_components=20, metric=metric).identify(probes.matrix)
    np.testing.assert_allclose([match.distance for match in matches], expected.min(1), rtol=1e-4)
    assert [match.candidates[0].index for match in matches] == expected.argmin(1).tolist()


def test_each_recipe_reaches_its_accuracy_on_orl(each_model, orl_halves):
    least = {"classic": 0.9, "fisher": 0.94, "robust": 0.99}[each_model.settings.recipe]
    assert rank1(each_model, orl_halves[1]) >= least


def test_every_recipe_keeps_the_eigenfaces_of_the_pixels(each_small_model, dozen):
    expected = PCA(0.9, svd_solver="full").fit(dozen.matrix.T.astype(float))
    space = each_small_model.space
    np.testing.assert_allclose(space.mean, expected.mean_)
    np.testing.assert_allclose(space.explained, expected.explained_variance_ratio_, rtol=1e-5)


@pytest.mark.parametrize("recipe", GENERAL)
def test_few_strangers_are_named_over_four_rotations_of_orl(pick, recipe):
    rates = []
    for first in (1, 11, 21, 31):
        strangers = range(first, first + 10)
        enrolled = [person for person in range(1, 41) if person not in strangers]
        model = eigenfaces.train(pick(enrolled, range(1, 6)), recipe=recipe)
        probes = pick(enrolled, [7, 10])
        rates.append((named(model, pick(strangers, range(1, 11, 2))), named_right(model, probes)))
    strangers_named, known_named = np.mean(rates, axis=0)
    assert strangers_named <= 0.03
    assert known_named >= (0.93 if recipe == "robust" else 0.5)


@pytest.mark.parametrize(
    ("recipe", "people"),
    [("classic", [2]), ("classic", [2, 8]), ("fisher", [2]), ("fisher", [2, 8]), ("robust", [2])],
)
def test_one_or_two_people_are_told_from_strangers(pick, recipe, people):
    model = eigenfaces.train(pick(people, range(1, 8)), recipe=recipe)
    assert model.names == tuple(f"s{person}" for person in people)
    assert model.calibration.cautious
    assert (model.calibration.accuracy is None) == (len(people) == 1)
    assert named(model, pick(range(11, 41), [2, 10])) <= 0.05
    assert named_right(model, pick(people, [8, 9, 10])) >= 0.5


@pytest.mark.parametrize("recipe", GENERAL)
def test_one_photo_each_is_enough(pick, recipe):
    model = eigenfaces.train(pick(range(1, 21), [1]), recipe=recipe)
    assert (model.calibration.accuracy, model.calibration.refused) == (None, None)
    assert rank1(model, pick(range(1, 21), [4, 8])) >= 0.65
    other = eigenfaces.train(pick(range(21, 41), [1]), recipe=recipe)
    rates = named(model, pick(range(21, 41), [4, 8])), named(other, pick(range(1, 21), [4, 8]))
    assert np.mean(rates) <= 0.04


def test_three_people_with_one_photo_each_can_still_be_named(pick):
    model = eigenfaces.train(pick([2, 6, 11], [1]))
    noisy = model.faces.matrix + np.random.default_rng(0).normal(0, 8, model.faces.matrix.shape)
    assert [match.name for match in model.identify(noisy.clip(0, 255))] == ["s2", "s6", "s11"]


@pytest.mark.parametrize("recipe", ["classic", "fisher"])
def test_copies_of_every_photo_change_neither_accuracy_nor_threshold(pick, recipe):
    once, twice = (
        eigenfaces.train(pick(range(1, 41), [1, 2, 3] * copies), recipe=recipe).calibration
        for copies in (1, 2)
    )
    assert twice.accuracy == pytest.approx(once.accuracy, abs=0.02)
    assert twice.threshold == pytest.approx(once.threshold, rel=0.15)


@pytest.mark.parametrize("people", [range(1, 21), [1, 2]])
def test_one_cosine_component_does_not_name_everybody(pick, people):
    model = eigenfaces.train(pick(people, range(1, 6)), n_components=1)
    assert named(model, pick(range(21, 41), range(1, 6))) <= 0.03
    assert not any(model.verify(orl_face(21, 1), orl_face(s, 1)).same for s in range(22, 30))


@pytest.mark.parametrize("recipe", GENERAL)
def test_one_photo_is_enough_to_start_a_model(pick, recipe, tmp_path):
    eigenfaces.train(pick([2], [1]), recipe=recipe).save(tmp_path / "m.npz")
    model = eigenfaces.load(tmp_path / "m.npz")
    assert model.recognize(orl_path(2, 1))[0].name == "s2"
    if recipe == "robust":
        assert named_right(model, pick([2], range(2, 11))) >= 0.85
    assert named(model, pick(range(3, 41), [1, 6])) <= 0.1
    components = model.space.components
    np.testing.assert_allclose(components.T @ components, np.eye(40), atol=1e-4)


def test_three_people_of_crops_get_their_names_from_classic(pick):
    rates = []
    for trio in np.arange(1, 40).reshape(-1, 3):
        model, others = eigenfaces.train(pick(trio, range(1, 6))), set(range(1, 41)) - set(trio)
        rates.append(
            (named_right(model, pick(trio, range(6, 11))), named(model, pick(others, [1, 6])))
        )
    known, strangers = np.mean(rates, axis=0)
    assert known >= 0.6
    assert strangers <= 0.025


@pytest.mark.parametrize("n_people", [9, 10])
def test_single_photos_name_few_strangers_at_any_size_of_gallery(pick, n_people):
    model = eigenfaces.train(pick(range(1, n_people + 1), [1]), recipe="robust")
    assert named(model, pick(range(20, 40), range(1, 11))) <= 4 / 200


def test_skipped_components_are_left_out_of_the_distances(dozen, pick):
    probes = pick(range(1, 13), [9])
    pca = PCA(20, svd_solver="full").fit(dozen.matrix.T.astype(float))
    gallery, points = (
        pca.transform(each.matrix.T.astype(float))[:, 3:] for each in (dozen, probes)
    )
    matches = eigenfaces.train(dozen, n_components=20, skip_components=3).identify(probes)
    expected = cdist(points, gallery, "cosine").min(axis=1)
    np.testing.assert_allclose([match.distance for match in matches], expected, rtol=1e-3)


def test_a_person_with_many_photos_harms_nobody_with_two(pick):
    random, many = np.random.default_rng(0), pick([1], range(1, 9)).images.repeat(25, axis=0)
    many = [np.roll(each, random.integers(-3, 4, 2), (0, 1)) for each in many]
    few = pick(range(2, 8), [1, 2])
    faces = Faces.from_images([*many, *few.images], ["s1"] * 200 + few.labels)
    model = eigenfaces.train(faces, recipe="robust")
    assert named_right(model, pick(range(1, 8), [9, 10])) >= 12 / 14
    assert named(model, pick(range(11, 41), [1, 6])) <= 0.04


def test_more_components_than_the_rank_gives_the_rank_with_a_notice(dozen):
    with pytest.warns(Notice, match="500 components were asked for, but there are only 47"):
        assert eigenfaces.train(dozen, n_components=500).space.n_components == 47


@pytest.mark.parametrize("recipe", ["classic", "robust"])
def test_a_large_collection_is_fitted_to_a_sample_and_enrolled_whole(pick, recipe, monkeypatch):
    monkeypatch.setattr("eigenfaces.training.fitting.MOST_FITTED", 40)
    monkeypatch.setattr("eigenfaces.features.extractors._BATCH", 25)
    faces = pick(range(1, 11), range(2, 8))
    with pytest.warns(Notice, match="balanced sample of 40 of the 60 faces"):
        model = eigenfaces.train(faces, recipe=recipe)
    assert (model.n_fitted, model.labels) == (40, faces.labels)
    weights = model.weigh(faces.images[-8:])
    np.testing.assert_allclose(model.gallery.weights[:, -8:], weights, atol=1e-3 * weights.std())
    assert rank1(model, pick(range(1, 11), [1])) >= 0.9
    if recipe == "robust":  # the same weights as in a gallery of any other size
        few = eigenfaces.train(faces.select(range(8)), recipe=recipe)
        np.testing.assert_array_equal(few.weigh(faces.images[-8:]), weights)


def test_a_burst_of_one_photo_promises_nothing_and_is_pointed_out(pick):
    faces = pick(range(1, 11), [1] * 5)
    noisy = faces.images + np.random.default_rng(0).normal(0, 3, faces.images.shape)
    with pytest.warns(Notice, match="40 of the 50 photos are near copies"):
        model = eigenfaces.train(Faces.from_images(noisy.clip(0, 255), faces.labels))
    assert (model.calibration.accuracy, model.calibration.refused) == (None, None)


def test_folders_that_are_not_people_are_refused_unless_a_recipe_is_named(tmp_path):
    for person, photo in np.ndindex(8, 6):
        (folder := tmp_path / str(2019 + photo % 3)).mkdir(exist_ok=True)
        Image.fromarray(orl_face(person + 1, photo + 1)).save(folder / f"{person}{photo}.png")
    with collecting_notices() as notices, pytest.raises(InputError, match="not seem to be people"):
        eigenfaces.train(tmp_path)
    assert not [each for each in notices if "merge" in str(each)]
    with collecting_notices(), pytest.raises(InputError, match="not seem to be people"):
        eigenfaces.train_into(tmp_path / "model.npz", tmp_path, n_components=20)
    assert eigenfaces.train(tmp_path, recipe="classic").names == ("2019", "2020", "2021")


def test_many_notices_of_a_kind_become_one(tmp_path):
    copy_orl(tmp_path, [1, 2], [1, 2])
    for number in range(11):
        (tmp_path / "s1" / f"junk{number}.png").write_bytes(b"junk")
    with pytest.warns(Notice) as issued:
        faces = eigenfaces.load_faces(tmp_path)
    (notice,) = (each.message for each in issued)
    assert (str(notice), len(notice.parts)) == ("11 photos were skipped", 11)
    assert (len(faces.skipped), faces.select([0, 1]).skipped) == (11, ())


def test_progress_reaches_the_end_of_each_task(tmp_path):
    latest = {}
    folder = copy_orl(tmp_path, range(1, 11), [1, 2])
    eigenfaces.train(folder, progress=lambda task, *steps: latest.update({task: steps}))
    assert latest == {"Reading photos": (20, 20), "Fitting": (5, 5), "Describing faces": (20, 20)}


def test_an_empty_folder_says_what_to_add(tmp_path):
    with pytest.raises(InputError, match="no images; add a folder of photos"):
        eigenfaces.train(tmp_path)


def test_an_array_is_refused_with_the_way_to_give_it(dozen):
    with pytest.raises(InputError, match=r"Faces\.from_images"):
        eigenfaces.train(dozen.images)


def test_one_photo_under_two_names_is_pointed_out_and_spoils_nothing(dozen, pick, small_model):
    faces = dozen.joined(replace(pick([1], [1]), labels=["s2"]))
    with pytest.warns(Notice, match=r"1\.pgm .* the same photo is under two names, s[12] and s"):
        model = eigenfaces.train(faces)
    assert [each.index for each in model.photos() if each.doubt] == [0, 48]
    assert model.threshold == pytest.approx(small_model.threshold, rel=0.5)


def test_broken_and_blank_photos_are_skipped_and_counted(tmp_path):
    copy_orl(tmp_path, [1, 2], [1, 2, 3])
    (tmp_path / "s1" / "cut.pgm").write_bytes(orl_path(1, 4).read_bytes()[:5000])
    Image.new("L", (92, 112), 90).save(tmp_path / "s2" / "blank.png")
    with pytest.warns(Notice, match="skipped"):
        faces = eigenfaces.load_faces(tmp_path)
    assert len(faces) == 6
    skipped = [(each.path.name, each.unreadable) for each in faces.skipped]
    assert skipped == [("cut.pgm", True), ("blank.png", False)]


def test_holding_out_takes_the_last_photos_and_leaves_everyone_one(pick):
    kept, held = pick([1], range(1, 5)).joined(pick([2], [1, 2])).joined(pick([3], [1])).hold_out(2)
    assert kept.paths == [orl_path(1, 1), orl_path(1, 2), orl_path(2, 1), orl_path(3, 1)]
    assert held.paths == [orl_path(1, 3), orl_path(1, 4), orl_path(2, 2)]


def test_faces_made_from_arrays_are_a_copy(dozen):
    images = dozen.images.copy()
    faces = Faces.from_images(images, dozen.labels)
    images[:] = 0
    np.testing.assert_array_equal(faces.matrix, dozen.matrix)


def test_composed_and_decomposed_accents_are_one_person_however_faces_are_made(pick):
    faces = replace(pick([1], [1, 2]), labels=["Zo\u00eb", "Zoe\u0308"])
    assert eigenfaces.train(faces).names == ("Zo\u00eb",)


@pytest.mark.parametrize("label", ["", 7, "a\0b"])
def test_a_name_that_could_not_be_loaded_again_is_refused_at_once(pick, label):
    with pytest.raises(InputError, match="name"):
        eigenfaces.train(replace(pick([1], [1, 2]), labels=[label, label]))


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "deep"},
        {"metric": "manhattan"},
        {"far": 0},
        {"skip_components": -1},
        {"skip_components": 5, "n_components": 5},
        {"far": float("nan")},
        {"variance": 90},
        {"n_components": 0.9},
        {"variance": 0.9, "n_components": 5},
        {"shape": (56, 46)},
        {"detector": "cascade"},
    ],
    ids=str,
)
def test_a_wrong_option_is_refused_by_name(dozen, options):
    with pytest.raises(InputError, match=next(iter(options))):
        eigenfaces.train(dozen, **options)


def test_faces_come_from_what_scikit_learn_fetches(dozen):
    images, target = dozen.images / np.float32(255), np.arange(48) // 4
    olivetti = Faces.from_images(Bunch(images=images, target=target))
    names = np.array([f"Person {number}" for number in range(12)])
    coloured = np.stack([images] * 3, axis=-1)
    lfw = Faces.from_images(Bunch(images=coloured, target=target, target_names=names))
    assert (olivetti.labels[-1], lfw.labels[-1]) == ("11", "Person 11")
    assert Faces.from_images(images, target).labels == olivetti.labels
    for faces in (olivetti, lfw):
        np.testing.assert_array_equal(faces.matrix, dozen.matrix)


@pytest.mark.parametrize("recipe", GENERAL)
@pytest.mark.parametrize("n_people", [1, 15])
def test_verify_takes_few_pairs_of_strangers_for_one_person(pick, recipe, n_people):
    model = eigenfaces.train(pick(range(1, n_people + 1), range(1, 6)), recipe=recipe)
    strangers = pick(range(21, 41), range(1, 7)).aligned()
    answers = model.verify_aligned(strangers, strangers[43:] + strangers[:43])
    assert np.mean([each.same for each in answers]) <= 0.03
