"""A rectangle in a picture, as (x, y, width, height) from the top left corner."""

from typing import TypeAlias

Box: TypeAlias = tuple[float, float, float, float]
PixelBox: TypeAlias = tuple[int, int, int, int]
"""A box in whole pixels, as results give it."""


_SAME_FACE = 0.5  # of the smaller box, inside the other


def overlap(a: Box, b: Box) -> float:
    """The share of the smaller box that lies inside the other."""
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1])
    if width <= 0 or height <= 0:
        return 0.0
    return width * height / min(a[2] * a[3], b[2] * b[3])


def is_same_face(one: Box, other: Box) -> bool:
    """Whether two areas lie on one face, however tightly each is drawn."""
    return overlap(one, other) >= _SAME_FACE


def in_words(box: Box) -> str:
    """Such as "184x224 at 60,128"."""
    return "{2:g}x{3:g} at {0:g},{1:g}".format(*box)
