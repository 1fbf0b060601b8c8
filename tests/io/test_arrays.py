import numpy as np
import pytest
from helpers import orl_face
from PIL import Image

import eigenfaces
from eigenfaces.errors import ImageError, InputError
from eigenfaces.io.arrays import to_uint8
from eigenfaces.io.images import read_image

LEVELS = np.arange(256, dtype=np.uint8).reshape(16, 16)
SCALES = {
    "uint8": lambda a: a.copy(),
    "float 0..1": lambda a: a / 255,
    "float32 0..1": lambda a: a.astype(np.float32) / 255,
    "float16 0..1": lambda a: (a / 255).astype(np.float16),
    "float with round-off": lambda a: a / 255 * 1.000002 - 0.000001,
    "float 0..255": lambda a: a.astype(float),
    "uint16 scaled": lambda a: a.astype(np.uint16) * 257,
    "uint16 shifted": lambda a: a.astype(np.uint16) << 8,
    "uint16 big-endian": lambda a: (a.astype(np.uint16) << 8).astype(">u2"),
    "12 bits in uint16": lambda a: a.astype(np.uint16) << 4,
    "uint16 0..255": lambda a: a.astype(np.uint16),
    "int64": lambda a: a.astype(np.int64),
    "column-major": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
}


@pytest.mark.parametrize(
    ("scale", "channels"),
    [*((each, None) for each in SCALES), *zip(SCALES, range(1, 5), strict=False)],
)
def test_every_scale_and_layout_gives_the_same_grey(scale, channels):
    array = SCALES[scale](LEVELS if channels is None else np.dstack([LEVELS] * channels))
    before = array.copy()
    grey = read_image(array).grey
    assert grey.dtype == np.uint8
    np.testing.assert_array_equal(grey, LEVELS)
    np.testing.assert_array_equal(array, before)
    assert not np.shares_memory(grey, array)


def test_colour_becomes_the_grey_that_pillow_gives():
    colour = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    np.testing.assert_array_equal(read_image(colour).grey, Image.fromarray(colour).convert("L"))


def test_alpha_does_not_decide_the_scale():
    rgba = np.dstack([LEVELS / 255] * 3 + [np.full(LEVELS.shape, 255.0)])
    np.testing.assert_array_equal(read_image(rgba).grey, LEVELS)


def test_booleans_are_black_and_white():
    assert to_uint8(np.array([True, False])).tolist() == [255, 0]


def test_a_face_matrix_is_converted_and_an_8_bit_one_is_not_copied():
    matrix = np.stack([orl_face(1, 1).ravel(), orl_face(2, 1).ravel()], axis=1)
    assert to_uint8(matrix) is matrix
    np.testing.assert_array_equal(to_uint8(matrix / 255), matrix)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.full((4, 5), np.nan), "NaN"),
        (np.full((4, 5, 4), np.inf, np.float32), "infinity"),
        (LEVELS / 127.5 - 1, "from -1 to 1"),
        (LEVELS / 255 * 1.9, "from 0 to 1.9"),
        (LEVELS * 2.0, "from 0 to 510"),
        (LEVELS.astype(np.int32) - 70, "from -70 to 185"),
        (np.zeros((4, 5), complex), "real numbers"),
        (np.array([["a"]]), "real numbers"),
        (np.zeros((0, 5), np.uint8), "empty"),
        (np.zeros(20), "not one image"),
        (np.zeros((3, 8, 9)), "not one image"),
        (np.zeros((1, 8, 9, 3)), "not one image"),
    ],
)
def test_a_refusal_gives_the_cause_dtype_and_shape(array, cause):
    with pytest.raises(ImageError, match=cause) as refusal:
        read_image(array)
    assert f"dtype {array.dtype} and shape {array.shape}" in str(refusal.value)


def test_ragged_rows_are_refused():
    with pytest.raises(ImageError, match="rectangular"):
        to_uint8([[1, 2], [3]])


def test_a_dark_picture_stays_dark():
    np.testing.assert_array_equal(to_uint8(LEVELS // 32 / 255), LEVELS // 32)


@pytest.fixture
def routes(small_model, tmp_path):
    """Each way in for a stack of two faces, giving something that depends on every pixel."""

    def from_file(images):
        np.save(tmp_path / "faces.npy", images)
        return eigenfaces.load_faces(tmp_path / "faces.npy", labels=["a", "b"]).images

    return [
        from_file,
        lambda images: eigenfaces.Faces.from_images(images, ["a", "b"]).images,
        lambda images: read_image(images[0]).grey,
        small_model.weigh,
        lambda images: [each.distance for each in small_model.identify(images.reshape(2, -1).T)],
    ]


FACES = np.stack([orl_face(1, 9), orl_face(2, 9)])


@pytest.mark.parametrize("white", [1, 255])
def test_every_route_clips_an_overshoot_alike(routes, white):
    levels = FACES * 1.4 - 30
    for route in routes:
        expected = route(np.rint(levels).clip(0, 255).astype(np.uint8))
        np.testing.assert_array_equal(route(levels * white / 255), expected)


def test_every_route_brightens_faces_of_unit_length_alike(routes):
    levels = np.uint8(FACES * (255 / FACES.max(axis=(1, 2), keepdims=True)) + 0.5)
    for route in routes:
        np.testing.assert_array_equal(route(levels / np.linalg.norm(levels[0])), route(levels))


@pytest.mark.parametrize(
    "images",
    [FACES - FACES.mean(), (FACES - FACES.mean()) / 1e5, FACES * 16.0],
    ids=["centred", "centred and tiny", "12-bit floats"],
)
def test_every_route_refuses_an_unknown_scale(routes, images):
    for route in routes:
        with pytest.raises(InputError, match="black and white are unknown"):
            route(images)
