"""The one route from any source to a Pillow image within our limits, or to an error that names it.

The errors raised on the way are worded to follow that name.
"""

import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

import numpy as np
from PIL import Image, JpegImagePlugin, PngImagePlugin

from eigenfaces.errors import ImageError
from eigenfaces.io import formats
from eigenfaces.io.arrays.pixels import to_grey_or_rgb
from eigenfaces.io.images.mending import mended
from eigenfaces.io.images.read_limit import LimitedFile
from eigenfaces.io.names import printable

MAX_PIXELS = 250_000_000  # the largest phone cameras make 200 million
MAX_SIDE = 65_535

_Result = TypeVar("_Result")
_PHOTO_PLUGINS = (JpegImagePlugin.JpegImageFile, PngImagePlugin.PngImageFile)
_OTHER_FORMATS = ("PPM", "BMP", "GIF", "TIFF", "WEBP", "AVIF")
_HEIC = re.compile(rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)", re.DOTALL)


def with_image(source: Any, work: Callable[[Any], _Result], caption: str | None = None) -> _Result:
    """What `work` makes of a source's image. Of a file, only the header has been read by then."""
    name = caption or (str(source) if isinstance(source, str | os.PathLike) else "the image")
    if isinstance(source, np.ndarray):
        try:
            source = Image.fromarray(to_grey_or_rgb(source))
        except ImageError as error:
            raise ImageError(f"{printable(name)} cannot be used: {error}") from error
    try:
        if isinstance(source, Image.Image):
            _check_size(*source.size)
            return work(source)
        with _file_of(source) as given:
            file = given if given.seekable() else io.BytesIO(given.read())
            try:
                return work(_open(file, name))
            except (OSError, ValueError) as error:
                if isinstance(error, ImageError) or not (whole := mended(LimitedFile(file).read())):
                    raise
        return work(_open(io.BytesIO(whole), name))
    except Exception as error:  # on damaged input, decoders raise nearly every built-in type
        command = error.command if isinstance(error, ImageError) else None
        raise ImageError(printable(f"{name} {_fault(error)}"), command=command) from error


def identify(file: Any) -> Image.Image | None:
    """The image whose header starts a file, if its format is one that is read."""
    head = file.read(64)
    # `Image.open` refuses a 200-megapixel photo, unless its limit is raised for the whole process.
    for plugin in [_heic_plugin()] if _HEIC.match(head) and b"avi" not in head else _PHOTO_PLUGINS:
        with suppress(SyntaxError):  # as Pillow says "not my format"
            file.seek(0)
            return plugin(file)
    with suppress(Image.UnidentifiedImageError):
        return Image.open(file, formats=_OTHER_FORMATS)
    return None


def _file_of(source: object) -> BinaryIO:
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if not isinstance(source, str | os.PathLike):
        raise ImageError(
            f"is of type {type(source).__name__}; pass a path, bytes, a PIL image or a NumPy array"
        )
    if formats.has_unsupported_suffix(os.fspath(source)) and os.path.isfile(source):
        raise ImageError("is in a format that is not read; export it as JPEG or PNG")
    try:
        if not os.path.isdir(source):
            return open(source, "rb")
        os.scandir(str(source)).close()  # if it cannot even be listed, that is the fault to report
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise ImageError(formats.why_missing(os.fspath(source))) from error
    except OSError as error:
        raise ImageError(
            f"cannot be read ({error.strerror or error}); check the file and its permissions"
        ) from error
    raise ImageError("is a folder; name an image file in it")


def _open(file: BinaryIO, name: str) -> Image.Image:
    if (image := identify(limited := LimitedFile(file))) is None:
        file.seek(0)
        raise _no_image(file.read(64), name)
    _check_size(*image.size)
    limited.allow_pixels(*image.size)
    if image.format == "PPM":
        _check_pnm_length(image, file)
    return image


def _no_image(head: bytes, name: str) -> ImageError:
    if formats.has_video_suffix(name):
        return ImageError(
            "is a video, not a photo; watch it, or save a frame of it as a photo",
            command=formats.watch_command(name),
        )
    if not head:
        return ImageError("is empty; copy it again")
    if head.startswith(b"version https://git-lfs"):
        return ImageError("is a Git LFS pointer, not the image itself; run `git lfs pull`")
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return ImageError("is a web page, not an image; download the image itself")
    return ImageError(
        "is not an image, or is a damaged or cut-off one; "
        f"copy it again, or use {formats.FORMAT_NAMES}"
    )


def _fault(error: Exception) -> str:
    if isinstance(error, ImageError):
        return str(error)
    if isinstance(error, MemoryError):
        return "is too large for the memory available; save a smaller copy"
    if isinstance(error, Image.DecompressionBombError):
        return f"is too large; shrink it, or save a JPEG of up to {MAX_PIXELS // 10**6} megapixels"
    detail = " ".join(str(error).split()) or type(error).__name__
    if any(sign in detail.lower() for sign in ("truncated", "end of file", "not enough")):
        return "ends early (the file is cut off); copy it again"
    return (
        f"is a damaged, cut-off or unusual image ({detail}); "
        "copy it again, or save it as JPEG or PNG"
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
