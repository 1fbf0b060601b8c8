"""What was learned from the population, tried on ORL, from which nothing was learned."""

import numpy as np
import pytest
from helpers import orl_face, scene
from scipy.ndimage import map_coordinates
from skimage import data

import eigenfaces
from eigenfaces.features import face_space, population
from eigenfaces.features.descriptors import normalise_illumination
from eigenfaces.features.face_classifier import are_faces
from eigenfaces.features.population import learned
from eigenfaces.features.pose import find_poses, frontalise, movements


def test_what_ships_is_small_and_has_no_row_for_each_face():
    assert face_space.FILE.stat().st_size + population.FILE.stat().st_size < 12e6
    with np.load(face_space.FILE) as file:
        assert {each.shape[-1] for each in file.values() if each.ndim} == {14, 1000, 4032, 8995}


def test_a_face_is_a_unit_vector_whose_parts_have_fixed_lengths(dozen):
    weights = eigenfaces.empty_model().weigh(dozen.images)
    identity, texture = np.linalg.norm(weights[:80], axis=0), np.linalg.norm(weights[80:], axis=0)
    np.testing.assert_allclose(np.hypot(identity, texture), 1, atol=1e-5)
    np.testing.assert_allclose(identity / texture, face_space.IDENTITY_WEIGHT, atol=1e-5)


def test_frontalising_is_scipys_bilinear_sampling():
    lit = normalise_illumination(orl_face(1, 1)[np.newaxis])
    pose = np.random.default_rng(0).normal(0, 4, (1, 2, 4)).astype(np.float32)
    y, x = np.indices((112, 92))
    across, down = np.tensordot(pose[0], movements(x - 45.5, y - 55.5), 1)
    expected = map_coordinates(lit[0], [y + down, x + across], order=1, mode="grid-constant")
    np.testing.assert_allclose(frontalise(lit, pose)[0], expected, atol=1e-3)


@pytest.mark.parametrize("shift", [(7, 0), (-6, 5), (0, -8)])
def test_the_pose_follows_a_shifted_face(pick, shift):
    faces = pick(range(1, 21), [1]).images
    moved = np.roll(faces, shift, axis=(2, 1))
    before, after = (
        find_poses(normalise_illumination(each), learned("regressors")) for each in (faces, moved)
    )
    np.testing.assert_allclose(np.median(after - before, axis=0)[:, 0], shift, atol=1)


def test_faces_pass_the_test_and_textures_do_not(orl):
    assert are_faces(orl.images).all()
    textures = [each()[::3, ::3][:112, :92] for each in (data.brick, data.grass, data.gravel)]
    assert not are_faces(np.array(textures)).any()


def test_a_face_that_is_small_in_its_frame_is_still_one(pick):
    portraits = [scene((2, photo, 1.3, 30, 54), size=(180, 200)) for photo in range(1, 6)]
    assert are_faces(np.array(portraits)).all()


def test_two_photos_can_be_verified_with_no_model(each_detector):
    photo = scene((2, 1, 2, 99, 99))
    assert eigenfaces.verify(photo, scene((2, 5, 2, 99, 99)), detector=each_detector).same
    other = eigenfaces.verify(photo, scene((8, 5, 2, 99, 99)), detector=each_detector)
    assert not (other.same or other.probably)


def test_with_no_model_few_strangers_from_one_room_are_the_same_person(orl):
    faces, model = orl.aligned(), eigenfaces.empty_model()
    strangers = model.verify_aligned(faces, faces[37:] + faces[:37])
    genuine = model.verify_aligned(faces[::2], faces[1::2])
    assert np.mean([each.same for each in strangers]) <= 0.025
    assert np.mean([each.same for each in genuine]) >= 0.9
    assert any(each.probably for each in strangers)
    assert all(x.probably == (not x.same and x.stranger_rate <= 0.1) for x in strangers)


def test_a_crop_that_ends_at_the_eyes_keeps_its_pose_in_any_light(pick):
    tight = pick(range(1, 21), [1]).images[:, 38:100, 21:71]
    shaded = np.uint8(tight * np.linspace(-0.5, 1, 50).clip(0.02))
    one, other = (
        find_poses(normalise_illumination(x), learned("regressors")) for x in (tight, shaded)
    )
    assert np.median(np.linalg.norm(one - other, axis=(1, 2))) < 2


@pytest.mark.parametrize("shape", [(112, 92), (32, 32), (192, 168)])
def test_no_bare_wall_is_a_face_however_it_is_lit(shape):
    y, x = np.indices(shape) / shape[0]
    greys = np.arange(0, 256.0, 16).reshape(-1, 1, 1)
    up, across, falling = np.random.default_rng(0).uniform(0, 1, (3, 16, 1, 1))
    flat = greys + 0 * y
    sloping = 0.6 * greys + 50 * (up * y + across * x)
    vignetted = greys * (1 - falling * ((y - 0.5) ** 2 + (x - 0.4) ** 2))
    assert not are_faces(np.vstack([flat, sloping, vignetted]).astype(np.uint8)).any()


def test_a_face_at_a_tenth_of_its_contrast_is_still_one(orl):
    assert are_faces(orl.images // 10 + 100).all()
