"""Keywords. Programs keep several lists of them, and show only the first that they find."""

from collections.abc import Iterable
from unicodedata import normalize

from eigenfaces.io.xmp.packet import Packet

FLAT = "dc:subject"
# What parts the levels in each hierarchical list. They stand in digiKam's order, before the flat.
_SEPARATORS = {
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP": "/",  # as ExifTool spells that schema
    "lr:hierarchicalSubject": "|",
    "mediapro:CatalogSets": "|",
}
_READ_BY_IMMICH = {"digiKam:TagsList": "Seq", "lr:hierarchicalSubject": "Bag"}
KEYWORD_LISTS = (*_SEPARATORS, FLAT)


def keywords(packet: Packet) -> set[str]:
    """The last level of each keyword in any list."""
    return {path[-1] for field in KEYWORD_LISTS for path in _paths(packet, field)}


def is_in_every_list(packet: Packet, name: str) -> bool:
    """A program that deletes a keyword may know only one of the lists."""
    lists = [field for field in (*_READ_BY_IMMICH, FLAT) if field in packet]
    return all(_level(name, x) in [path[-1] for path in _paths(packet, x)] for x in lists)


def add_keyword(packet: Packet, name: str, others: Iterable[Packet]) -> None:
    """Add to every list. Those that Immich needs are begun only if they hide no one's keywords."""
    first = next((field for field in KEYWORD_LISTS if field in packet), FLAT)
    shown, lists = _paths(packet, first), [field for field in _SEPARATORS if field in packet]
    leaves = {path[-1] for path in shown}
    hides_none = all(keywords(each) <= leaves for each in others)
    if hides_none and _READ_BY_IMMICH.keys().isdisjoint(lists):
        for field, kind in _READ_BY_IMMICH.items():
            for path in shown:
                levels = [_level(each, field) for each in path]
                packet.append(field, _SEPARATORS[field].join(levels), kind)
            lists.append(field)
    for field in (*lists, FLAT):
        packet.append(field, _level(name, field), _READ_BY_IMMICH.get(field, "Bag"))


def remove_keyword(packet: Packet, name: str) -> None:
    """Undo `add_keyword`. The name stays where someone has filed it under another keyword."""
    for field in KEYWORD_LISTS:
        packet.discard(field, _level(name, field))


def _paths(packet: Packet, field: str) -> list[list[str]]:
    texts = [normalize("NFC", each) for each in packet.texts(field)]
    return [text.split(_SEPARATORS[field]) if field != FLAT else [text] for text in texts]


def _level(name: str, field: str) -> str:
    """A separator in a name becomes a backslash, as in digiKam."""
    return name.replace(_SEPARATORS[field], "\\") if field != FLAT else name
