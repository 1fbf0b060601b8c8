"""Pixels of more than 8 bits, which Pillow would clip to white or leave nearly black."""

from typing import Any

import numpy as np
from PIL import ExifTags, Image

from eigenfaces.errors import ImageError
from eigenfaces.io.arrays.pixels import to_uint8

_SIGNED, _WHITE_IS_ZERO = (2,), 0  # values of TIFF tags


def to_eight_bits(image: Any) -> Image.Image:
    """Load an image, and scale it if it is deep. Any other comes back as it is."""
    tags, tiles = getattr(image, "tag_v2", {}), list(getattr(image, "tile", []))
    if tags.get(ExifTags.Base.SampleFormat) == _SIGNED and image.mode == "L":
        raise ImageError("has signed 8-bit pixels, whose black is unknown; save it unsigned")
    if image.mode in ("RGB", "RGBA") and image.format != "BMP" and ";16" in str(tiles):
        return _deep_colour(image)
    image.load()
    if not image.mode.startswith(("I", "F")):
        return image
    pixels = np.asarray(image)
    if image.mode == "I" and image.format == "PPM":  # Pillow has stretched its white to 65,535
        white = tiles[0].args[-1] if tiles and tiles[0].codec_name != "raw" else 65_535
        pixels = ((pixels + 128) // 257 if white & (white + 1) else pixels >> 8).astype(np.uint8)
    elif image.mode != "F" and pixels.min() >= 0 and pixels.max() <= 65_535:
        pixels = pixels.astype(np.uint16)
    try:
        grey = to_uint8(pixels)
    except ImageError as error:
        raise ImageError(f"has pixels on an unknown scale: {error}") from error
    inverted = tags.get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO
    return Image.fromarray(~grey if inverted else grey)


def _deep_colour(image: Any) -> Image.Image:
    """Pillow keeps the top byte of 16-bit colour, which is too little if two bits are unused."""
    file = image.fp
    if np.asarray(image)[..., :3].max() >= 64 or file.closed:
        return image
    import cv2

    file.seek(0)
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
    if image.format == "PNG":  # it is turned later, whereas a TIFF turns itself
        flags |= cv2.IMREAD_IGNORE_ORIENTATION
    pixels = np.asarray(cv2.imdecode(np.frombuffer(file.read(), np.uint8), flags))
    return Image.fromarray(to_uint8(pixels[..., ::-1]))
