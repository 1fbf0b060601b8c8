"""Face regions, in the Metadata Working Group's schema (Guidelines 2.0, 5.9) and Microsoft's."""

import math
from typing import NamedTuple

from eigenfaces.io.boxes import Box
from eigenfaces.io.images.stored import StoredImage
from eigenfaces.io.names import clean_name
from eigenfaces.io.xmp.packet import Packet, Struct

REGIONS = "mwg-rs:Regions"

_LIST, _DIMENSIONS = "mwg-rs:RegionList", "mwg-rs:AppliedToDimensions"
_NAME = "mwg-rs:Name"
_MICROSOFT, _MICROSOFT_LIST = "MP:RegionInfo", "MPRI:Regions"
_SHAPE_TOLERANCE = 0.02  # resizing rounds each side
_POINT = "0.001"  # the side of an area that has only a centre


class Region(NamedTuple):
    """A face's name or "", its area in shares of the stored sides, and the XMP that says so.

    The area is None if it cannot be read.
    """

    name: str
    area: Box | None
    item: Struct


def mwg_regions(packet: Packet, stored: StoredImage) -> list[Region]:
    """The faces of a photo, and not its pets or points of focus."""
    regions = packet.struct(REGIONS)
    drawn_on = _dimensions(regions) or stored.size
    return [
        Region(_name(item, _NAME), _mwg_area(item, drawn_on), item)
        for item in regions.structs(_LIST)
        if item.text("mwg-rs:Type").casefold() in ("face", "")
    ]


def microsoft_regions(packet: Packet) -> list[Region]:
    """As `mwg_regions`. A name with no rectangle belongs to no face."""
    return [
        Region(_name(item, "MPReg:PersonDisplayName"), _box(rectangle.split(",")), item)
        for item in packet.struct(_MICROSOFT).structs(_MICROSOFT_LIST)
        if (rectangle := item.text("MPReg:Rectangle"))
    ]


def fits(packet: Packet, stored: StoredImage) -> bool:
    """Whether the MWG regions were drawn on a picture of the photo's shape.

    Some programs give the upright size, although their areas refer to the photo as stored.
    """
    drawn_on = _dimensions(packet.struct(REGIONS)) or stored.size
    return any(
        math.isclose(drawn_on[0] / drawn_on[1], width / height, rel_tol=_SHAPE_TOLERANCE)
        for width, height in (stored.size, stored.to_upright((0, 0, 1, 1))[2:])
    )


def size_drawn_on(packet: Packet) -> tuple[int, int] | None:
    """The (width, height) of the photo, if the MWG regions say."""
    sides = _dimensions(packet.struct(REGIONS))
    return sides and (math.ceil(sides[0]), math.ceil(sides[1]))


def add_region(packet: Packet, stored: StoredImage, name: str, area: Box) -> None:
    """Add an MWG region for a face."""
    regions = packet.struct(REGIONS, create=True)
    if not (_dimensions(regions) and fits(packet, stored)):
        sides = {"stDim:w": stored.size[0], "stDim:h": stored.size[1], "stDim:unit": "pixel"}
        regions.struct(_DIMENSIONS, create=True).set(sides)
    item = regions.append(_LIST)
    item.set({"mwg-rs:Type": "Face"})
    name_region(packet, item, name)
    x, y, width, height = area
    centred = {"x": x + width / 2, "y": y + height / 2, "w": width, "h": height}
    numbers = {f"stArea:{key}": f"{value:.6f}" for key, value in centred.items()}
    item.struct("mwg-rs:Area", create=True).set(numbers | {"stArea:unit": "normalized"})


def name_region(packet: Packet, item: Struct, name: str) -> None:
    """Say whose face an MWG region is, and put the nameless last, as digiKam stops at the first."""
    item.set({_NAME: name})
    packet.struct(REGIONS).sort(_LIST, key=lambda each: not each.text(_NAME))


def remove_region(packet: Packet, item: Struct, *, name_only: bool = False) -> None:
    """Take out a region of either schema, and its list if that leaves it empty."""
    if name_only and _NAME in item:
        return item.remove(_NAME)
    schema, array = (REGIONS, _LIST) if _NAME in item else (_MICROSOFT, _MICROSOFT_LIST)
    item.drop()
    if not packet.struct(schema).structs(array):
        packet.remove(schema)
    return None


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


def _box(numbers: list[str]) -> Box | None:
    try:
        x, y, width, height = map(float, numbers)
    except ValueError:
        return None
    sound = math.isfinite(x + y + width + height) and min(width, height) > 0
    return (x, y, width, height) if sound else None
