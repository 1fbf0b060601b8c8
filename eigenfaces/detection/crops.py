"""Tell ready-made face crops, which are used whole, from photos, which need a detector."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from eigenfaces.detection.detectors import get_detector
from eigenfaces.detection.results import main_face
from eigenfaces.detection.warping import Grey, resized

if TYPE_CHECKING:
    from eigenfaces.io.images import Picture

TINY_SIDE = 80  # no room for both a usable face and a scene
SMALL_HEIGHT = 128
CAMERA_SIDE = 480  # a face that fills a picture this large is a close-up, aligned by chance
FACELESS_PORTRAIT_HEIGHT = 256
CROP_ASPECTS = (0.6, 1.15)  # width over height
FILLING_SHARE = 0.72  # of the picture's width, taken by the cascade's window
SEARCH_WIDTH, CLOSER_WIDTH = 128, 384
CLEAR_VOTES = 4


def looks_like_crop(
    grey: Grey, original_shape: tuple[int, int], known_shape: tuple[int, int] | None = None
) -> bool:
    """Whether one face fills the picture. Uses neither YuNet nor the network.

    Parameters
    ----------
    grey : uint8 array of shape (height, width)
    original_shape : (height, width) of the picture before any shrinking
    known_shape : (height, width) of some crops, of which it may be an enlargement, optional
    """
    aspect = original_shape[1] / original_shape[0]
    enlarged = known_shape and math.isclose(aspect, known_shape[1] / known_shape[0], rel_tol=0.01)
    if max(original_shape) >= CAMERA_SIDE and not enlarged:
        return False
    by_shape = _shape_says_crop(original_shape)
    if by_shape is not None:
        return by_shape
    share = _face_share(grey)
    if share is not None:
        return share >= FILLING_SHARE
    # Dark or very tight crops defeat the cascade. So do small square photos of a turned head.
    height, width = original_shape
    return height <= (FACELESS_PORTRAIT_HEIGHT if width < height else SMALL_HEIGHT)


def are_crops(pictures: Sequence[Picture]) -> bool:
    """Whether most of a sample from a collection are crops. About nine pictures are enough."""
    majority = len(pictures) // 2 + 1
    crops = photos = 0
    for picture in pictures:
        if looks_like_crop(picture.grey, picture.shape):
            crops += 1
        else:
            photos += 1
        if max(crops, photos) == majority:
            break
    return crops > photos


def shows_face(grey: Grey) -> bool:
    """Whether the cascade is sure of a face of any size in a small picture."""
    faces = get_detector("cascade").detect(resized(grey, SEARCH_WIDTH / grey.shape[1]))
    return any(face.confirmed for face in faces)


def _shape_says_crop(shape: tuple[int, int]) -> bool | None:
    """The answer where the shape alone gives it, which spares importing OpenCV."""
    height, width = shape
    if max(shape) <= TINY_SIDE or width < height <= SMALL_HEIGHT:
        return True
    if not CROP_ASPECTS[0] <= width / height <= CROP_ASPECTS[1]:
        return False
    return None


def _face_share(grey: Grey) -> float | None:
    """The share of the picture's width that its main face takes, if it has one."""
    from eigenfaces.detection.cascade import BOX_WIDTH
    from eigenfaces.detection.windows import find_windows

    found = find_windows(resized(grey, SEARCH_WIDTH / grey.shape[1]), SEARCH_WIDTH / 4)
    if not found:
        return None
    if found[0].votes >= CLEAR_VOTES:
        return found[0].side / SEARCH_WIDTH
    # Only doubtful pictures pay for the whole detector.
    # It sees a large picture in more detail, so that a small true face outweighs a chance find.
    width = CLOSER_WIDTH if grey.shape[1] >= CLOSER_WIDTH else SEARCH_WIDTH
    closer = resized(grey, width / grey.shape[1])
    face = main_face(get_detector("cascade").detect(closer), closer.shape)
    return None if face is None else face.box[2] / BOX_WIDTH / closer.shape[1]
