"""The names that a photo's face tags give, wherever they are kept, and adding to them."""

import os
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from eigenfaces.errors import ImageError
from eigenfaces.io.boxes import Box, overlap
from eigenfaces.io.images import read_stored
from eigenfaces.io.names import printable
from eigenfaces.io.xmp.packet import Packet
from eigenfaces.io.xmp.regions import (
    KEYWORDS,
    REGIONS,
    Region,
    add_region,
    microsoft_regions,
    mwg_regions,
    name_region,
)
from eigenfaces.io.xmp.sidecars import Namesakes, read_sidecar, sidecar_path, write_sidecar

_SAME_FACE = 0.5  # of the smaller box, inside the other
_LEAST_FIT = 0.3  # of the larger box: programs draw them tighter or looser than we do
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Tags:
    """One photo's tags. Raises `ImageError` if the photo or any of them cannot be read.

    Attributes
    ----------
    sidecar : Path
        photo.jpg.xmp, whether or not it exists.
    faces : list of (name, area)
        Where they disagree, that sidecar comes before photo.xmp, and that before the photo itself.
    doubtful : list of (name, area)
        Those of a photo.xmp that may be another photo's.
    """

    def __init__(self, photo: Path, namesakes: Namesakes) -> None:
        self.photo, self.stored = photo, read_stored(photo)
        self.sidecar, self.shared = sidecar_path(photo), sidecar_path(photo.with_suffix(""))
        self._packet = read_sidecar(self.sidecar)
        self._others = [Packet(data, f"the XMP in {photo}") for data in self.stored.packets]
        self.doubtful: list[tuple[str, Box]] = []
        if os.path.exists(self.shared):
            if namesakes.belongs(shared := read_sidecar(self.shared), photo):
                self._others.insert(0, shared)
            else:
                named = chain(*self._named_in(shared))
                self.doubtful = [(each.name, each.area) for each in named if each.area]
        self.faces: list[tuple[str, Box]] = []
        for packet in (self._packet, *self._others):
            for regions in self._named_in(packet):
                self._merge(regions, packet)

    def name_at(self, box: Box) -> str | None:
        """The name that a face already has. The box is in the upright photo's pixels."""
        return _name_at(self.stored.to_area(box), self.faces + self.doubtful)

    def add(self, faces: Iterable[tuple[str, Box]], *, dry_run: bool) -> list[str]:
        """Give each face a region and a keyword, unless it has them. Returns whose were added."""
        self._inherit()
        keywords = {normalize("NFC", each) for each in self._packet.texts(KEYWORDS)}
        added = []
        for name, box in faces:
            if _NOT_XML.search(name):
                raise ImageError(
                    f"{printable(self.photo)} was not tagged, as XMP cannot hold the control "
                    f"character in the name {printable(name)}; rename them",
                    command="eigenfaces rename",
                )
            if is_new := not _name_at(area := self.stored.to_area(box), self.faces):
                self._name(name, area)
            if name not in keywords:
                self._packet.append(KEYWORDS, name)
            if is_new or name not in keywords:
                added.append(name)
            keywords.add(name)
        if added and not dry_run:
            write_sidecar(self.sidecar, self._packet, self.photo)
        return added

    def _named_in(self, packet: Packet) -> tuple[list[Region], list[Region]]:
        """The MWG's regions, then Microsoft's, which programs may leave out of date."""
        mwg, microsoft = mwg_regions(packet, self.stored.size), microsoft_regions(packet)
        names = {"", *(each.name for each in mwg)}
        return [x for x in mwg if x.name], [x for x in microsoft if x.name not in names]

    def _merge(self, regions: list[Region], packet: Packet) -> None:
        earlier = list(self.faces)
        names = {name for name, _ in earlier}
        for name, area, _ in regions:
            if name in names:
                continue
            if area is None:
                raise packet.fault(
                    f"has a region for {name} that is damaged, or was drawn before the photo was "
                    "turned or cropped"
                )
            if not _name_at(area, earlier):
                self.faces.append((name, area))

    def _inherit(self) -> None:
        """Programs read a sidecar in place of the photo's XMP, so it must say what that says."""
        is_new, had_regions = self._packet.is_new, REGIONS in self._packet
        for other in self._others:
            self._packet.inherit(other, None if is_new else [REGIONS, KEYWORDS])
        if had_regions:
            return
        names, listed = {name for name, _ in self.faces}, set()
        for name, area, item in mwg_regions(self._packet, self.stored.size):
            if name and name not in names and area and (corrected := _name_at(area, self.faces)):
                name_region(item, name := corrected)
            listed.add(name)
        for name, area in self.faces:
            if name not in listed:
                add_region(self._packet, self.stored.size, name, area)

    def _name(self, name: str, area: Box) -> None:
        """Name the nameless region that is on a face, or else add one."""
        for each in mwg_regions(self._packet, self.stored.size):
            if not each.name and each.area and _fit(area, each.area) >= _LEAST_FIT:
                return name_region(each.item, name)
        return add_region(self._packet, self.stored.size, name, area)


def _name_at(area: Box, faces: list[tuple[str, Box]]) -> str | None:
    on_it = [(_fit(area, box), name) for name, box in faces if overlap(area, box) >= _SAME_FACE]
    return max(on_it)[1] if on_it else None


def _fit(one: Box, other: Box) -> float:
    """The share of the larger box that lies inside the other."""
    smaller, larger = sorted([one[2] * one[3], other[2] * other[3]])
    return overlap(one, other) * smaller / larger
