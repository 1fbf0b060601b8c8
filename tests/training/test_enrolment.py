"""Enrolling and removing people."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from helpers import copy_orl, orl_face, orl_path, scene

import eigenfaces
from eigenfaces import InputError, ModelError, NoFaceError, Notice


@pytest.fixture
def assert_alike(pick):
    probes = pick(range(1, 17), [10]).matrix

    def check(model, expected):
        for key, value in expected.info().items():
            wanted = pytest.approx(value, rel=1e-3) if isinstance(value, float) else value
            assert model.info()[key] == wanted, key
        for match, other in zip(model.identify(probes), expected.identify(probes), strict=True):
            assert (match.status, match.name) == (other.status, other.name)
            distances = {each.name: each.distance for each in other.candidates}
            assert {each.name: each.distance for each in match.candidates} == pytest.approx(
                distances, rel=1e-3
            )

    return check


def test_enrolling_gives_what_training_from_scratch_would(each_small_model, pick, assert_alike):
    without = eigenfaces.train(
        pick([1, 2, *range(4, 13)], range(1, 5)), recipe=each_small_model.settings.recipe
    )
    enrolled = without.enroll("s3", [orl_path(3, photo) for photo in (4, 2, 3, 1)])
    assert_alike(enrolled, each_small_model)
    assert "s3" not in without.names


def test_more_photos_of_someone_keep_the_settings_and_join_the_rest(dozen, pick, assert_alike):
    settings = {"recipe": "fisher", "metric": "mahalanobis", "n_components": 15, "far": 0.1}
    model = eigenfaces.train(dozen, **settings).enroll("s1", orl_face(1, 5))
    assert_alike(model, eigenfaces.train(pick([1], [5]).joined(dozen), **settings))


def test_a_saved_model_needs_none_of_the_original_photos(tmp_path):
    folder = copy_orl(tmp_path / "photos", range(1, 11), [1, 2])
    eigenfaces.train(folder).save(tmp_path / "m.npz")
    folder.rename(tmp_path / "gone")
    newcomer = copy_orl(tmp_path / "new", [30], [1, 2, 3])
    assert eigenfaces.enroll_into(tmp_path / "m.npz", "Ada", newcomer).added == 3
    assert eigenfaces.load(tmp_path / "m.npz").recognize(orl_path(30, 1))[0].name == "Ada"


def test_without_a_refit_new_faces_are_only_projected(each_small_model, tmp_path):
    old = each_small_model
    old.enroll("Ada", [orl_face(30, 1), orl_face(30, 2)], refit=False).save(tmp_path / "m.npz")
    new = eigenfaces.load(tmp_path / "m.npz")
    np.testing.assert_array_equal(new.projection.linear.axes, old.projection.linear.axes)
    assert (new.calibration, new.n_fitted) == (old.calibration, 48)
    assert new.labels == [*old.labels, "Ada", "Ada"]  # though she now comes first in the names
    assert [new.recognize(orl_face(person, 2))[0].name for person in (30, 1)] == ["Ada", "s1"]


def test_a_photo_that_is_already_there_is_skipped(saved):
    before = saved.stat()
    with pytest.warns(Notice, match="already enrolled, as s1"):
        assert eigenfaces.enroll_into(saved, "Ada", orl_face(1, 1)).added == 0
    assert (saved.stat().st_ino, saved.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    done = eigenfaces.enroll_into(saved, "Ada", [orl_path(30, 1)] * 2, refit=False)
    assert (done.added, len(done.skipped)) == (1, 1)


def test_a_newcomer_who_looks_like_someone_is_pointed_out(saved):
    assert eigenfaces.enroll_into(saved, "Ada", orl_face(30, 1), refit=False).looks_like is None
    with pytest.warns(Notice, match="Bob looks like s2"):
        done = eigenfaces.enroll_into(saved, "Bob", [orl_face(2, n) for n in range(5, 11)])
    assert (done.looks_like, done.added) == ("s2", 6)


def test_a_crop_that_is_no_face_is_pointed_out(small_model):
    noise = np.random.default_rng(0).integers(0, 256, (112, 92), np.uint8)
    with pytest.warns(Notice, match="photo 2 does not look like a face"):
        small_model.enroll("Ada", [orl_face(30, 1), noise], refit=False)


def test_a_faceless_photo_enrols_nobody_and_changes_nothing(saved):
    before = saved.read_bytes()
    with pytest.raises(NoFaceError, match="nobody was enrolled: no face was found"):
        eigenfaces.enroll_into(saved, "Ada", scene(size=(300, 200)), detector="cascade")
    assert saved.read_bytes() == before


def test_a_missing_model_is_made_only_on_request(tmp_path):
    path, photos = tmp_path / "m.npz", [orl_path(1, 1), orl_path(1, 2)]
    with pytest.raises(ModelError, match="train one first"):
        eigenfaces.enroll_into(path, "Ada", photos)
    assert not list(tmp_path.iterdir())
    eigenfaces.enroll_into(path, "Ada", photos, create=True)
    assert eigenfaces.load(path).labels == ["Ada", "Ada"]


def test_removing_someone_leaves_only_a_digest_of_their_name(each_small_model, tmp_path):
    path, expected = tmp_path / "m.npz", tmp_path / "expected.npz"
    each_small_model.save(expected)
    each_small_model.enroll("Ada Lovelace", orl_path(30, 1), refit=False).save(path)
    traces = (b"Lovelace", b"s30", orl_face(30, 1).tobytes())
    assert all(trace in path.read_bytes() for trace in traces)
    eigenfaces.update(path, lambda model: model.remove("Ada Lovelace"))
    assert not any(trace in path.read_bytes() for trace in traces)
    with np.load(path) as found, np.load(expected) as never:
        assert [key for key in found if not np.array_equal(found[key], never[key])] == ["removed"]


def test_removing_someone_takes_them_out_of_the_mean_and_eigenfaces(small_model, pick):
    rest = pick(range(2, 13), range(1, 5)).matrix.astype(float)
    space = small_model.remove("s1").space
    np.testing.assert_allclose(space.mean, rest.mean(axis=1))
    basis = np.linalg.qr(rest)[0]
    np.testing.assert_allclose(basis @ (basis.T @ space.components), space.components, atol=1e-5)


def test_removing_a_misspelt_name_suggests_the_right_one(small_model):
    with pytest.raises(InputError, match="did you mean s12"):
        small_model.remove("s122")


def test_a_gallery_can_be_emptied_and_filled_again(each_small_model, pick, tmp_path, assert_alike):
    one = eigenfaces.train(pick([1], [1, 2]), recipe=each_small_model.settings.recipe)
    one.remove("s1").save(tmp_path / "m.npz")
    assert orl_face(1, 1).tobytes() not in (tmp_path / "m.npz").read_bytes()
    empty = eigenfaces.load(tmp_path / "m.npz")
    assert (empty.info()["faces"], empty.names, empty.photos()) == (0, (), [])
    (match,) = empty.recognize(orl_face(1, 1))
    assert (match.status, match.candidates, match.to_dict()["distance"]) == ("unknown", (), None)
    assert_alike(empty.enroll("s1", pick([1], [1, 2]).paths), one)


def test_an_emptied_gallery_takes_crops_of_another_size(pick):
    empty = eigenfaces.train(pick([1], [1, 2])).remove("s1")
    smaller = [orl_face(2, number)[::2, ::2] for number in (1, 2)]
    assert empty.enroll("s2", smaller).recognize(smaller[0])[0].name == "s2"


def test_each_correction_gives_what_training_from_scratch_would(
    each_small_model, dozen, assert_alike
):
    model, recipe = each_small_model, each_small_model.settings.recipe
    first = model.photos("s1")[0].id

    def scratch(labels):
        kept = [label is not None for label in labels]
        return eigenfaces.train(replace(dozen, labels=labels).select(kept), recipe=recipe)

    rest = dozen.labels[4:]
    assert_alike(model.remove("s1", photo=first), scratch([None, "s1", "s1", "s1", *rest]))
    assert_alike(model.move(first, "Ada"), scratch(["Ada", "s1", "s1", "s1", *rest]))
    assert_alike(model.rename("s1", "Zoë"), scratch(["Zoë"] * 4 + rest))
    assert_alike(model.rename("s1", "s2", merge=True), scratch(["s2"] * 4 + rest))
    assert_alike(model.refit(far=0.05), eigenfaces.train(dozen, recipe=recipe, far=0.05))


def test_a_refit_keeps_the_settings_that_are_not_given(dozen):
    model = eigenfaces.train(dozen, metric="euclidean", n_components=9).refit(variance=0.5)
    assert model.settings == replace(
        model.settings, metric="euclidean", n_components=None, variance=0.5
    )


def test_ids_outlive_changes_and_tell_copies_apart(pick):
    model = eigenfaces.train(pick([1, 2, 3], [1, 2, 2]))
    ids = {each.id: each.path for each in model.photos()}
    assert len(ids) == 9
    gone = model.photos("s2")[1].id
    changed = model.remove("s2", photo=gone).rename("s1", "Zoë").refit(shape=(56, 46))
    del ids[gone]
    assert {each.id: each.path for each in changed.photos()} == ids


def test_a_wrong_correction_says_what_is_wrong(small_model):
    with pytest.raises(InputError, match="merge them"):
        small_model.rename("s1", "s2")
    with pytest.raises(InputError, match="filed under s2, not s1"):
        small_model.remove("s1", photo=small_model.photos("s2")[0].id)
    with pytest.raises(InputError, match="no enrolled photo has the id 42"):
        small_model.move("42", "s1")


def test_the_face_that_fits_is_taken_from_a_photo_of_two_unless_one_is_chosen(each_detector):
    own = [scene((1, photo, 2, 200, 100)) for photo in (1, 2, 3)]
    both = scene((1, 6, 1.9, 40, 130), (20, 1, 2.5, 300, 120))
    model = eigenfaces.empty_model().enroll("s1", own, detector=each_detector)
    found = model.recognize(both, detector=each_detector)
    s1, friend = (each.face for each in sorted(found, key=lambda each: each.box))
    with pytest.warns(Notice, match="has 2 faces.*was taken for s1"):
        np.testing.assert_array_equal(
            model.enroll("s1", both, detector=each_detector).faces.images[-1], s1
        )
    chosen = model.enroll("s20", both, face=1, detector=each_detector)
    np.testing.assert_array_equal(chosen.faces.images[-1], friend)
    with pytest.raises(NoFaceError, match="has 2 faces, so there is no face 3"):
        model.enroll("s20", both, face=3, detector=each_detector)


def test_changes_from_several_threads_all_count(saved):
    def enrol(person):
        eigenfaces.enroll_into(saved, f"s{person}", orl_path(person, 1), refit=False)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(enrol, range(13, 19)))
    assert eigenfaces.load(saved).names == tuple(f"s{person}" for person in range(1, 19))


def test_faces_from_photos_survive_a_refit_to_another_shape(each_detector):
    photos = {f"s{person}": scene((person, 1, 2, 200, 100)) for person in (1, 2, 3)}
    model = eigenfaces.empty_model()
    for name, photo in photos.items():
        model = model.enroll(name, photo, detector=each_detector)
    square = model.refit(recipe="classic", shape=(64, 64))
    assert [square.recognize(photo)[0].name for photo in photos.values()] == list(photos)
    back = square.refit(shape=(112, 92))
    assert back.enroll("s1", photos["s1"]) is back
    with pytest.raises(InputError, match="train again"):
        model.refit(detector="none")


def test_with_few_axes_every_enrolled_photo_is_still_itself(pick):
    faces = pick(range(1, 5), [1, 2, 3])
    model = eigenfaces.train(faces, n_components=3)
    assert [each.name for each in model.identify(faces)] == faces.labels
    larger = model.enroll("Cy", orl_face(9, 1), refit=False)
    assert larger.recognize(orl_face(9, 1))[0].name == "Cy"


def test_a_recipe_that_nobody_chose_follows_the_gallery(dozen, each_detector, tmp_path):
    photos = [scene((30, photo, 2, 200, 100)) for photo in (1, 2)]
    eigenfaces.train(dozen).save(path := tmp_path / "m.npz")
    eigenfaces.enroll_into(path, "s1", scene((1, 6, 2, 200, 100)), detector=each_detector)
    assert eigenfaces.load(path).settings.recipe == "classic"
    with pytest.warns(Notice, match="the recipe is now robust"):
        eigenfaces.enroll_into(path, "Ada", photos, detector=each_detector)
    assert eigenfaces.load(path).refit().settings.recipe == "robust"
    for chosen in (
        eigenfaces.train(dozen, recipe="classic"),
        eigenfaces.load(path).refit(recipe="classic"),
    ):
        assert chosen.enroll("Bo", scene((31, 1, 2, 99, 99))).settings.recipe == "classic"


def test_a_model_that_enrolling_starts_is_robust_for_good(tmp_path):
    eigenfaces.enroll_into(path := tmp_path / "m.npz", "Ada", orl_path(1, 1), create=True)
    assert eigenfaces.enroll_into(path, "Bo", orl_path(2, 1)).model.settings.recipe == "robust"


@pytest.fixture
def couple(tmp_path):
    """The same three photos of s1 and s2 together, under both names."""
    for name, photo in product(("s1", "s2"), (1, 2, 3)):
        left, right = (1, 2) if photo % 2 else (2, 1)
        (tmp_path / name).mkdir(exist_ok=True)
        both = scene((left, photo, 2, 60, 128), (right, photo, 2, 380, 128))
        both.save(tmp_path / name / f"{photo}.png")
    return tmp_path


def test_a_face_is_never_guessed_into_two_names(couple, each_detector):
    with pytest.raises(InputError, match="nothing shows which is s1; add a photo of s1 alone"):
        eigenfaces.train(couple, detector=each_detector)
    scene((2, 9, 2, 200, 100)).save(couple / "s2" / "alone.png")
    model = eigenfaces.train(couple, detector=each_detector)
    assert (len(set(model.faces.fingerprints())), model.info()["counts"]) == (7, [3, 4])
    assert [model.recognize(scene((x, 6, 2, 99, 99)))[0].name for x in (1, 2)] == ["s1", "s2"]


def test_a_box_in_a_list_says_which_face_is_meant(couple, each_detector):
    rows = [
        "path,name,x,y,width,height",
        "s1/1.png,Ann,60,128,184,224",
        "s1/1.png,Bo,380,128,184,224",
        "s1/2.png,Cy,0,0,50,50",
    ]
    (couple / "list.csv").write_text("\n".join(rows))
    with pytest.warns(Notice, match="has no face in the box 50x50 at 0,0"):
        model = eigenfaces.train(couple / "list.csv", detector=each_detector)
    found = sorted(model.recognize(couple / "s1/1.png"), key=lambda each: each.box)
    assert [each.name for each in found] == ["Ann", "Bo"]
