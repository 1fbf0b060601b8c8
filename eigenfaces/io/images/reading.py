"""From any source of an image to its pixels, or to an error that names it."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, Union

import numpy as np

from eigenfaces.errors import ImageError, notify
from eigenfaces.io import formats
from eigenfaces.io.arrays.pixels import to_grey_or_rgb
from eigenfaces.io.images.stored import StoredImage
from eigenfaces.io.names import printable

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL import Image

    from eigenfaces.io.images.decoding import Decoded, Mode

ImageSource: TypeAlias = Union[str, os.PathLike[str], bytes, "Image.Image", np.ndarray]


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright grey image, and the size that it had before any shrinking.

    Attributes
    ----------
    grey : uint8 array of shape (height, width), 0..255, read-only
    shape : (height, width) of the upright original
    oriented : bool
        Whether its file said which way is up.
    """

    grey: NDArray[np.uint8]
    shape: tuple[int, int]
    oriented: bool = False
    reread: Callable[[int], Picture] | None = field(default=None, repr=False)

    @property
    def scale(self) -> float:
        """Pixels of the original per pixel of `grey`: 1 unless it was shrunk."""
        return max(self.shape) / max(self.grey.shape)

    def sharper(self, max_side: int) -> Picture:
        """The picture read again, up to this side, if it was shrunk and its source is at hand."""
        return self.reread(max_side) if self.reread and self.scale > 1 else self


def read_image(
    source: ImageSource, *, max_side: int | None = None, caption: str | None = None
) -> Picture:
    """Read an image as upright 8-bit grey. Safe to call from several threads.

    Parameters
    ----------
    source : path, bytes, PIL image or array
        A file's format is told from its content. Arrays follow the rules of `to_grey`.
    max_side : int, optional
        Shrink a larger image until its longer side is this long.
    caption : str, optional
        What errors call the image, in place of its path.

    Raises
    ------
    ImageError
        Naming the image, the cause and the cure.
    """
    decoded = _decode(source, "L", max_side, caption)
    if decoded.more_frames:
        notify(
            f"only the first frame or page of {_name_of(source, caption)} was read; "
            "save the one you want as a photo, or watch a GIF as a video",
            command=_watch_command(source),
        )
    return _picture(decoded, source, caption)


def read_colour(
    source: ImageSource, *, max_side: int | None = None, caption: str | None = None
) -> Image.Image:
    """Read an image as a new, upright RGB image without metadata. Otherwise as `read_image`."""
    image = _decode(source, "RGB", max_side, caption).image
    image.getexif().clear()
    return image


def read_stored(path: str | os.PathLike[str]) -> StoredImage:
    """Read how a photo lies in its file, and the XMP in it. Errors are as for `read_image`."""
    from eigenfaces.io.images import decoding

    with _naming(printable(path), path), _open(path) as file:
        return decoding.stored(file)


def starts_as_image(path: str | os.PathLike[str]) -> bool:
    """Whether a file's content is an image's, whatever its name. False if it cannot be read."""
    from eigenfaces.io.images import decoding

    try:
        with open(path, "rb") as file:
            return decoding.is_image(file)
    except OSError:
        return False


def _picture(decoded: Decoded, source: ImageSource, caption: str | None) -> Picture:
    def reread(max_side: int) -> Picture:
        return _picture(_decode(source, "L", max_side, caption), source, caption)

    grey = np.asarray(decoded.image)
    grey.flags.writeable = False
    is_pipe = isinstance(source, str | os.PathLike) and not os.path.isfile(source)
    return Picture(grey, decoded.shape, decoded.oriented, None if is_pipe else reread)


def _decode(source: ImageSource, mode: Mode, max_side: int | None, caption: str | None) -> Decoded:
    from PIL import Image

    from eigenfaces.io.images import decoding

    name = printable(_name_of(source, caption))
    if isinstance(source, np.ndarray):
        try:
            source = Image.fromarray(to_grey_or_rgb(source))
        except ImageError as error:
            raise ImageError(f"{name} cannot be used: {error}") from error
    with _naming(name, source):
        if isinstance(source, Image.Image):
            return decoding.convert(source, mode, max_side)
        with _open(source) as file:
            seekable = file if file.seekable() else io.BytesIO(file.read())
            return decoding.decode(seekable, mode, max_side)


@contextmanager
def _naming(name: str, source: ImageSource) -> Iterator[None]:
    """Make every failure an `ImageError` that starts with the image's name."""
    try:
        yield
    except ImageError as error:
        if formats.has_video_suffix(name) and not isinstance(error.__cause__, FileNotFoundError):
            raise ImageError(
                f"{name} is a video, not a photo; watch it, or save a frame of it as a photo",
                command=_watch_command(source),
            ) from error
        raise ImageError(f"{name} {printable(str(error))}") from error
    except OSError as error:
        raise ImageError(
            f"{name} cannot be read ({error.strerror or error}); check the file and its permissions"
        ) from error
    except MemoryError as error:
        raise ImageError(
            f"{name} is too large for the memory available; save a smaller copy"
        ) from error


def _open(source: object) -> BinaryIO:
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if not isinstance(source, str | os.PathLike):
        raise ImageError(
            f"is of type {type(source).__name__}; pass a path, bytes, a PIL image or a NumPy array"
        )
    if os.path.isdir(source):
        os.scandir(str(source)).close()  # if it cannot even be listed, that is the fault to report
        raise ImageError("is a folder; name an image file in it")
    if formats.has_unsupported_suffix(os.fspath(source)) and os.path.isfile(source):
        raise ImageError("is in a format that is not read; export it as JPEG or PNG")
    try:
        return open(source, "rb")
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise ImageError(formats.why_missing(os.fspath(source))) from error


def _name_of(source: ImageSource, caption: str | None) -> str:
    return caption or (str(source) if isinstance(source, str | os.PathLike) else "the image")


def _watch_command(source: ImageSource) -> str | None:
    return formats.watch_command(source) if isinstance(source, str | os.PathLike) else None
