"""Where a face's label goes, so that it covers no other label, and no face if it can."""

import itertools
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from eigenfaces.io.boxes import PixelBox

Size: TypeAlias = tuple[int, int]  # width, height

_ROWS_AWAY = 3  # how far from its face a label may go, to keep off the other faces


def beside(
    tag: Size, box: PixelBox, photo: Size, faces: Sequence[PixelBox], labels: Sequence[PixelBox]
) -> PixelBox | None:
    """A place just under or over the box that covers no other face or label, if there is one."""
    taken = [*faces, *labels]
    clear = [spot for spot in _spots(tag, box, photo, 0) if _is_clear(spot, taken)]
    # At the photo's edge a place is pushed onto the box itself.
    return min(clear, key=lambda spot: not _is_clear(spot, [box]), default=None)


def anywhere(
    tag: Size, box: PixelBox, photo: Size, faces: Sequence[PixelBox], labels: Sequence[PixelBox]
) -> PixelBox | None:
    """The nearest place that covers no label: off the other faces, or failing that on one."""
    inside = list(_spots(tag, box, photo, -1))
    rows = (_spots(tag, box, photo, row) for row in range(photo[1] // tag[1]))
    near = [spot for row in itertools.islice(rows, _ROWS_AWAY + 1) for spot in row]
    clear = (spot for spot in near + inside if _is_clear(spot, [*faces, *labels]))
    others = itertools.chain(inside, near, *rows)
    return next(itertools.chain(clear, (spot for spot in others if _is_clear(spot, labels))), None)


def _spots(tag: Size, box: PixelBox, photo: Size, row: int) -> Iterator[PixelBox]:
    """The places so many labels' heights under and over a box, moved to lie within the photo."""
    (width, height), (x, y, box_width, box_height) = tag, box
    away = row * (height + 1)
    for left in (x + (box_width - width) // 2, x, x + box_width - width):
        for top in (y + box_height + away, y - height - away):
            corner = max(min(left, photo[0] - width), 0), max(min(top, photo[1] - height), 0)
            yield (*corner, width, height)


def _is_clear(spot: PixelBox, taken: Sequence[PixelBox]) -> bool:
    left, top, across, down = spot
    return not any(
        x < left + across and left < x + width and y < top + down and top < y + height
        for x, y, width, height in taken
    )
