"""Telling ready-made crops from photos."""

import numpy as np
import pytest
from helpers import orl_face, scene
from PIL import Image
from skimage import data

from eigenfaces.detection.crops import are_crops, looks_like_crop
from eigenfaces.io.images import Picture

pytestmark = pytest.mark.filterwarnings("error::eigenfaces.errors.Notice")

PEOPLE = (1, 5, 13, 21, 30)


def picture(image):
    grey = np.array(image)
    return Picture(grey, grey.shape)


def is_crop(image):
    grey = np.array(image)
    return looks_like_crop(grey, grey.shape)


def crop(person, size, box=None):
    return Image.fromarray(orl_face(person, 1)).resize(size, box=box)


@pytest.mark.parametrize("size", [(92, 112), (64, 64), (168, 192), (184, 224), (368, 448)])
def test_orl_faces_are_crops_at_any_size(size):
    assert all(is_crop(crop(person, size)) for person in PEOPLE)


@pytest.mark.parametrize("side", [100, 200])
def test_square_detector_boxes_are_crops(side):
    assert all(is_crop(crop(person, (side, side), (0, 18, 92, 110))) for person in PEOPLE)


def test_a_crop_too_dark_to_show_a_face_is_still_a_crop():
    assert is_crop(np.array(crop(1, (168, 192))) // 100)


@pytest.mark.parametrize(
    ("size", "scale"), [((150, 150), 0.7), ((320, 243), 1.6), ((600, 800), 3), ((640, 480), 2)]
)
def test_a_face_with_room_around_it_is_a_photo(size, scale):
    x, y = round(size[0] / 2 - 46 * scale), round(size[1] / 2 - 56 * scale)
    assert not any(is_crop(scene((person, 1, scale, x, y), size=size)) for person in PEOPLE)


def test_without_a_face_the_size_before_shrinking_decides():
    blank = np.zeros((160, 120), np.uint8)
    assert looks_like_crop(blank, (160, 120))
    assert not looks_like_crop(blank, (4000, 3000))


def test_a_collection_goes_by_its_majority():
    crops = [picture(crop(person, (92 + 9 * person, 112 + 11 * person))) for person in PEOPLE]
    photos = [picture(scene((person, 1, 2, 200, 100))) for person in PEOPLE]
    assert are_crops(photos[:4] + crops)
    assert not are_crops(crops[:4] + photos)
    assert not are_crops(crops + photos)
    assert not are_crops([])


def test_a_small_face_in_a_busy_square_picture_is_a_photo():
    assert not is_crop(Image.fromarray(data.astronaut()).convert("L"))
