"""From a picture to an answer: crops, scenes, sizes, and things that are not faces."""

import gc
import io
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from helpers import ORL, orl_face, orl_path, scene
from PIL import Image, ImageOps
from scipy.spatial.distance import cosine

import eigenfaces
from eigenfaces import InputError, NoFaceError
from eigenfaces.detection.template import fit_whole
from eigenfaces.faces.loading import face_matrix
from eigenfaces.faces.photos import photos_of
from eigenfaces.io.collections import Photo
from eigenfaces.model.batch import recognize_all


def faceless(shape):
    random = np.random.default_rng(0)
    down, across = np.mgrid[0 : 1 : shape[0] * 1j, 0 : 1 : shape[1] * 1j]
    pictures = {
        "black": 0 * down,
        "grey": 0 * down + 128,
        "white": 0 * down + 255,
        "noise": random.uniform(0, 255, shape),
        "faint noise": random.normal(110, 4, shape),
        "gradient down": 255 * down,
        "gradient across": 255 * across,
        "glow": 255 * (1 - np.hypot(down - 0.5, across - 0.5)),
    }
    return {name: picture.astype(np.uint8) for name, picture in pictures.items()}


def lies_on(box, scale, x, y):
    """Whether a box is on the ORL image pasted at (x, y), and about as wide."""
    left, top, width, height = np.array(box) / scale - np.array([x, y, 0, 0]) / scale
    return abs(left + width / 2 - 46) < 15 and abs(top + height / 2 - 62) < 20 and 50 < width < 105


@pytest.fixture(scope="module")
def nine_tenths(orl):
    return eigenfaces.train(orl.hold_out(1)[0])


def test_a_crop_gets_the_same_answer_in_every_form(each_small_model):
    face, path = orl_face(2, 7), orl_path(2, 7)
    expected = each_small_model.identify(face.ravel())
    assert (expected[0].candidates[0].name, expected[0].box) == ("s2", (0, 0, 92, 112))
    for photo in (path, str(path), path.read_bytes(), Image.fromarray(face), face, face / 255):
        assert each_small_model.recognize(photo) == expected


def test_a_batch_gives_the_answers_of_single_faces(each_small_model, pick):
    matrix = pick(range(1, 41), [8, 9]).matrix  # enough to be shared between threads
    for match, column in zip(each_small_model.identify(matrix), matrix.T, strict=True):
        (alone,) = each_small_model.identify(column)
        assert (match.name, match.distance) == (alone.name, pytest.approx(alone.distance, abs=5e-3))


def test_a_name_needs_a_distance_strictly_under_the_threshold(small_model):
    face = orl_face(2, 7)
    distance = small_model.recognize(face)[0].distance
    (refused,) = small_model.recognize(face, threshold=distance)
    (accepted,) = small_model.recognize(face, threshold=np.nextafter(distance, 1))
    assert (refused.status, refused.name, refused.threshold) == ("unknown", None, distance)
    assert (accepted.status, accepted.name) == ("known", "s2")
    assert refused.candidates == accepted.candidates


def test_no_faces_give_no_matches(small_model):
    assert small_model.identify(np.empty((10304, 0), np.uint8)) == []


def test_faces_as_rows_are_refused_with_both_shapes(small_model, dozen):
    with pytest.raises(InputError, match=r"\(10304, n_samples\), got uint8 of shape \(48, 10304\)"):
        small_model.identify(dozen.matrix.T)


@pytest.mark.parametrize(
    "options",
    [{"top": 0}, {"top": 1.5}, {"threshold": -1}, {"threshold": np.nan}, {"detector": "haar"}],
    ids=str,
)
def test_a_wrong_option_is_refused_by_name(small_model, options):
    with pytest.raises(InputError, match=next(iter(options))):
        small_model.recognize(orl_face(1, 1), **options)


def test_a_faceless_crop_is_not_named_at_any_threshold(each_small_model):
    for name, picture in faceless((112, 92)).items():
        (match,) = each_small_model.recognize(picture, threshold=np.inf)
        assert (match.status, match.name) == ("not_a_face", None), name


def test_a_faceless_crop_is_not_verified_even_against_itself(small_model):
    for name, picture in faceless((112, 92)).items():
        assert not small_model.verify(picture, picture).same, name


def test_a_pattern_is_not_named(each_small_model):
    down, across = np.indices((112, 92))
    for pattern in (np.sin(down / 3.7), np.sin(across / 3), np.sin(down / 4) * np.sin(across / 4)):
        assert each_small_model.recognize(128 + 100 * pattern)[0].name is None


def test_a_faceless_photo_is_not_named(small_model, each_detector):
    for name, picture in faceless((200, 300)).items():
        matches = small_model.recognize(picture, detector=each_detector, threshold=np.inf)
        assert not any(match.name for match in matches), name


def test_the_faces_of_strangers_are_still_faces(pick):
    model = eigenfaces.train(pick(range(1, 21), range(1, 6)))
    matches = model.identify(pick(range(21, 41), range(1, 11)).matrix)
    assert np.mean([match.status == "not_a_face" for match in matches]) <= 0.03


def test_verify_tells_apart_people_who_were_never_enrolled(pick):
    model = eigenfaces.train(pick(range(1, 21), range(1, 6)))
    same = [model.verify(orl_face(s, 1), orl_face(s, 2)).same for s in range(21, 41)]
    different = [model.verify(orl_face(s, 1), orl_face(s + 1, 2)).same for s in range(21, 40)]
    assert sum(same) >= 7
    assert sum(different) <= 1


def test_verify_is_symmetric_and_measures_as_recognition_does(each_small_model, dozen):
    (match,) = each_small_model.recognize(orl_face(2, 7))
    pair = orl_face(2, 7), dozen.images[match.candidates[0].index]
    expected = cosine(*each_small_model.weigh(np.array(pair))[each_small_model.recipe.verified].T)
    if each_small_model.settings.recipe != "robust":  # which measures to a person's mean
        assert match.distance == pytest.approx(expected, abs=1e-5)
    for first, second in (pair, pair[::-1]):
        distance = each_small_model.verify(first, second).distance
        assert distance == pytest.approx(expected, abs=1e-5)


def test_verify_says_which_photo_has_no_face(small_model):
    with pytest.raises(NoFaceError, match="the second photo"):
        small_model.verify(orl_face(1, 1), scene(size=(300, 200)), detector="cascade")


def test_an_explanation_splits_the_probe_into_face_space_and_the_rest(each_small_model, dozen):
    (match,) = each_small_model.recognize(orl_face(2, 7))
    explanation, components = each_small_model.explain(match), each_small_model.space.components
    np.testing.assert_allclose(explanation.reconstruction + explanation.residual, orl_face(2, 7))
    np.testing.assert_allclose(explanation.residual.ravel() @ components, 0, atol=0.05)
    for candidate, face in zip(match.candidates, explanation.neighbours, strict=True):
        assert dozen.labels[candidate.index] == candidate.name
        np.testing.assert_array_equal(face, dozen.images[candidate.index])


def test_faces_pasted_into_scenes_are_recognised(nine_tenths, each_detector):
    right = 0
    for person, scale in zip(range(2, 41, 4), np.linspace(1.5, 3, 10), strict=True):
        photo = scene((person, 10, scale, 8 * person, 3 * person))
        matches = nine_tenths.recognize(photo, detector=each_detector)
        right += [match.candidates[0].name for match in matches] == [f"s{person}"]
    assert right >= 8


def test_every_face_in_a_photo_is_reported_largest_first(nine_tenths, each_detector):
    placed = [(3, 1, 1.2, 500, 300), (13, 1, 2.6, 10, 20), (21, 1, 1.8, 290, 150)]
    matches = nine_tenths.recognize(scene(*placed), detector=each_detector)
    assert [match.name for match in matches] == ["s13", "s21", "s3"]
    for match, index in zip(matches, (1, 2, 0), strict=True):
        assert lies_on(match.box, *placed[index][2:])


def test_boxes_are_in_the_pixels_of_a_photo_that_was_shrunk(nine_tenths):
    photo = scene((13, 1, 9, 2000, 700), size=(3200, 2000))
    (match,) = nine_tenths.recognize(photo, detector="cascade")
    assert match.name == "s13"
    assert lies_on(match.box, 9, 2000, 700)


def test_all_eight_orientations_give_one_answer_and_an_upright_box(nine_tenths):
    upright = scene((13, 1, 1.5, 170, 20), size=(320, 240))
    (expected,) = nine_tenths.recognize(upright, detector="cascade")
    assert expected.name == "s13"
    assert lies_on(expected.box, 1.5, 170, 20)
    for orientation in range(1, 9):
        turned = upright.copy()
        turned.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)  # the inverse turn
        exif, file = Image.Exif(), io.BytesIO()
        exif[0x0112] = orientation
        ImageOps.exif_transpose(turned).save(file, "PNG", exif=exif)
        assert nine_tenths.recognize(file.getvalue(), detector="cascade") == [expected]


def test_photos_train_a_robust_model_that_frames_probes_alike(tmp_path, each_detector):
    for person in range(11, 23):
        for photo in (1, 2):
            picture = scene((person, photo, 1.1 + photo / 5, 40 * photo, 8), size=(260, 190))
            picture.save(tmp_path / f"s{person}_{photo}.png")
    scene(size=(260, 190)).save(tmp_path / "s11_3.png")
    faces = eigenfaces.load_faces(tmp_path, detector=each_detector)
    assert "no face was found" in faces.skipped[0].reason
    model = eigenfaces.train(faces)
    assert (model.settings.recipe, model.info()["detector"]) == ("robust", each_detector)
    np.testing.assert_array_equal(model.recognize(faces.paths[0])[0].face, faces.images[0])
    for probe in (scene((13, 5, 2, 90, 10), size=(320, 240)), orl_face(13, 5)):
        assert model.recognize(probe)[0].candidates[0].name == "s13"


@pytest.mark.parametrize("shape", [None, (56, 46), (32, 32)])
def test_other_sizes_are_aligned_alike_in_training_and_recognition(tmp_path, shape):
    sizes = [(92, 112), (92, 112), (184, 224), (46, 56), (80, 120)]
    for person in range(11, 21):
        for photo, size in enumerate(sizes, start=1):
            image = ImageOps.fit(Image.fromarray(orl_face(person, photo)), size)
            image.save(tmp_path / f"s{person}_{photo}.png")
    model = eigenfaces.train(tmp_path, shape=shape)
    assert (model.shape, len(model.faces)) == (shape or (112, 92), 50)
    for path, face in list(zip(model.faces.paths, model.faces.images, strict=True))[10:15]:
        (match,) = model.recognize(path)
        assert match.name == "s13"
        np.testing.assert_array_equal(match.face, face)


@pytest.mark.parametrize("size", [(400, 200), (100, 300), (60, 50)])
def test_a_circle_stays_a_centred_circle_in_any_frame(size):
    down, across = np.indices(size) - (np.array(size).reshape(2, 1, 1) - 1) / 2
    circle = 255 * (np.hypot(down, across) < min(size) / 4).astype(np.uint8)
    rows, columns = np.nonzero(fit_whole(circle, (112, 92)) > 127)
    assert rows.std() == pytest.approx(columns.std(), rel=0.02)
    assert (rows.mean(), columns.mean()) == pytest.approx((55.5, 45.5), abs=0.3)


def test_threads_may_share_a_model(small_model, pick):
    paths = pick(range(1, 21), [9]).paths
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(small_model.recognize, paths))
    assert together == [small_model.recognize(path) for path in paths]


def test_a_batch_keeps_its_order_and_goes_on_past_a_bad_file(small_model, pick, tmp_path):
    paths = pick(range(1, 13), [1]).paths
    paths.insert(5, tmp_path / "missing.png")
    results = list(recognize_all(small_model, list(map(Photo, paths)), quiet=True))
    assert [found.photo.path for found, _ in results] == paths
    assert "missing.png does not exist" in str(results.pop(5)[0].error)
    assert tuple(matches[0].name for _, matches in results) == small_model.names


def test_a_model_can_be_pickled_even_while_its_faces_are_on_disk(saved):
    eigenfaces.update(saved, lambda model: model.refit(recipe="robust", shape=(476, 391)))
    model = eigenfaces.load(saved)
    expected = model.recognize(orl_path(2, 9))
    pickled = pickle.dumps(model)
    saved.unlink()
    copy = pickle.loads(pickled)
    assert copy.recognize(orl_path(2, 9)) == expected
    assert len(copy.faces) == 48


def test_a_used_model_is_freed_without_the_collector(saved):
    model = eigenfaces.load(saved)
    model.recognize(scene((2, 9, 2, 100, 100)), detector="cascade")
    alive = weakref.ref(model)
    gc.disable()
    try:
        del model
        assert alive() is None
    finally:
        gc.enable()


def test_loaded_faces_get_the_answers_that_their_photos_get(small_model, tmp_path):
    paths = [tmp_path / f"{person}.png" for person in range(1, 4)]
    for person, path in enumerate(paths, 1):
        scene((person, 7, 2, 200, 100)).save(path)
    faces = face_matrix(photos_of("someone", paths), small_model.aligner("cascade"))
    loaded = small_model.identify(faces)
    direct = [small_model.recognize(path, detector="cascade")[0] for path in paths]
    assert all(faces.detected)
    assert [each.name for each in loaded] == [each.name for each in direct]
    thresholds = pytest.approx([each.threshold for each in direct], rel=1e-4)  # sums in float32
    assert [each.threshold for each in loaded] == thresholds


def test_the_librarys_own_reconstructions_can_be_identified(small_model, dozen):
    rebuilt = small_model.space.reconstruct(small_model.space.project(dozen.matrix))
    rebuilt[0, 0], rebuilt[1, 0] = -30, 280
    assert [each.name for each in small_model.identify(rebuilt)] == dozen.labels
    with pytest.raises(InputError):
        small_model.identify(rebuilt - rebuilt.mean())


def test_weighing_a_path_says_what_to_use(small_model):
    with pytest.raises(InputError, match="for a photo, use recognize or embed"):
        small_model.weigh("x.jpg")


def test_natural_slips_are_refused_with_their_cure(small_model, dozen, tmp_path):
    small_model.save(path := tmp_path / "m.npz")
    slips = {
        "recognize": lambda: small_model.explain(small_model.recognize(orl_path(1, 1))),
        "with load": lambda: eigenfaces.find("s1", orl_path(1, 1), model=path),
        "return the new model": lambda: eigenfaces.update(path, lambda model: None),
        "whole number": lambda: dozen.hold_out(-1),
    }
    for cure, slip in slips.items():
        with pytest.raises(InputError, match=cure):
            slip()


def test_a_frame_that_was_moved_to_suit_the_crops_must_score_higher(small_model, pick):
    faces = pick(range(1, 21), [7])
    as_crops, as_found = map(small_model.identify, (faces, replace(faces, detected=(True,) * 20)))
    rates = np.array([[each.stranger_rate for each in side] for side in (as_crops, as_found)])
    close = rates[0] < 0.05
    assert close.any() and (rates[1, close] > 3 * rates[0, close]).all()


def test_loading_faces_imports_no_descriptors():
    script = (
        f"import sys, eigenfaces; eigenfaces.load_faces({str(ORL / 's1')!r}); print(*sys.modules)"
    )
    assert "gabor" not in subprocess.check_output([sys.executable, "-c", script], text=True)
