"""Read an image from any source. Pillow is imported only once there is one to read."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np

from eigenfaces.io.images.read_limit import LimitedFile

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from PIL import Image

    from eigenfaces.io.images.stored import StoredImage

ImageSource: TypeAlias = Union[str, os.PathLike[str], bytes, "Image.Image", np.ndarray]


@dataclass(frozen=True, eq=False)
class Picture:
    """An upright grey image, and the size that it had before any shrinking.

    Attributes
    ----------
    grey : uint8 array of shape (height, width), 0..255, read-only
    shape : (height, width) of the upright original
    orientation : int
        The EXIF orientation by which it was turned, or 0 if its file did not say which way is up.
    animated : bool
        Whether its file has more frames or pages, of which this is the first.
    comment : str
        A JPEG's.
    """

    grey: NDArray[np.uint8]
    shape: tuple[int, int]
    orientation: int = 0
    animated: bool = False
    reread: Callable[[int], Picture] | None = field(default=None, repr=False)
    comment: str = ""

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
        A file's format is told from its content. Arrays follow the rules of `to_grey_or_rgb`.
    max_side : int, optional
        Shrink a larger image until its longer side is this long.
    caption : str, optional
        What errors call the image, in place of its path.

    Raises
    ------
    ImageError
        Naming the image, the cause and the cure.
    """
    from eigenfaces.io.images import decoding, opening

    def reread(max_side: int) -> Picture:
        return read_image(source, max_side=max_side, caption=caption)

    def read(image: Image.Image) -> Picture:
        (width, height), borrowed = image.size, image is source
        # A HEIC's other images are no frames, and a caller has chosen theirs.
        animated = not borrowed and image.format != "HEIF" and getattr(image, "is_animated", False)
        grey = np.asarray(decoding.upright(image, "L", max_side, borrowed=borrowed))
        orientation = decoding.exif_orientation(image)
        shape = (width, height) if orientation >= 5 else (height, width)
        is_pipe = isinstance(source, str | os.PathLike) and not os.path.isfile(source)
        comment = image.info.get("comment", b"").decode("latin-1") if image.format == "JPEG" else ""
        return Picture(grey, shape, orientation, animated, None if is_pipe else reread, comment)

    return opening.with_image(source, read, caption)


def read_colour(
    source: ImageSource, *, max_side: int | None = None, caption: str | None = None
) -> Image.Image:
    """Read an image as a new, upright RGB image without metadata. Otherwise as `read_image`."""
    from eigenfaces.io.images import decoding, opening

    def read(image: Image.Image) -> Image.Image:
        return decoding.upright(image, "RGB", max_side, borrowed=image is source)

    return opening.with_image(source, read, caption)


def read_stored(path: str | os.PathLike[str]) -> StoredImage:
    """Read how a photo lies in its file, and the XMP in it. Errors are as for `read_image`."""
    from eigenfaces.io.images import opening, stored

    return opening.with_image(path, stored.as_stored)


def starts_as_image(path: str | os.PathLike[str]) -> bool:
    """Whether a file's content is an image's, whatever its name. False if it cannot be read."""
    from eigenfaces.io.images import opening

    with suppress(Exception), open(path, "rb") as file:
        return opening.identify(LimitedFile(file)) is not None
    return False
