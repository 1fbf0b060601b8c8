"""A photo's face tags, wherever they are kept, told apart into a person's word and our guesses."""

import os
from dataclasses import replace
from itertools import chain
from pathlib import Path

from eigenfaces.io.boxes import Box, is_same_face, overlap
from eigenfaces.io.images import read_stored
from eigenfaces.io.images.stored import StoredImage
from eigenfaces.io.xmp.keywords import is_in_every_list, keywords, remove_keyword
from eigenfaces.io.xmp.ledger import LEDGER, Entry, Ledger, digest
from eigenfaces.io.xmp.packet import Packet
from eigenfaces.io.xmp.regions import (
    Region,
    fits,
    microsoft_regions,
    mwg_regions,
    remove_region,
    size_drawn_on,
)
from eigenfaces.io.xmp.sidecars import Namesakes, read_sidecar, sidecar_path

_SOME_SIZE = 1000, 1000  # for a photo that is gone: it only says how programs round an area


class Tags:
    """One photo's tags. Raises `ImageError` if the photo or any of them cannot be read.

    With `alone`, only the sidecar is read, and what it repeats of the photo stands for the photo.

    Attributes
    ----------
    sidecar : Path
        photo.jpg.xmp, whether or not it exists.
    faces : list of (name, area)
        Those that a person named. Where they disagree, that sidecar comes before photo.xmp, and
        that before the photo itself.
    doubtful : list of (name, area)
        Those of a photo.xmp that may be another photo's.
    guesses : dict of Entry by name
        Our regions, but for those that a person has edited.
    packet : Packet
        The sidecar, less all that is ours in it.
    shared, embedded : list of Packet
        photo.xmp and the photo's own XMP, less any copies of our regions.
    ledger, entries
        Our list as the sidecar has it, and its entries in the light of what people have done since.
    edited : dict
        Those of the ledger's properties that a person or a program has changed or deleted.
    echoed : list of Entry
        Our regions that a program has copied into the photo or photo.xmp.
    """

    def __init__(self, photo: Path, namesakes: Namesakes, *, alone: bool = False) -> None:
        self.photo, self.alone = photo, alone
        self.sidecar, self.shared_path = sidecar_path(photo), sidecar_path(photo.with_suffix(""))
        self.packet = read_sidecar(self.sidecar)
        if alone:
            size = size_drawn_on(self.packet) or _SOME_SIZE
            self.stored = StoredImage(size, 0, [self.packet.to_bytes()], {}, {})
        else:
            self.stored = read_stored(photo)
        self.embedded = [Packet(data, f"the XMP in {photo}") for data in self.stored.packets]
        self.shared: list[Packet] = []
        self.doubtful: list[tuple[str, Box]] = []
        if os.path.exists(self.shared_path) and not alone:
            if namesakes.belongs(shared := read_sidecar(self.shared_path), photo):
                self.shared = [shared]
            else:
                named = chain(*self._named_in(shared))
                self.doubtful = [(each.name, each.area) for each in named if each.area]
        self.ledger = Ledger.read(self.packet)
        self.guesses: dict[str, Entry] = {}
        self.entries = self._take_ours_out()
        self.echoed: list[Entry] = []
        self._deleted_elsewhere: list[Entry] = []
        for other in self.shared + self.embedded:
            self._take_echoes_out(other)
        if alone and os.path.lexists(photo):  # any of them may have been copied into it
            self.echoed = [x for x in self.entries if x.kind in ("guess", "withdrawn")]
        self.faces: list[tuple[str, Box]] = []
        for packet in (self.packet, *self.shared, *self.embedded):
            for regions in self._named_in(packet):
                self._merge(regions, packet)
        # A region that was deleted where we copied it from was deleted all the same.
        self.entries = [
            replace(x, kind="deleted", name="")
            if x.kind == "copy" and not name_at(x.area, self.faces)
            else x
            for x in self.entries
        ]

    def deleted_at(self, area: Box) -> list[Entry]:
        """The names that a person took off a face."""
        entries = self.entries + self._deleted_elsewhere
        return [x for x in entries if x.kind == "deleted" and is_same_face(x.area, area)]

    def _take_ours_out(self) -> list[Entry]:
        packet, entries = self.packet, []
        listed = self.ledger.properties
        untouched = [name for name, x in packet.contents().items() if listed.get(name) == digest(x)]
        whole = {name: is_in_every_list(packet, name) for name in keywords(packet)}
        for entry in self.ledger.entries:
            if entry.kind == "keyword":
                names = list(filter(entry.is_of, whole))
                for each in names:
                    remove_keyword(packet, each)
                if not any(whole[name] for name in names):
                    entry = replace(entry, kind="deleted keyword")
            elif entry.kind in ("guess", "copy"):
                if not (name := self._remove(entry, packet)):
                    entry = replace(entry, kind="deleted")
                elif entry.kind == "guess":
                    self.guesses[name] = entry
            entries.append(entry)
        packet.remove(LEDGER, *untouched)
        self.edited = {name: listed[name] for name in listed if name not in untouched}
        return entries

    def _take_echoes_out(self, other: Packet) -> None:
        """A program that writes into the photo copies our regions there, and often our list too."""
        for entry in Ledger.read(other).entries:
            if entry.kind == "guess" and (name := self._remove(entry, other)):
                remove_keyword(other, name)
            elif entry.kind in ("guess", "deleted"):
                self._deleted_elsewhere.append(replace(entry, kind="deleted"))
        for entry in self.entries:
            if entry.kind == "deleted":
                self._remove(entry, other)
            elif entry.kind in ("guess", "withdrawn") and (name := self._remove(entry, other)):
                remove_keyword(other, name)
                self.echoed.append(entry)

    def _remove(self, entry: Entry, packet: Packet) -> str | None:
        """Take out an entry's region, in both schemas. Returns its name, if the MWG's was there."""
        found = entry.among(mwg_regions(packet, self.stored), self.stored.size)
        for each in found + entry.among(microsoft_regions(packet), self.stored.size):
            remove_region(packet, each.item, name_only=entry.was_nameless)
        return found[0].name if found else None

    def _named_in(self, packet: Packet) -> tuple[list[Region], list[Region]]:
        """The MWG's regions, then Microsoft's, which programs may leave out of date."""
        mwg = [each for each in mwg_regions(packet, self.stored) if each.name]
        if not fits(packet, self.stored):
            mwg = [each._replace(area=None) for each in mwg]
        names = {"", *(each.name for each in mwg)}
        return mwg, [each for each in microsoft_regions(packet) if each.name not in names]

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
            if not name_at(area, earlier):
                self.faces.append((name, area))


def name_at(area: Box, faces: list[tuple[str, Box]]) -> str | None:
    """The name on a face, if it has one."""
    on_it = [(fit(area, box), name) for name, box in faces if is_same_face(area, box)]
    return max(on_it)[1] if on_it else None


def fit(one: Box, other: Box) -> float:
    """The share of the larger box that lies inside the other."""
    smaller, larger = sorted([one[2] * one[3], other[2] * other[3]])
    return overlap(one, other) * smaller / larger
