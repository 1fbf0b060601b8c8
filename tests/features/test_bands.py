"""Outlying bands count for less, so a disguise lends no name. Nothing was learned from ORL."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import eigenfaces
from eigenfaces import Faces
from eigenfaces.features.descriptors import describe
from eigenfaces.features.face_space import face_space

OUTLINES = {
    "visor": (10, [(14, 42), (78, 42), (72, 62), (52, 62), (46, 52), (40, 62), (20, 62)]),
    "mask": (215, [(12, 64), (46, 58), (80, 64), (74, 96), (46, 110), (18, 96)]),
    "cap": (20, [(4, 0), (88, 0), (90, 34), (46, 44), (2, 34)]),
}


def wearing(kind, faces):
    images, (grey, outline) = list(map(Image.fromarray, faces.images.copy())), OUTLINES[kind]
    for image in images:
        ImageDraw.Draw(image).polygon(outline, fill=grey)
    return Faces.from_images(np.array(images), faces.labels)


def test_only_a_band_that_is_far_out_is_drawn_to_the_mean(pick):
    space = face_space()
    rows, which = describe(pick(range(2, 12), [2]).images).T - space.mean, space.bands.bands
    assert np.linalg.norm(space.bands.damped(rows) - rows) < 0.1 * np.linalg.norm(rows)
    rows[:, which == 3] *= 5
    damped = space.bands.damped(rows)
    assert np.abs(damped[:, which == 3]).max() < 0.01 * np.abs(rows[:, which == 3]).max()
    far = which > 8
    assert np.linalg.norm((damped - rows)[:, far]) < 0.15 * np.linalg.norm(rows[:, far])


def test_blank_and_noisy_pictures_have_unit_weights():
    noise = np.random.default_rng(0).integers(0, 256, (112, 92), np.uint8)
    weights = face_space().apply(describe(np.array([0 * noise, noise])))
    np.testing.assert_allclose(np.linalg.norm(weights, axis=0), 1, atol=1e-5)


@pytest.mark.parametrize("kind", OUTLINES)
def test_what_someone_wears_in_every_photo_gives_strangers_no_name(pick, kind):
    gallery = wearing(kind, pick([2], range(1, 6))).joined(pick(range(3, 7), range(1, 6)))
    model = eigenfaces.train(gallery, recipe="robust")
    strangers = model.identify(wearing(kind, pick(range(7, 41), [6])))
    assert sum(each.name == "s2" for each in strangers) <= 1
    assert [each.name for each in model.identify(wearing(kind, pick([2], [6, 7])))] == ["s2"] * 2
