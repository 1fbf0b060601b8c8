"""Filters and descriptors, against SciPy and Pillow."""

import numpy as np
import pytest
from helpers import orl_face
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.signal import convolve2d

from eigenfaces.detection.filters import blur, grid, normalise_light, stretch
from eigenfaces.features.descriptors import (
    binary_patterns,
    describe,
    describe_by_kind,
    gradient_histograms,
)
from eigenfaces.features.extractors import pixel_features
from eigenfaces.features.gabor import LONG_WAVES, SHORT_WAVES, Bank

FACE = orl_face(1, 1)


def smoothed(image, sigma, step, wavelength, angle):
    """Direct 2-D convolution with a windowed wave, read at the middle of each square of `step`."""
    reach = int(5 * sigma + 0.5)
    down, across = np.mgrid[-reach:reach, -reach:reach] + 0.5  # the middles lie between pixels
    inside = np.maximum(abs(down), abs(across)) < 5 * sigma
    window = np.exp(-(down**2 + across**2) / (2 * sigma**2)) * inside
    wave = np.exp(2j * np.pi / wavelength * (across * np.cos(angle) + down * np.sin(angle)))
    (height, width), start = image.shape, reach + step // 2 - 1
    padded = np.pad(np.stack([image, np.ones_like(image)]), [(0, 0), *[(2 * reach - 1,) * 2] * 2])
    response, coverage = (
        np.array(
            [
                [
                    convolve2d(layer[y : y + 2 * reach, x : x + 2 * reach], kernel, "valid")[0, 0]
                    for x in range(start, start + width, step)
                ]
                for y in range(start, start + height, step)
            ]
        )
        for layer, kernel in zip(padded, (window * wave, window), strict=True)
    )
    return np.abs(response) / coverage


def magnitudes(image, wavelength):
    waves = SHORT_WAVES if wavelength in SHORT_WAVES else LONG_WAVES
    return Bank(waves, grid(112, 4), grid(92, 4)).magnitudes(image)[waves.index(wavelength)]


@pytest.mark.parametrize(("wavelength", "angles"), [(8, range(8)), (22.6, [1, 6])])
def test_long_waves_match_direct_convolution(wavelength, angles):
    image = normalise_light(FACE[np.newaxis].astype(np.float32), 3)
    found = magnitudes(image[0], wavelength)
    for angle in angles:
        expected = smoothed(image[0], 0.56 * wavelength, 4, wavelength, angle * np.pi / 8)
        # Long waves work on half the numbers each way, which loses a little at the border.
        np.testing.assert_allclose(found[angle], expected, atol=1e-3)


@pytest.mark.parametrize(("wavelength", "sigma", "angle"), [(4, 3, 3), (5.7, 3.192, 5)])
def test_short_waves_match_direct_convolution(wavelength, sigma, angle):
    image = normalise_light(FACE[np.newaxis].astype(np.float32), 3)
    expected = smoothed(image[0], sigma, 4, wavelength, angle * np.pi / 8)
    np.testing.assert_allclose(magnitudes(image[0], wavelength)[angle], expected, atol=1e-5)


def test_blur_is_scipys_with_the_border_left_out():
    image = FACE.astype(np.float32)
    total, weight = (
        gaussian_filter(each, 3, mode="constant", radius=14) for each in (image, image * 0 + 1)
    )
    np.testing.assert_allclose(blur(image, 3), total / weight, atol=1e-3)


@pytest.mark.parametrize("shape", [(28, 23), (50, 70), (200, 150)])
def test_stretch_is_pillows_bilinear_resize(shape):
    image = Image.fromarray(FACE.astype(np.float32))
    expected = image.resize(shape[::-1], Image.Resampling.BILINEAR)
    np.testing.assert_allclose(stretch(FACE, shape), expected, atol=1e-3)


def test_a_face_has_the_same_features_alone_as_in_a_batch(pick):
    images = pick([1, 2], range(1, 6)).images
    np.testing.assert_allclose(describe(images)[:, 8:], describe(images[8:]), atol=1e-5)


@pytest.mark.parametrize("direction", range(8))
def test_a_slope_votes_for_its_own_direction_alone(direction):
    y, x = np.indices((112, 92), np.float32)
    angle = direction * np.pi / 4
    cells = gradient_histograms(np.float32([x * np.cos(angle) + y * np.sin(angle)]), 5)[0]
    np.testing.assert_allclose(cells[direction], 1.3**-0.5, atol=1e-3)
    assert np.delete(cells, direction, axis=0).max() < 0.02


def test_binary_patterns_are_shares_that_only_the_order_of_grey_levels_decides():
    face = FACE[np.newaxis].astype(np.float32)
    np.testing.assert_allclose(np.square(binary_patterns(face)).sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(binary_patterns(face), binary_patterns(face**2))


def test_a_mirror_image_and_a_side_light_move_each_kind_less_than_another_photo_does(pick):
    faces, others = (pick(range(1, 9), [photo]).images for photo in (1, 3))
    shaded = np.rint(faces * np.linspace(0.6, 1, 92)).astype(np.uint8)
    plain, *changed = map(describe_by_kind, (faces, others, faces[:, :, ::-1], shaded))
    for kind, features in plain.items():
        other, mirrored, in_shade = (np.linalg.norm(each[kind] - features) for each in changed)
        assert max(mirrored, in_shade) < 0.7 * other, kind


def test_a_blank_picture_has_finite_features():
    assert np.isfinite(describe(np.zeros((1, 30, 20), np.uint8))).all()


def test_pixel_features_are_columns_read_row_by_row():
    images = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
    assert pixel_features(images).T.tolist() == [[0, 1, 2, 3, 4, 5], [6, 7, 8, 9, 10, 11]]
