"""Decoding with Pillow, and what it must be kept from. Errors are worded to follow a name."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, Literal, NamedTuple

from PIL import ExifTags, Image, ImageOps, JpegImagePlugin, PngImagePlugin

from eigenfaces.errors import ImageError
from eigenfaces.io.formats import FORMAT_NAMES
from eigenfaces.io.images.depth import to_eight_bits
from eigenfaces.io.images.mending import mended
from eigenfaces.io.images.read_limit import LimitedFile
from eigenfaces.io.images.stored import StoredImage

Mode = Literal["L", "RGB"]

MAX_PIXELS = 250_000_000  # the largest phone cameras make 200 million
MAX_SIDE = 65_535

_PHOTO_PLUGINS = (JpegImagePlugin.JpegImageFile, PngImagePlugin.PngImageFile)
_OTHER_FORMATS = ("PPM", "BMP", "GIF", "TIFF", "WEBP", "AVIF")
_HEIC = re.compile(rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)", re.DOTALL)
_ORIENTATION = ExifTags.Base.Orientation
# The EXIF orientation that HEIC's quarter turns make: unmirrored, and mirrored on either axis.
_HEIC_ORIENTATIONS = ((1, 4, 2), (8, 5, 7), (3, 2, 4), (6, 7, 5))
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"


class Decoded(NamedTuple):
    """A new, upright image, the (height, width) of its original, and what else its file told."""

    image: Image.Image
    shape: tuple[int, int]
    oriented: bool
    more_frames: bool = False


def decode(file: BinaryIO, mode: Mode, max_side: int | None) -> Decoded:
    """Decode a file's first or primary image."""
    with _explaining():
        try:
            return _decode(file, mode, max_side)
        except ImageError:
            raise
        except (OSError, ValueError):
            if not (whole := mended(LimitedFile(file).read())):
                raise
        return _decode(io.BytesIO(whole), mode, max_side)


def convert(image: Image.Image, mode: Mode, max_side: int | None) -> Decoded:
    """Convert an image that belongs to the caller, leaving it as it is."""
    with _explaining():
        _check_size(*image.size)
        return _upright(image, image.size, mode, max_side)


def is_image(file: BinaryIO) -> bool:
    """Whether a file has the header of an image that is read."""
    with suppress(ImageError), _explaining():
        return bool(_identify(LimitedFile(file)))
    return False


def stored(file: BinaryIO) -> StoredImage:
    """How a file's image is stored, and its XMP. Only a PNG is decoded, as both may come last."""
    with _explaining():
        image = _open(file)
        if image.format == "PNG":
            image.load()
        if image.format == "HEIF":
            orientation = _heic_orientation(file)
        elif image.format == "TIFF":
            orientation = image.tag_v2.get(_ORIENTATION, 0)
        else:
            orientation = _exif_orientation(image)
        # The decoders of these two turn the picture themselves, and give its upright size.
        is_turned = image.format in ("HEIF", "TIFF") and orientation in range(5, 9)
        packets = [each for each in (image.info.get("xmp"), _extended_xmp(image)) if each]
        return StoredImage(image.size[::-1] if is_turned else image.size, orientation, packets)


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


def _decode(file: BinaryIO, mode: Mode, max_side: int | None) -> Decoded:
    image = _open(file)
    # A HEIC's other images are no frames, and its primary one is the photo.
    size, more_frames = image.size, image.format != "HEIF" and getattr(image, "is_animated", False)
    if image.format == "PPM":
        _check_pnm_length(image, file)
    image.info.pop("xmp", None)  # or a TIFF would turn itself by it
    if image.format == "JPEG" and max_side is not None and max(size) >= 2 * max_side:
        image.draft(mode, _fit(size, max_side))  # decodes at 1/2, 1/4 or 1/8 scale
    return _upright(image, size, mode, max_side)._replace(more_frames=more_frames)


def _open(file: BinaryIO) -> Any:
    """A Pillow image within our limits, of which only the header has been read."""
    limited = LimitedFile(file)
    image = _identify(limited)
    _check_size(*image.size)
    limited.allow_pixels(*image.size)
    return image


def _identify(file: Any) -> Image.Image:
    head = file.read(64)
    # `Image.open` refuses a 200-megapixel photo, unless its limit is raised for the whole process.
    for plugin in [_heic_plugin()] if _HEIC.match(head) and b"avi" not in head else _PHOTO_PLUGINS:
        with suppress(SyntaxError):  # as Pillow says "not my format"
            file.seek(0)
            return plugin(file)
    with suppress(Image.UnidentifiedImageError):
        return Image.open(file, formats=_OTHER_FORMATS)
    if not head:
        raise ImageError("is empty; copy it again")
    if head.startswith(b"version https://git-lfs"):
        raise ImageError("is a Git LFS pointer, not the image itself; run `git lfs pull`")
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise ImageError("is a web page, not an image; download the image itself")
    raise ImageError(
        f"is not an image, or is a damaged or cut-off one; copy it again, or use {FORMAT_NAMES}"
    )


def _heic_plugin() -> Any:
    try:
        import pillow_heif
    except ImportError as error:
        raise ImageError(
            "is a HEIC photo, which needs the extra eigenfaces[heic]; "
            "run `pip install pillow-heif`, or save it as JPEG"
        ) from error
    return pillow_heif.HeifImageFile


def _check_size(width: int, height: int) -> None:
    """Refuse a size that a header claims, before any memory is set aside for it."""
    if width < 1 or height < 1:
        raise ImageError(f"has no pixels (its size is {width}x{height}); export it again")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise ImageError(
            f"is too large: it claims {width}x{height} pixels, and the limit is "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} a side; save a smaller copy"
        )


def _check_pnm_length(image: Any, file: BinaryIO) -> None:
    """Pillow ignores surplus bytes in a binary PGM or PPM, though they put its rows out of step."""
    codec, _, start, options = image.tile[0]
    if codec == "ppm_plain" or image.mode in ("1", "F"):
        return
    deep = image.mode == "I" or (codec == "ppm" and options[-1] > 255)
    length = image.width * image.height * len(image.getbands()) * (1 + deep)
    file.seek(start - 1)
    ends_in_crlf = file.read(2) == b"\r\n"
    file.seek(start + length)
    surplus = file.read(4096)
    if surplus and ends_in_crlf:
        raise ImageError(
            "was damaged by a conversion of line endings to CRLF, which shifts its pixels; "
            "copy it again in binary mode (in Git, mark it as binary)"
        )
    if not re.match(rb"[\0\s]*(P[1-6]|\Z)", surplus):  # padding and further images are harmless
        raise ImageError(
            f"is damaged: it has more than the {length:,} bytes of pixels that its header says; "
            "copy or export it again"
        )


def _upright(
    source: Image.Image, size: tuple[int, int], mode: Mode, max_side: int | None
) -> Decoded:
    image = to_eight_bits(source)
    if image.mode == "LAB":
        image = image.getchannel("L")
    elif image.mode == "P" and "transparency" in image.info:
        image = image.convert("RGBA")  # Pillow warns if this step is skipped
    image = image.convert(mode)
    if max_side is not None and max(size) > max_side:
        image = image.resize(_fit(size, max_side), Image.Resampling.BICUBIC, reducing_gap=2)
    image.info.clear()
    if orientation := _exif_orientation(source):
        image.getexif()[_ORIENTATION] = orientation
        ImageOps.exif_transpose(image, in_place=True)
    width, height = size
    return Decoded(image, (width, height) if orientation >= 5 else (height, width), orientation > 0)


def _exif_orientation(image: Image.Image) -> int:
    """1 to 8, or 0 for none. `getexif` would fall back on XMP, which editors leave stale."""
    exif = Image.Exif()
    with suppress(Exception):  # damaged metadata is no reason to refuse sound pixels
        exif.load(image.info["exif"])
        if exif[_ORIENTATION] in range(1, 9):
            return int(exif[_ORIENTATION])
    return 0


def _fit(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    width, height = (max(1, round(side * max_side / max(size))) for side in size)
    return width, height


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (ImageError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise ImageError(
            f"is too large; shrink it, or save a JPEG of up to {MAX_PIXELS // 10**6} megapixels"
        ) from error
    except Exception as error:  # on damaged input, decoders raise nearly every built-in type
        detail = " ".join(str(error).split()) or type(error).__name__
        if any(sign in detail.lower() for sign in ("truncated", "end of file", "not enough")):
            raise ImageError("ends early (the file is cut off); copy it again") from error
        raise ImageError(
            f"is a damaged, cut-off or unusual image ({detail}); "
            "copy it again, or save it as JPEG or PNG"
        ) from error
