"""How a face is known again: by its key, a digest of its decoded picture and its place there.

A key is text, "DIGEST" for a picture used whole or "DIGEST@x,y,width,height" in ten-thousandths of
the picture. It shows nothing of the face, and depends on no path, metadata or alignment. Detectors
draw their boxes differently, so keys are compared by `same_face`.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.faces.matrix import fingerprint
from eigenfaces.io.atomic import PHOTO_MARK, is_our_photo
from eigenfaces.io.boxes import Box
from eigenfaces.io.images import Picture

KEY = re.compile(r"[0-9a-f]{32}(?:@\d{1,5}(?:,\d{1,5}){3})?")
_SIDE = 10_000
_WHOLE = 0, 0, _SIDE, _SIDE
_CUT_FROM = f"{PHOTO_MARK}, cut from the face "
_CUT_OUT = re.compile(r"\d{5,7}-.*\.jpg\Z", re.DOTALL)  # a snapshot starts with eight digits
_Value = TypeVar("_Value")


def with_keys(faces: list[AlignedFace], picture: Picture) -> list[AlignedFace]:
    """Give a picture's faces their keys. A cut-out has only its middle one, as its original."""
    if not faces:
        return faces
    height, width = picture.shape
    middle = [face for face in faces if _holds(face.box, (width / 2, height / 2, 0, 0))]
    if middle and (origin := cut_from(picture)):
        return [replace(middle[0], key=origin)]
    # The digest and the boxes are of the picture as stored, as its orientation is only metadata.
    across = -1 if picture.orientation in (2, 3, 6, 7) else 1
    down = -1 if picture.orientation in (3, 4, 7, 8) else 1
    transposed, grey = picture.orientation >= 5, picture.grey[::down, ::across]
    digest = fingerprint(grey.T if transposed else grey).hex()

    def key_of(face: AlignedFace) -> str:
        if not face.detected:
            return digest
        x, y, w, h = np.divide(face.box, (width, height, width, height))
        x, y = x if across > 0 else 1 - x - w, y if down > 0 else 1 - y - h
        box = (y, x, h, w) if transposed else (x, y, w, h)
        return f"{digest}@{','.join(str(round(_SIDE * each)) for each in box)}"

    return [replace(face, key=key_of(face)) for face in faces]


def same_face(one: str, other: str) -> bool:
    """Whether two keys are of one picture, and each one's box holds the middle of the other's."""
    if not one or picture_of(one) != picture_of(other):
        return False
    return _holds(_box(one), _box(other)) and _holds(_box(other), _box(one))


def is_cut_out(path: Path) -> bool:
    """Whether `group` wrote this file. A snapshot is ours too, but has no original."""
    return bool(_CUT_OUT.match(path.name)) and is_our_photo(path)


def cut_out_mark(key: str) -> str:
    """The JPEG comment by which a picture stands for the face that it was cut from."""
    return _CUT_FROM + key


def cut_from(picture: Picture) -> str | None:
    """The key of the face that a picture was cut from, if it bears `cut_out_mark`."""
    key = picture.comment.removeprefix(_CUT_FROM)
    return key if key != picture.comment and KEY.fullmatch(key) else None


class ByFace(Generic[_Value]):
    """Values that are looked up by face. The keys are sorted, which is quicker than hashing all."""

    def __init__(self, keys: Sequence[str], values: Sequence[_Value]) -> None:
        self._keys, self._values = keys, values
        self._order = sorted(range(len(keys)), key=keys.__getitem__)

    def __getitem__(self, key: str) -> list[_Value]:
        bounds = picture_of(key), f"{picture_of(key)}@~"
        start, end = (bisect_left(self._order, each, key=self._keys.__getitem__) for each in bounds)
        places = sorted(self._order[start:end])
        return [self._values[at] for at in places if same_face(key, self._keys[at])]


def picture_of(key: str) -> str:
    """The digest in a key, which all the faces of one picture share."""
    return key.partition("@")[0]


def _box(key: str) -> Box:
    x, y, width, height = map(int, key.split("@")[1].split(",")) if "@" in key else _WHOLE
    return x, y, width, height


def _holds(box: Box, other: Box) -> bool:
    x, y = other[0] + other[2] / 2, other[1] + other[3] / 2
    return box[0] <= x <= box[0] + box[2] and box[1] <= y <= box[1] + box[3]
