"""An XMP packet, read in any of RDF's forms and edited in place, so that nothing in it is lost."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from copy import deepcopy

from lxml import etree

from eigenfaces.errors import ImageError
from eigenfaces.io.names import printable

MAX_BYTES = 10_000_000  # as libxml2 allows one text; an edit full of brush strokes takes about 1 MB
_MOST_REGIONS = 1000  # in one list, since each is compared with the others

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "darktable": "http://darktable.sf.net/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "eigenfaces": "urn:eigenfaces:tags/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
}
_PREFIXES = {uri: prefix for prefix, uri in _NAMESPACES.items()}
_XML = "{http://www.w3.org/XML/1998/namespace}"
_SYNTAX = (_XML, f"{{{_NAMESPACES['rdf']}}}")
_EMPTY = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
    f'<rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}"/></x:xmpmeta><?xpacket end="w"?>'
).encode()


NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Struct:
    """Named fields, such as "dc:subject". Each is an attribute or a child element, either of the
    struct's own element or of an rdf:Description in it. One that is missing reads as empty."""

    def __init__(self, element: etree._Element) -> None:
        self._element = element

    def __contains__(self, name: str) -> bool:
        return _tag(name) in dict(self._fields())

    def text(self, name: str) -> str:
        """A field's text, without the space around it."""
        value = dict(self._fields()).get(_tag(name), "")
        return (value if isinstance(value, str) else "".join(value.itertext())).strip()

    def struct(self, name: str, *, create: bool = False) -> "Struct":
        """A field that has fields."""
        return Struct(self._child(name, create))

    def structs(self, name: str) -> list["Struct"]:
        """The items of an array of structs."""
        return [Struct(item) for item in self._child(name).iterfind("*/rdf:li", _NAMESPACES)]

    def texts(self, name: str) -> list[str]:
        """The items of an array of texts, or the one text that stands in its place."""
        texts = ["".join(item._element.itertext()).strip() for item in self.structs(name)]
        return [text for text in texts or [self.text(name)] if text]

    def contents(self) -> dict[str, list[str]]:
        """Each field's texts, however deep, sorted: the same in whichever form it is written."""
        return {
            _name(tag): sorted(filter(None, map(str.strip, _leaves(value))))
            for tag, value in self._fields()
            if not tag.startswith(_SYNTAX)
        }

    def set(self, texts: Mapping[str, object]) -> None:
        """Give fields these values."""
        for name, text in texts.items():
            self._child(name, create=True)[:] = []
            self._child(name).text = str(text)

    def append(self, name: str, text: str | None = None, kind: str = "Bag") -> "Struct":
        """Add a text, or else a struct to be filled, to an array. A new array is of this kind."""
        field = self._child(name, create=True)
        if (array := field.find("*")) is None:
            array = _add(field, f"rdf:{kind}")
            if (field.text or "").strip():
                _add(array, "rdf:li").text, field.text = field.text, None
        (item := _add(array, "rdf:li")).text = text
        if kind == "Alt":
            item.set(f"{_XML}lang", "x-default")
        return Struct(item)

    def remove(self, *names: str) -> None:
        """Delete these fields, if they are there."""
        for holder in self._holders():
            for tag in map(_tag, names):
                holder.attrib.pop(tag, None)
                holder[:] = [child for child in holder if child.tag != tag]

    def discard(self, name: str, text: str) -> None:
        """Take a text out of an array, and the array too if that leaves it empty."""
        for item in self.structs(name):
            if "".join(item._element.itertext()).strip() == text:
                item.drop()
                if not self.texts(name):
                    self.remove(name)

    def drop(self) -> None:
        """Take this item out of its array."""
        if (array := self._element.getparent()) is not None:
            array.remove(self._element)

    def sort(self, name: str, key: Callable[["Struct"], bool]) -> None:
        """Put an array's items in order."""
        for array in self._child(name).iterfind("*"):
            array[:] = sorted(array, key=lambda item: key(Struct(item)))

    def _fields(self) -> Iterator[tuple[str, "str | etree._Element"]]:
        for holder in self._holders():
            yield from holder.items()
            yield from ((child.tag, child) for child in holder.iterchildren("*"))

    def _holders(self) -> list[etree._Element]:
        return list(self._element.iterchildren(_tag("rdf:Description"))) or [self._element]

    def _child(self, name: str, create: bool = False) -> etree._Element:
        found = dict(self._fields()).get(_tag(name))
        if not isinstance(found, str | None):
            return found
        if not create:
            return etree.Element("missing")
        child = _add(self._open(), name)
        for holder in self._holders():
            child.text = holder.attrib.pop(child.tag, child.text)
        return child

    def _open(self) -> etree._Element:
        """The element that takes new fields. RDF lets none join a struct of bare attributes."""
        holder = self._holders()[0]
        if holder is not self._element or _tag("rdf:parseType") in holder.attrib:
            return holder
        if not holder.attrib and holder.tag != _tag("rdf:RDF"):
            holder.set(_tag("rdf:parseType"), "Resource")
            return holder
        description = _add(holder, "rdf:Description")
        description.attrib.update(dict(holder.attrib) or {_tag("rdf:about"): ""})
        holder.attrib.clear()
        return description


class Packet(Struct):
    """The properties in some bytes, or none. `source` is what messages call them."""

    def __init__(self, data: bytes, source: str) -> None:
        self.source, self.is_new = printable(source), not data.strip(b"\0 \t\r\n")
        if len(data) > MAX_BYTES:
            raise self.fault(f"is larger than the limit of {MAX_BYTES // 10**6} MB")
        if b"\0" not in data[:4]:  # UTF-8, which some programs pad
            data = data.strip(b"\0 \t\r\n")
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        try:
            self._tree = etree.fromstring(_EMPTY if self.is_new else data, parser).getroottree()
        except etree.XMLSyntaxError as error:
            raise self.fault(f"is damaged ({error.msg})") from error
        if self._tree.docinfo.doctype:
            raise self.fault("has a DOCTYPE, which XMP does not allow")
        if (rdf := next(self._tree.iter(_tag("rdf:RDF")), None)) is None:
            raise self.fault("is not XMP")
        for regions in ("mwg-rs:RegionList", "MPRI:Regions"):
            if any(len(array) > _MOST_REGIONS for array in rdf.iterfind(f".//{_tag(regions)}/*")):
                raise self.fault(f"has more than the limit of {_MOST_REGIONS:,} regions")
        super().__init__(rdf)

    def fault(
        self, cause: str, cure: str = "have your photo software write the tags again"
    ) -> ImageError:
        """The error for a packet that cannot be used."""
        return ImageError(f"{self.source} {printable(cause)}; {cure}")

    def inherit(self, other: "Packet", names: Collection[str]) -> None:
        """Copy those of the named properties that the other has and this lacks."""
        wanted = set(map(_tag, names)) - {tag for tag, _ in self._fields()}
        prefixes = {uri: key for each in other._holders() for key, uri in each.nsmap.items()}
        del prefixes[_NAMESPACES["rdf"]]
        for tag, value in dict(other._fields()).items():
            if tag not in wanted:
                continue
            if not isinstance(value, str):
                self._open().append(deepcopy(value))
            elif (uri := etree.QName(tag).namespace) in prefixes:
                etree.SubElement(self._open(), tag, nsmap={prefixes[uri]: uri}).text = value

    def to_bytes(self) -> bytes:
        """The packet in UTF-8."""
        if self.is_new:
            etree.cleanup_namespaces(self._tree, top_nsmap=_NAMESPACES)
            etree.indent(self._tree, " ")
        return etree.tostring(self._tree, encoding="utf-8") + b"\n"


def _tag(name: str) -> str:
    """lxml's `{uri}local` for a name. A name in a schema that is not listed has that form too."""
    prefix, _, local = name.partition(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}" if prefix in _NAMESPACES else name


def _name(tag: str) -> str:
    uri, _, local = tag[1:].partition("}")
    return f"{_PREFIXES[uri]}:{local}" if uri in _PREFIXES else tag


def _leaves(value: "str | etree._Element") -> Iterator[str]:
    if isinstance(value, str):
        yield value
        return
    for element in value.iter("*"):
        yield element.text or ""
        yield from (text for key, text in element.items() if not key.startswith(_SYNTAX))


def _add(parent: etree._Element, name: str) -> etree._Element:
    prefix = name.partition(":")[0]
    declared = _NAMESPACES[prefix] in parent.nsmap.values()
    return etree.SubElement(
        parent, _tag(name), nsmap={} if declared else {prefix: _NAMESPACES[prefix]}
    )
