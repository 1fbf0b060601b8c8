"""Face regions, in the Metadata Working Group's schema (Guidelines 2.0, 5.9) and Microsoft's."""

import math
from typing import NamedTuple

from eigenfaces.io.boxes import Box
from eigenfaces.io.names import clean_name
from eigenfaces.io.xmp.packet import Packet, Struct

REGIONS, KEYWORDS = "mwg-rs:Regions", "dc:subject"

_LIST, _DIMENSIONS = "mwg-rs:RegionList", "mwg-rs:AppliedToDimensions"
_SHAPE_TOLERANCE = 0.02  # resizing rounds each side
_POINT = "0.001"  # the side of an area that has only a centre


class Region(NamedTuple):
    """A face's name or "", its area in shares of the stored sides, and the XMP that says so.

    The area is None if it cannot be read, or was drawn on a picture of another shape.
    """

    name: str
    area: Box | None
    item: Struct


def mwg_regions(packet: Packet, size: tuple[int, int]) -> list[Region]:
    """The faces of a photo of this stored (width, height), and not its pets or points of focus."""
    regions = packet.struct(REGIONS)
    drawn_on = _dimensions(regions) or size
    fits = _same_shape(drawn_on, size)
    return [
        Region(_name(item, "mwg-rs:Name"), _mwg_area(item, drawn_on) if fits else None, item)
        for item in regions.structs(_LIST)
        if item.text("mwg-rs:Type").casefold() in ("face", "")
    ]


def microsoft_regions(packet: Packet) -> list[Region]:
    """As `mwg_regions`. A name with no rectangle belongs to no face."""
    return [
        Region(_name(item, "MPReg:PersonDisplayName"), _box(rectangle.split(",")), item)
        for item in packet.struct("MP:RegionInfo").structs("MPRI:Regions")
        if (rectangle := item.text("MPReg:Rectangle"))
    ]


def add_region(packet: Packet, size: tuple[int, int], name: str, area: Box) -> None:
    """Add an MWG region for a face."""
    regions = packet.struct(REGIONS, create=True)
    if not _same_shape(_dimensions(regions), size):
        sides = {"stDim:w": size[0], "stDim:h": size[1], "stDim:unit": "pixel"}
        regions.struct(_DIMENSIONS, create=True).set(sides)
    item = regions.append(_LIST)
    name_region(item, name)
    x, y, width, height = area
    centred = {"x": x + width / 2, "y": y + height / 2, "w": width, "h": height}
    numbers = {f"stArea:{key}": f"{value:.6f}" for key, value in centred.items()}
    item.struct("mwg-rs:Area", create=True).set(numbers | {"stArea:unit": "normalized"})


def name_region(item: Struct, name: str) -> None:
    """Say whose face an MWG region is."""
    item.set({"mwg-rs:Name": name, "mwg-rs:Type": "Face"})


def _name(item: Struct, field: str) -> str:
    return (name := item.text(field)) and clean_name(name)


def _mwg_area(item: Struct, drawn_on: tuple[float, float]) -> Box | None:
    area = item.struct("mwg-rs:Area")
    x, y, width, height, diameter = (area.text(f"stArea:{key}") for key in "xywhd")
    if not (box := _box([x, y, width or diameter or _POINT, height or diameter or _POINT])):
        return None
    across, down = drawn_on if area.text("stArea:unit") == "pixel" else (1, 1)
    left, top = box[0] - box[2] / 2, box[1] - box[3] / 2
    return left / across, top / down, box[2] / across, box[3] / down


def _dimensions(regions: Struct) -> tuple[float, float] | None:
    sides = regions.struct(_DIMENSIONS)
    box = _box(["0", "0", sides.text("stDim:w"), sides.text("stDim:h")])
    return box and box[2:]


def _same_shape(one: tuple[float, float] | None, other: tuple[float, float]) -> bool:
    return one is not None and math.isclose(
        one[0] / one[1], other[0] / other[1], rel_tol=_SHAPE_TOLERANCE
    )


def _box(numbers: list[str]) -> Box | None:
    try:
        x, y, width, height = map(float, numbers)
    except ValueError:
        return None
    sound = math.isfinite(x + y + width + height) and min(width, height) > 0
    return (x, y, width, height) if sound else None
