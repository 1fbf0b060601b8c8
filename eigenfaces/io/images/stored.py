"""A photo as it lies in its file, before its EXIF orientation turns it upright."""

import re
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

from PIL import ExifTags, IptcImagePlugin

from eigenfaces.io.boxes import Box
from eigenfaces.io.images.decoding import ORIENTATION, exif_orientation

# The EXIF orientation that HEIC's quarter turns make: unmirrored, and mirrored on either axis.
_HEIC_ORIENTATIONS = ((1, 4, 2), (8, 5, 7), (3, 2, 4), (6, 7, 5))
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"


class StoredImage(NamedTuple):
    """The (width, height) of the stored pixels, the EXIF orientation or 0, and the metadata:
    any XMP packets, EXIF's tags by name, and IPTC's datasets by record and number."""

    size: tuple[int, int]
    orientation: int
    packets: list[bytes]
    exif: dict[str, Any]
    iptc: dict[tuple[int, int], Any]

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


def as_stored(image: Any) -> StoredImage:
    """How a file's image is stored, and its XMP. Only a PNG is decoded, as both may come last."""
    if image.format == "PNG":
        image.load()
    if image.format == "HEIF":
        orientation = _heic_orientation(image.fp)
    elif image.format == "TIFF":
        orientation = image.tag_v2.get(ORIENTATION, 0)
    else:
        orientation = exif_orientation(image)
    # The decoders of these two turn the picture themselves, and give its upright size.
    is_turned = image.format in ("HEIF", "TIFF") and orientation in range(5, 9)
    packets = [each for each in (image.info.get("xmp"), _extended_xmp(image)) if each]
    size = image.size[::-1] if is_turned else image.size
    return StoredImage(size, orientation, packets, _exif(image), _iptc(image))


def _exif(image: Any) -> dict[str, Any]:
    named: dict[str, Any] = {}
    with suppress(Exception):  # damaged metadata is no reason to refuse sound pixels
        exif = image.getexif()
        for tags, names in (
            (exif, ExifTags.TAGS),
            (exif.get_ifd(ExifTags.IFD.Exif), ExifTags.TAGS),
            (exif.get_ifd(ExifTags.IFD.GPSInfo), ExifTags.GPSTAGS),
        ):
            named |= {names[tag]: tags[tag] for tag in tags if tag in names and tag != ORIENTATION}
    return named


def _iptc(image: Any) -> dict[tuple[int, int], Any]:
    with suppress(Exception):
        return IptcImagePlugin.getiptcinfo(image) or {}
    return {}


def _heic_orientation(file: BinaryIO) -> int:
    """The decoder obeys the boxes `irot` and `imir`, whatever the EXIF says."""
    file.seek(0)
    content = file.read()
    turn, mirror = (
        re.search(rb"\0\0\0\x09%b([\0-\3])" % box, content) for box in (b"irot", b"imir")
    )
    return _HEIC_ORIENTATIONS[turn[1][0] if turn else 0][1 + mirror[1][0] % 2 if mirror else 0]


def _extended_xmp(image: Any) -> bytes:
    """What did not fit a JPEG's first 64 kB of XMP, unless it is only a depth map or the like."""
    parts = [data for _, data in getattr(image, "applist", []) if data.startswith(_EXTENDED_XMP)]
    header = len(_EXTENDED_XMP) + 40  # then a digest, the whole length and this part's offset
    packet = b"".join(part[header:] for part in sorted(parts))
    return packet if re.search(rb":Region|:subject", packet) else b""


def _scaled(box: Box, across: float, down: float) -> Box:
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down
