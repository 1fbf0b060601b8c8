"""A colour picture of one face, loose enough to be read again as a photo."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from eigenfaces.io.atomic import PHOTO_MARK, FileKind, is_our_photo
from eigenfaces.io.boxes import Box

SIZE = 480, 400  # width and height; wider than any ready-made crop, so it is never taken for one
_HEIGHT_IN_FACES = 1.8
_HEADSHOT = FileKind("a face picture", is_our_photo, suffixes=(".jpg",), private=True)


def headshot(photo: Image.Image, box: Box, hiding: Iterable[Box] = ()) -> Image.Image:
    """The face at (x, y, width, height) in an upright photo, as RGB of `SIZE`.

    The face is always in the middle, which makes it the picture's main one. So whatever lies past
    the photo's edge is black. So are the faces in `hiding`, which training might otherwise choose.
    """
    x, y, width, height = box
    down = max(width, height, 1) * _HEIGHT_IN_FACES / 2
    across, middle_x, middle_y = down * SIZE[0] / SIZE[1], x + width / 2, y + height / 2
    left, top = round(middle_x - across), round(middle_y - down)
    whole = photo.crop((left, top, middle_x + across, middle_y + down)).convert("RGB")

    def corners(box: Box) -> tuple[int, int, int, int]:
        x, y, width, height = map(round, box)
        return x - left, y - top, x - left + width, y - top + height

    own = whole.crop(corners(box))
    for other in hiding:
        whole.paste("black", corners(other))
    whole.paste(own, corners(box))
    return whole.resize(SIZE, Image.Resampling.BICUBIC)


def save_headshot(
    picture: Image.Image, path: Path, *, replace: bool = False, mark: str = PHOTO_MARK
) -> None:
    """Write a JPEG that only its owner may read, and that folder scans take for a photo."""
    with _HEADSHOT.writing(path, replace=replace) as file:
        picture.save(file, "JPEG", quality=92, comment=mark)
