"""Loose colour pictures of a face, which must serve as photos afterwards."""

import os

import numpy as np
import pytest
from helpers import scene
from PIL import Image

from eigenfaces import EigenfacesError
from eigenfaces.detection.headshots import SIZE, headshot, save_headshot


@pytest.mark.parametrize("box", [(0, 0, 20, 26), (300, 200, 100, 130), (340, 90, 300, 390)])
def test_the_face_is_in_the_middle_and_in_colour_wherever_it_was(box):
    photo, (x, y, width, height) = Image.new("RGB", (640, 480), "blue"), box
    photo.paste("red", (x, y, x + width, y + height))
    rows, columns = np.nonzero(np.array(headshot(photo, box))[..., 0] > 127)
    assert (columns.mean(), rows.mean()) == pytest.approx((SIZE[0] / 2, SIZE[1] / 2), abs=6)
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(width / height, rel=0.03)


@pytest.mark.parametrize("scale", [0.7, 3])
def test_a_headshot_is_read_as_a_private_photo(model, each_detector, tmp_path, scale):
    scene((1, 1, scale, 0, 0)).save(tmp_path / "photo.png")
    (face,) = model.recognize(tmp_path / "photo.png", detector=each_detector)
    save_headshot(headshot(Image.open(tmp_path / "photo.png"), face.box), tmp_path / "face.jpg")
    (again,) = model.recognize(tmp_path / "face.jpg", detector=each_detector)
    assert again.name == "Ada"
    assert again.box[2] < SIZE[0] / 2
    assert os.name == "nt" or (tmp_path / "face.jpg").stat().st_mode & 0o777 == 0o600


def test_only_another_headshot_is_replaced(tmp_path):
    picture = Image.new("RGB", SIZE)
    picture.save(tmp_path / "theirs.jpg")
    save_headshot(picture, tmp_path / "ours.jpg")
    save_headshot(picture, tmp_path / "ours.jpg")
    with pytest.raises(EigenfacesError, match="left alone"):
        save_headshot(picture, tmp_path / "theirs.jpg")
