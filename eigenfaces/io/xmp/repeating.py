"""What a sidecar must repeat of its photo, and what it must not, to leave it shown as it was.

digiKam ignores the XMP, captions and IPTC of a photo that has a sidecar. Both it and Immich take a
sidecar's dates and orientation before EXIF's, which are right where an editor left the XMP stale.
"""

from eigenfaces.io.images.stored import StoredImage
from eigenfaces.io.xmp.keywords import FLAT
from eigenfaces.io.xmp.packet import NOT_XML, Packet

# A property, its kind of array, and where else it is kept: in an EXIF tag or an IPTC dataset.
_KEPT_ELSEWHERE = [
    ("dc:description", "Alt", "ImageDescription", 120),
    ("dc:rights", "Alt", "Copyright", 116),
    ("dc:creator", "Seq", "Artist", 80),
    ("exif:UserComment", "Alt", "UserComment", 0),
    ("dc:title", "Alt", "", 5),
    (FLAT, "Bag", "", 25),
    ("photoshop:SupplementalCategories", "Bag", "", 20),
    ("photoshop:Urgency", "", "", 10),
    ("photoshop:Category", "", "", 15),
    ("photoshop:Instructions", "", "", 40),
    ("photoshop:AuthorsPosition", "", "", 85),
    ("photoshop:City", "", "", 90),
    ("Iptc4xmpCore:Location", "", "", 92),
    ("photoshop:State", "", "", 95),
    ("Iptc4xmpCore:CountryCode", "", "", 100),
    ("photoshop:Country", "", "", 101),
    ("photoshop:TransmissionReference", "", "", 103),
    ("photoshop:Headline", "", "", 105),
    ("photoshop:Credit", "", "", 110),
    ("photoshop:Source", "", "", 115),
    ("photoshop:CaptionWriter", "", "", 122),
]
_DATES_OUTRANKED_BY = {
    "DateTimeOriginal": ["photoshop:DateCreated", "xmp:CreateDate", "exif:GPSTimeStamp"],
    "DateTimeDigitized": ["xmp:CreateDate"],
    "DateTime": ["xmp:ModifyDate"],
}
# darktable cannot save over the first, and would develop its own exports a second time.
_NEVER_REPEATED = ("xmpMM:DerivedFrom", "darktable:", "xmpNote:HasExtendedXMP", "eigenfaces:")
_NO_CAPTIONS = {"OLYMPUS DIGITAL CAMERA", "MINOLTA DIGITAL CAMERA", "SONY DSC"}  # digiKam hides


def to_repeat(stored: StoredImage, embedded: list[Packet], shared: list[Packet]) -> Packet:
    """The properties of photo.xmp, then those of the photo's own XMP, EXIF and IPTC."""
    # A camera whose clock was never set writes blanks or zeros.
    in_exif = {name for name, value in stored.exif.items() if value and str(value).strip(" :0\0")}
    in_exif |= {"Orientation"} if stored.orientation else set()
    outranked = [f"{schema}:{name}" for schema in ("tiff", "exif") for name in in_exif]
    outranked += [date for name in in_exif for date in _DATES_OUTRANKED_BY.get(name, [])]
    own, everything = Packet(b"", "the photo"), Packet(b"", "the photo")
    for packet in embedded:
        own.inherit(packet, packet.contents().keys() - outranked)
    for name, kind, tag, dataset in _KEPT_ELSEWHERE:
        texts = _texts(stored.exif.get(tag), tag) or _texts(stored.iptc.get((2, dataset)))
        if not texts or (own.texts(name) and name != FLAT):
            continue
        if not kind:
            own.set({name: texts[0]})
            continue
        for text in texts[:1] if kind == "Alt" else texts:
            if text not in own.texts(name):
                own.append(name, text, kind)
    for packet in (*shared, own):
        names = [name for name in packet.contents() if not name.startswith(_NEVER_REPEATED)]
        everything.inherit(packet, names)
    return everything


def _texts(value: object, tag: str = "") -> list[str]:
    texts = []
    for each in value if isinstance(value, list) else [value]:
        data = each.encode("latin-1", "replace") if isinstance(each, str) else each
        if isinstance(data, bytes):
            text = _comment(data) if tag == "UserComment" else _decoded(data)
            texts.append(NOT_XML.sub("", text).strip())
    return [text for text in texts if text and text not in _NO_CAPTIONS]


def _comment(data: bytes) -> str:
    """Eight bytes name its encoding. Without one, it is a camera's private data."""
    code, text = data[:8].rstrip(b"\0"), data[8:]
    if code == b"UNICODE":  # in either byte order, of which the high bytes vary less
        big_endian = text[:2] == b"\xfe\xff" or len(set(text[::2])) < len(set(text[1::2]))
        return text.decode("utf-16-be" if big_endian else "utf-16-le", "replace").lstrip("\ufeff")
    return _decoded(text) if code == b"ASCII" else ""


def _decoded(data: bytes) -> str:
    """The Metadata Working Group's rule for EXIF and IPTC: UTF-8 if it is valid."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
