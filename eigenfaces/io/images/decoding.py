"""From a Pillow image to a new, upright one of 8 bits, with no metadata."""

from contextlib import suppress
from typing import Literal

from PIL import ExifTags, Image, ImageOps

from eigenfaces.io.images.depth import to_eight_bits

ORIENTATION = ExifTags.Base.Orientation


def upright(
    source: Image.Image, mode: Literal["L", "RGB"], max_side: int | None, *, borrowed: bool
) -> Image.Image:
    """Decode, shrink and turn an image. One that is `borrowed` from a caller is left as it is."""
    size = source.size
    if not borrowed:
        source.info.pop("xmp", None)  # or a TIFF would turn itself by it
        if source.format == "JPEG" and max_side is not None and max(size) >= 2 * max_side:
            source.draft(mode, _fit(size, max_side))  # decodes at 1/2, 1/4 or 1/8 scale
    image = to_eight_bits(source)
    if image.mode == "LAB":
        image = image.getchannel("L")
    elif image.mode == "P" and "transparency" in image.info:
        image = image.convert("RGBA")  # Pillow warns if this step is skipped
    image = image.convert(mode)
    if max_side is not None and max(size) > max_side:
        image = image.resize(_fit(size, max_side), Image.Resampling.BICUBIC, reducing_gap=2)
    image.info.clear()
    if (orientation := exif_orientation(source)) > 1:
        image.getexif()[ORIENTATION] = orientation
        ImageOps.exif_transpose(image, in_place=True)
    return image


def exif_orientation(image: Image.Image) -> int:
    """1 to 8, or 0 for none. `getexif` would fall back on XMP, which editors leave stale."""
    exif = Image.Exif()
    with suppress(Exception):  # damaged metadata is no reason to refuse sound pixels
        exif.load(image.info["exif"])
        if exif[ORIENTATION] in range(1, 9):
            return int(exif[ORIENTATION])
    return 0


def _fit(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    width, height = (max(1, round(side * max_side / max(size))) for side in size)
    return width, height
