"""Which image formats are read, how their first bytes show them, and how large they may be."""

import os
import re

MAX_PIXELS = 250_000_000  # the largest phone cameras make 200 million
MAX_SIDE = 65_535
HEAD_SIZE = 64  # enough bytes for `identify_format`

FORMAT_NAMES = "JPEG, PNG, PGM, PPM, BMP, GIF, TIFF, WebP, AVIF or HEIC"
CUT_OFF = "ends early (the file is cut off); copy it again"

_SIGNATURES = {
    "PNM": rb"P[1-6]\s*(#|[0-9]+\s+[0-9#])",
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WebP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....){1,8}avi[fs])",
    "HEIC": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
}
_IMAGE_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|mpo|png|p[bgpn]m|bmp|gif|tiff?|webp|avif|hei[cf]|hif)\Z", re.IGNORECASE
)
# Most raw camera files start as a TIFF does, but a TIFF decoder finds only their thumbnail.
_UNSUPPORTED_SUFFIX = re.compile(
    r"\.(dng|cr[23]|nef|arw|orf|rw2|raf|pef|srw|jxl|jp2|psd|tga|pcx|exr)\Z", re.IGNORECASE
)


class Unreadable(Exception):
    """A decoder's complaint, worded to follow the file's name: "is empty; copy it again"."""


def identify_format(head: bytes) -> str | None:
    """Name the format of a file that starts with `head`, if it is one that we read."""
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    return None


def check_size(width: int, height: int) -> None:
    """Refuse a size that a header claims, before any memory is set aside for it."""
    if width < 1 or height < 1:
        raise Unreadable(f"has no pixels (its size is {width}x{height}); export it again")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise Unreadable(
            f"is too large: it claims {width}x{height} pixels, and the limit is "
            f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} a side; save a smaller copy"
        )


def has_image_suffix(name: str) -> bool:
    """Whether a file's name says that it is an image in a format that we read."""
    return _IMAGE_SUFFIX.search(name) is not None


def has_unsupported_suffix(name: str) -> bool:
    """Whether a file's name says that it is a photo in a format that we do not read."""
    return _UNSUPPORTED_SUFFIX.search(name) is not None


def starts_as_image(path: str | os.PathLike[str]) -> bool:
    """Whether a file's first bytes are an image's. False if they cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:
            return identify_format(file.read(HEAD_SIZE)) is not None
    except OSError:
        return False
