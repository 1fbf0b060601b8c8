"""Warping, against NumPy's exact turns and block means."""

import numpy as np
import pytest
from helpers import orl_face
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenfaces.detection.warping import Placement, cut_out

TEMPLATE = np.array([-17 - 5j, 17 - 5j, 15j])


@settings(derandomize=True, max_examples=30)
@given(st.complex_numbers(max_magnitude=1e3), st.complex_numbers(max_magnitude=9))
def test_matching_recovers_a_shift_scale_and_turn(centre, step):
    found = Placement.matching(TEMPLATE, centre + step * TEMPLATE)
    assert (found.centre, found.step) == pytest.approx((centre, step), abs=1e-9)


def test_a_face_on_its_side_is_cut_out_upright_pixel_for_pixel():
    face = orl_face(1, 1)
    picture = np.pad(np.rot90(face), [(30, 9), (50, 20)])
    placement = Placement.matching(TEMPLATE, TEMPLATE * -1j + complex(50 + 55.5, 30 + 45.5))
    np.testing.assert_array_equal(cut_out(picture, [placement], (112, 92))[0], face)


def test_shrinking_averages_the_pixels_that_it_would_skip():
    noise = np.random.default_rng(0).integers(0, 256, (80, 40), np.uint8)
    (frame,) = cut_out(noise, [Placement(19.5 + 39.5j, 4)], (20, 10))
    np.testing.assert_allclose(frame, noise.reshape(20, 4, 10, 4).mean(axis=(1, 3)), atol=0.5)


def test_a_frame_that_overhangs_repeats_the_edge():
    face = orl_face(1, 1)
    (frame,) = cut_out(face, [Placement(45.5 + 55.5j, 1).moved(-10 - 6j)], face.shape)
    np.testing.assert_array_equal(frame, np.pad(face, [(6, 0), (10, 0)], "edge")[:112, :92])
