"""A photo as it lies in its file, before its EXIF orientation turns it upright."""

from typing import NamedTuple

from eigenfaces.io.boxes import Box


class StoredImage(NamedTuple):
    """The (width, height) of the stored pixels, the EXIF orientation or 0, and any XMP packets."""

    size: tuple[int, int]
    orientation: int
    packets: list[bytes]

    def to_upright(self, area: Box) -> Box:
        """An area, in shares of the stored sides, as pixels of the upright photo."""
        box = _scaled(self._mirrored(area), *self.size)
        return self._transposed(box)

    def to_area(self, box: Box) -> Box:
        """The inverse of `to_upright`, for as much of the box as lies inside the photo."""
        x, y, width, height = _scaled(self._transposed(box), 1 / self.size[0], 1 / self.size[1])
        left, top = max(x, 0), max(y, 0)
        return self._mirrored((left, top, min(x + width, 1) - left, min(y + height, 1) - top))

    def _mirrored(self, area: Box) -> Box:
        x, y, width, height = area
        across, down = self.orientation in (2, 3, 7, 8), self.orientation in (3, 4, 6, 7)
        return 1 - x - width if across else x, 1 - y - height if down else y, width, height

    def _transposed(self, box: Box) -> Box:
        x, y, width, height = box
        return (y, x, height, width) if self.orientation in (5, 6, 7, 8) else box


def _scaled(box: Box, across: float, down: float) -> Box:
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down
