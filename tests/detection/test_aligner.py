"""Alignment whole pictures, in training and afterwards."""

import numpy as np
import pytest
from helpers import orl_face, scene
from PIL import Image

import eigenfaces
from eigenfaces.detection.aligner import Aligner, Alignment
from eigenfaces.errors import collecting_notices
from eigenfaces.faces.scan import main_face_of
from eigenfaces.io.images import read_image

SHAPE = 112, 92


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()


def test_the_main_face_is_the_central_one_and_the_first_face_the_largest():
    photo = scene((1, 1, 1.2, 0, 0), (5, 1, 1, 150, 100), size=(400, 300))
    aligner = Aligner(Alignment("cascade", SHAPE))
    assert [face.box[0] > 100 for face in aligner.faces(read_image(photo))] == [False, True]
    assert main_face_of(photo, aligner, "it").box[0] > 100


def test_a_small_face_is_aligned_from_the_photos_full_detail(each_detector):
    aligner = Aligner(Alignment(each_detector, SHAPE))
    near = main_face_of(scene((5, 1, 1, 60, 40), size=(220, 190)), aligner, "near")
    far = main_face_of(scene((5, 1, 1, 60, 40), size=(4800, 190)), aligner, "far")
    assert far.box == pytest.approx(near.box, abs=8)
    assert np.diff(far.image.astype(int)).std() > 0.9 * np.diff(near.image.astype(int)).std()


def test_a_sideways_photo_is_aligned_like_the_crops_of_a_model(small_model, each_detector):
    photo = np.array(scene((2, 1, 2, 90, 20), size=(400, 280)))
    (face,) = small_model.aligner(each_detector).faces(read_image(np.rot90(photo)))
    assert difference(face.image, orl_face(2, 1)) < 6


def test_selfies_are_photos_but_an_enlarged_crop_is_a_crop(tmp_path):
    for person in (2, 3):
        selfie = Image.fromarray(orl_face(person, 1)).resize((480, 640), box=(8, 9, 84, 110))
        selfie.save(tmp_path / f"s{person}_1.png")
    assert not eigenfaces.load_faces(tmp_path).alignment.from_crops
    enlarged = read_image(Image.fromarray(orl_face(1, 1)).resize((552, 672)))
    assert Aligner(Alignment("none", SHAPE, SHAPE)).uses_whole(enlarged)


def test_pictures_of_mixed_sizes_are_aligned_again_as_in_training(tmp_path):
    for person in (1, 2, 3):
        Image.fromarray(orl_face(person, 1)).save(tmp_path / f"s{person}_1.png")
        Image.fromarray(orl_face(person, 2)).resize((100, 100)).save(tmp_path / f"s{person}_2.png")
        scene((person, 3, 2, 90, 20), size=(400, 280)).save(tmp_path / f"s{person}_3.png")
    model = eigenfaces.train(tmp_path)
    for path, name, image in zip(model.faces.paths, model.labels, model.faces.images, strict=True):
        (match,) = model.recognize(path)
        assert match.name == name
        np.testing.assert_array_equal(match.face, image)


def test_falling_back_on_the_cascade_says_how_to_move_the_model(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENFACES_YUNET", str(tmp_path / "missing.onnx"))
    scene((5, 1, 1, 60, 40), size=(260, 190)).save(tmp_path / "ada.png")
    for detector, expected in (("auto", 1), ("cascade", 0)):
        with collecting_notices() as notices:
            eigenfaces.load_faces(tmp_path, detector=detector)
        assert sum("refit --detector yunet" in str(each.command) for each in notices) == expected
