"""Decide how a new collection is aligned, from a sample of its photos."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from eigenfaces.detection.aligner import Aligner, Alignment, check_shape
from eigenfaces.detection.crops import are_crops
from eigenfaces.detection.detectors import get_detector
from eigenfaces.detection.template import PHOTO_SHAPE
from eigenfaces.errors import ImageError, notify
from eigenfaces.faces.scan import read_picture
from eigenfaces.io.collections import Photo
from eigenfaces.io.images import Picture

_SAMPLE = 9  # pictures that decide whether a collection is of crops
_SIZE_SAMPLE = 50  # and its commonest size, which takes no search for faces
_LONGEST_CROP_SIDE = 256  # more pixels cost memory and add no accuracy


def aligner_for(photos: Sequence[Photo], shape: tuple[int, int] | None, detector: str) -> Aligner:
    """Choose how a new collection is aligned, from a sample of its photos."""
    alignment = _choose_alignment(_shuffled(photos), shape and check_shape(shape), detector)
    if detector == "auto" and alignment.from_crops:
        return Aligner(alignment, download=False)  # a stray photo among crops is not worth one
    return Aligner(alignment, alignment.detector)


def _shuffled(photos: Sequence[Photo]) -> Iterator[Picture]:
    """The readable pictures, in a fixed random order."""
    for index in np.random.default_rng(0).permutation(len(photos)).tolist():
        with suppress(ImageError):  # the scan reports it
            yield read_picture(photos[index])


def _choose_alignment(
    pictures: Iterator[Picture], shape: tuple[int, int] | None, detector: str
) -> Alignment:
    sample = list(islice(pictures, _SAMPLE))
    if not sample:
        return Alignment("none", shape or PHOTO_SHAPE)
    if detector == "none" or (detector == "auto" and are_crops(sample)):
        sizes = Counter(picture.shape for picture in islice(chain(sample, pictures), _SIZE_SAMPLE))
        height, width = sizes.most_common(1)[0][0]
        shrink = max(max(height, width) / _LONGEST_CROP_SIDE, 1)
        natural = round(height / shrink), round(width / shrink)
        return Alignment("none", shape or check_shape(natural), (height, width))
    name = get_detector(detector).name
    if (detector, name) == ("auto", "cascade"):
        notify(
            "a model of these faces keeps the cascade; once YuNet can be had, refit it with that",
            command="eigenfaces refit --detector yunet",
        )
    return Alignment(name, shape or PHOTO_SHAPE)
