"""Files that Pillow refuses, though every pixel is there."""

import io
import re
import zlib

from PIL import JpegImagePlugin
from PIL.PngImagePlugin import MAX_TEXT_MEMORY, putchunk

_END = b"\xff\xd9"
# Between scans lie only tables and restart markers. Any other marker is past the picture.
_PAST_SCANS = re.compile(rb"\xff(?![\x00\xc4\xd0-\xd7\xda\xdb\xdd])")
_SCAN = re.compile(rb"\xff\xda\0.(.)", re.DOTALL)
# A decoder that lost its place waits for a restart marker, so noise follows each of the eight.
_NOISE = b"".join(bytes([*range(1, 65), 0xFF, marker]) for marker in range(0xD0, 0xD8))
_PACKED_NOTE = re.compile(rb"zTXt|iCCP|iTXt([^\0]*)\0\x01\0[^\0]*\0[^\0]*\0")
_XMP_KEY = b"XML:com.adobe.xmp"


def mended(content: bytes) -> bytes | None:
    """The same pixels in a file that Pillow reads, or None if some of them are missing."""
    if content.startswith(b"\xff\xd8"):
        return _with_end_marker(content)
    if content.startswith(b"\x89PNG"):
        return _with_notes_unpacked(content)
    return None


def _with_end_marker(jpeg: bytes) -> bytes | None:
    """Some phones' panoramas lack it. A JPEG is whole if nothing put after it changes a pixel."""
    file = io.BytesIO(jpeg)
    n_channels = len(JpegImagePlugin.JpegImageFile(file).getbands())
    start = jpeg.rfind(b"\xff\xda", 0, file.tell())
    past = _PAST_SCANS.search(jpeg, start)
    jpeg = jpeg[: past.start()] if past else jpeg
    if _finished_coefficients(jpeg[start:]) < 64 * n_channels:
        return None
    plain, noisy = (
        hash(JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg + tail + _END)).tobytes())
        for tail in (b"", _NOISE)
    )
    return jpeg + _END if plain == noisy else None


def _finished_coefficients(scans: bytes) -> int:
    """How many of a block's 64, over all channels, have a scan for their last bit (T.81, B.2.3)."""
    total = 0
    for scan in _SCAN.finditer(scans):
        n_channels = scan[1][0]
        at = scan.end() + 2 * n_channels
        first, last, bits = scans[at : at + 3]
        total += 0 if bits & 0x0F else n_channels * (last - first + 1)
    return total


def _with_notes_unpacked(png: bytes) -> bytes:
    """An editor's history may pass Pillow's limit for a compressed note, which is process-wide.

    Of such notes only the XMP matters, and it is stored plain.
    """
    kept, at, kind = io.BytesIO(), 8, b""
    kept.write(png[:at])
    while at < len(png) and kind != b"IEND":
        chunk = png[at : at + 12 + int.from_bytes(png[at : at + 4])]
        at, kind = at + len(chunk), chunk[4:8]
        if not (note := _PACKED_NOTE.match(chunk, 4)):
            kept.write(chunk)
        elif note[1] == _XMP_KEY and kept.tell() <= at + MAX_TEXT_MEMORY:  # Pillow refuses more
            xmp = zlib.decompressobj().decompress(chunk[note.end() :], MAX_TEXT_MEMORY + 1)
            putchunk(kept, kind, _XMP_KEY, bytes(5), xmp)
    return kept.getvalue()
