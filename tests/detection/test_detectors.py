"""Both detectors, on scenes made from ORL. YuNet's tests need EIGENFACES_YUNET."""

import os
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import ORL, ROOT, orl_face, scene, stop_for_lack_of_tool
from PIL import Image

from eigenfaces.detection import landmarks
from eigenfaces.detection.detectors import get_detector
from eigenfaces.detection.results import Detection, main_face
from eigenfaces.errors import InputError
from eigenfaces.io.orl import orl_folder


@pytest.fixture
def yunet():
    if not os.environ.get("EIGENFACES_YUNET"):
        stop_for_lack_of_tool("EIGENFACES_YUNET does not name YuNet's weights")
    return get_detector("yunet")


@pytest.fixture(params=["yunet", "cascade"])
def detector(request):
    return request.getfixturevalue("yunet") if request.param == "yunet" else get_detector("cascade")


@pytest.fixture
def photos():
    if not os.environ.get("EIGENFACES_DATA"):
        pytest.skip("EIGENFACES_DATA does not name the public test data")
    return Path(os.environ["EIGENFACES_DATA"], "photos")


def read(path):
    with Image.open(path) as image:
        image.thumbnail((1600, 1600))
        return np.array(image.convert("L"))


def boxed(x, y, side):
    return Detection((x, y, side, side), np.zeros((5, 2)), 1)


def error_in_eye_gaps(found, expected):
    gap = np.linalg.norm(expected[1] - expected[0])
    return np.linalg.norm(found - expected, axis=1).mean() / gap


def test_the_bundled_orl_is_found():
    assert orl_folder() == ORL


def test_every_face_is_found_largest_first(detector):
    placed = [(1, 1, 2.5, 20, 100), (5, 1, 1.5, 300, 30), (13, 1, 0.8, 500, 330)]
    faces = detector.detect(np.array(scene(*placed)))
    assert len(faces) == 3
    for face, (_, _, scale, x, y) in zip(faces, placed, strict=True):
        middle = (face.landmarks.mean(axis=0) - (x, y)) / scale
        assert middle == pytest.approx((45, 68), abs=16)  # some of these heads are turned
        assert face.box[2] / scale == pytest.approx(78, rel=0.2)
        assert 0.5 <= face.score <= 1


def test_yunet_finds_faces_of_28_pixels_in_a_picture_that_it_shrinks(yunet):
    placed = [(person, 1, 0.36, 70 * person, 50 * person) for person in range(1, 11)]
    assert len(yunet.detect(np.array(scene(*placed, size=(900, 600))))) == 10


def test_landmarks_come_in_order_inside_the_box(detector):
    (face,) = detector.detect(np.array(scene((5, 1, 2, 200, 100))))
    x, y = face.landmarks.T
    left, top, width, height = face.box
    assert left < x[0] < x[2] < x[1] < left + width
    assert x[3] < x[4]
    assert top < max(y[:2]) < y[2] < min(y[3:]) < top + height


@pytest.mark.parametrize("size", [(33, 40), (92, 112), (460, 560), (1314, 1600)])
def test_a_face_that_fills_the_picture_is_found_at_any_size(detector, size):
    for person in (1, 5, 13):
        picture = Image.fromarray(orl_face(person, 1)).resize(size)
        (face,) = detector.detect(np.array(picture))
        assert face.box[2] > 0.6 * size[0]


@pytest.mark.parametrize("degrees", [-25, -10, 10, 25])
def test_landmarks_turn_with_the_picture(detector, degrees):
    picture = scene((5, 1, 1.5, 80, 60), size=(300, 300))
    (upright,) = detector.detect(np.array(picture))
    (turned,) = detector.detect(np.array(picture.rotate(degrees, Image.BICUBIC, fillcolor=70)))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    expected = (upright.landmarks - 149.5) @ np.array([[cos, -sin], [sin, cos]]) + 149.5
    assert error_in_eye_gaps(turned.landmarks, expected) < 0.12


def test_the_cascade_puts_landmarks_near_yunets(yunet):
    errors = []
    for person in range(1, 41, 2):
        grey = np.array(scene((person, 1, 1, 30, 20), size=(150, 150)))
        (ours,), (theirs,) = get_detector("cascade").detect(grey), yunet.detect(grey)
        errors.append(error_in_eye_gaps(ours.landmarks, theirs.landmarks))
    assert np.median(errors) < 0.12


def test_the_shipped_landmark_weights_are_what_their_script_learns():
    stages, likeness = runpy.run_path(str(ROOT / "scripts/learning/landmarks.py"))["fit"]()
    with np.load(landmarks.WEIGHTS_FILE) as shipped:
        for ours, theirs in ((stages, shipped["stages"]), (likeness, shipped["likeness"])):
            # Versions of OpenCV round their warps differently.
            assert np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(ours)


@pytest.mark.parametrize("shape", [(1, 1), (1, 1600), (1600, 3), (20, 20), (150, 150), (240, 320)])
def test_blank_and_noisy_pictures_have_no_face(detector, shape):
    assert detector.detect(np.full(shape, 128, np.uint8)) == []
    assert detector.detect(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) == []


@pytest.mark.parametrize(
    "array", [np.zeros((9, 9)), np.zeros((9, 9, 3), np.uint8), np.zeros((0, 9), np.uint8)]
)
def test_an_array_that_is_not_8_bit_grey_is_refused(detector, array):
    with pytest.raises(InputError, match="uint8"):
        detector.detect(array)


def test_threads_get_the_same_answers_as_one(detector):
    greys = [np.array(scene((n, 1, 1, 20, 9), size=(140 + 9 * n, 150))) for n in range(1, 9)]

    def points(grey):
        return detector.detect(grey)[0].landmarks

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(points, greys))
    np.testing.assert_allclose(together, [points(grey) for grey in greys], atol=0.01)


def test_yunet_counts_the_group_photos(yunet, photos):
    counts = [len(yunet.detect(read(path))) for path in (photos / "group").iterdir()]
    assert sorted(counts) == [2, 3, 29]


def test_yunet_loads_quietly_from_a_newly_named_file(yunet, monkeypatch, tmp_path, capfd):
    copy = shutil.copy(os.environ["EIGENFACES_YUNET"], tmp_path / "réseau.onnx")
    assert get_detector("auto") is yunet
    monkeypatch.setenv("EIGENFACES_YUNET", str(copy))
    other = get_detector("yunet")
    assert other is not yunet
    assert len(other.detect(orl_face(1, 1))) == 1
    assert capfd.readouterr() == ("", "")


def test_the_main_face_is_large_and_central():
    central, corner, huge = boxed(50, 50, 50), boxed(0, 0, 60), boxed(0, 0, 110)
    assert main_face([corner, central], (150, 150)) is central
    assert main_face([central, huge], (150, 150)) is huge
    assert main_face([], (150, 150)) is None


def test_an_unknown_detector_is_refused():
    with pytest.raises(InputError, match="auto, yunet or cascade"):
        get_detector("haar")


def test_importing_and_judging_an_orl_crop_loads_no_image_library():
    code = (
        "import sys, numpy, eigenfaces.detection.detectors, eigenfaces.detection.crops as crops;"
        "assert crops.looks_like_crop(numpy.zeros((112, 92), 'uint8'), (112, 92));"
        "assert not {'cv2', 'skimage', 'PIL'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
