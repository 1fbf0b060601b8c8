"""Build a photo's sidecar anew: what people wrote in it, what it must repeat, and our guesses."""

from dataclasses import replace

from eigenfaces.errors import ImageError
from eigenfaces.faces.tags import Tags, fit, name_at
from eigenfaces.io.boxes import Box, is_same_face
from eigenfaces.io.names import printable
from eigenfaces.io.xmp.keywords import KEYWORD_LISTS, add_keyword, keywords
from eigenfaces.io.xmp.ledger import Entry, Ledger, digest
from eigenfaces.io.xmp.packet import NOT_XML, Packet
from eigenfaces.io.xmp.regions import (
    REGIONS,
    add_region,
    fits,
    mwg_regions,
    name_region,
    remove_region,
)
from eigenfaces.io.xmp.repeating import to_repeat

_LEAST_FIT = 0.3  # of the larger box: programs draw them tighter or looser than we do


class Revision:
    """The sidecar that has these guesses and no others. It is built in `tags.packet`.

    Attributes
    ----------
    packet : Packet, or None if no sidecar is needed
    is_needed : bool
        Whether it differs from the one that is there.
    """

    def __init__(self, tags: Tags, guesses: dict[str, Entry]) -> None:
        self._tags, self._photo = tags, to_repeat(tags.stored, tags.embedded, tags.shared)
        packet, made_file = tags.packet, tags.ledger.made_file
        entries = [x for x in tags.entries if x.kind in ("deleted", "deleted keyword")]
        wanted = {name: entry.area for name, entry in guesses.items()}
        entries += [replace(x, kind="withdrawn") for x in tags.echoed if x not in guesses.values()]
        # Our keyword stays when a person makes its region their own.
        listed = [each for each in tags.entries if each.kind == "keyword"]
        wanted |= {name: x.area for name, _ in tags.faces for x in listed if x.is_of(name)}
        theirs = packet.contents()
        is_edited = any(name in self._photo for name in tags.edited)
        self.packet: Packet | None = packet
        if made_file and not (entries or wanted or theirs or is_edited):
            self.packet, self.is_needed = None, bool(tags.ledger.entries)
            return
        copies = self._repeat() if made_file or wanted else []
        entries += [self._name(name, entry) for name, entry in guesses.items()]
        entries += [entry for name in wanted for entry in self._keyword(name, wanted[name])]
        if not entries:
            self.is_needed = bool(tags.ledger.entries)
            return
        begun = {name: digest(x) for name, x in packet.contents().items() if name not in theirs}
        entries = sorted({*entries, *copies}, key=repr)
        ledger = Ledger(entries, begun | tags.edited, made_file)
        ledger.write(packet)
        self.is_needed = ledger != tags.ledger

    def _repeat(self) -> list[Entry]:
        """Programs read a sidecar in place of the photo, so it must say what the photo says."""
        tags, packet = self._tags, self._tags.packet
        had_regions = REGIONS in packet
        if tags.ledger.made_file:
            names = set(self._photo.contents())
        else:  # their sidecar hid the rest already; the lists that we begin must hide no more
            names = {REGIONS, *(tags.ledger.properties if keywords(packet) else KEYWORD_LISTS)}
        packet.inherit(self._photo, names - tags.edited.keys())
        regions = [each for each in mwg_regions(packet, tags.stored) if each.name]
        if not had_regions:
            for name, area, item in regions:
                if (name, area) not in tags.faces:  # corrected in a place that comes first
                    remove_region(packet, item)
        there = [(each.name, each.area) for each in regions]
        copies = []
        for name, area in tags.faces:
            # A person's own list may lack a face on purpose, but not one that we had put in it.
            if had_regions and not any(is_same_face(x.area, area) for x in tags.ledger.entries):
                continue
            if (name, area) not in there:
                add_region(packet, tags.stored, name, area)
            elif had_regions:
                continue
            copies.append(self._listed(Entry.of("copy", name, area), name))
        return copies

    def _name(self, name: str, guess: Entry) -> Entry:
        """Name the nameless region that is on a face, or else add one."""
        packet, stored = self._tags.packet, self._tags.stored
        if NOT_XML.search(name):
            raise ImageError(
                f"{printable(self._tags.photo)} was not tagged, as XMP cannot hold the control "
                f"character in the name {printable(name)}; rename them",
                command="eigenfaces rename",
            )
        for each in mwg_regions(packet, stored) if fits(packet, stored) else []:
            if not each.name and each.area and fit(guess.area, each.area) >= _LEAST_FIT:
                name_region(packet, each.item, name)
                return self._listed(replace(guess, area=each.area, was_nameless=True), name)
        add_region(packet, stored, name, guess.area)
        return self._listed(replace(guess, was_nameless=False), name)

    def _keyword(self, name: str, area: Box) -> list[Entry]:
        """Add a face's keyword, unless a person has added or deleted it."""
        tags = self._tags
        deleted = [(x.name, x.area) for x in tags.entries if x.kind == "deleted keyword"]
        if name in keywords(tags.packet) or name_at(area, deleted):
            return []
        add_keyword(tags.packet, name, [self._photo, *tags.embedded])
        return [self._listed(Entry.of("keyword", name, area), name)]

    def _listed(self, entry: Entry, name: str) -> Entry:
        """The entry that already says the same, if any, so that no sidecar is written in vain."""
        for each in self._tags.entries:
            is_alike = (each.kind, each.was_nameless) == (entry.kind, entry.was_nameless)
            if is_alike and each.describes(name, entry.area, self._tags.stored.size):
                return each
        return entry
