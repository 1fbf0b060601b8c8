"""Boxes and names on a photo, with Pillow alone."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, groupby, product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bidi import get_base_level
from PIL import Image, ImageDraw, ImageFont, features

from eigenfaces.io.atomic import MARK
from eigenfaces.io.boxes import PixelBox
from eigenfaces.io.encoding import encode
from eigenfaces.io.images import read_colour
from eigenfaces.plots.colours import BLUE, ORANGE, PURPLE
from eigenfaces.plots.files import AnyPath, write_for_photo
from eigenfaces.plots.lettering import rightwards, shorten, with_fonts
from eigenfaces.plots.placing import Size, anywhere, beside

if TYPE_CHECKING:
    from eigenfaces.matching.results import Match

_SMALLEST_SIDE = 320  # a smaller photo is enlarged, to leave room for a name
_LARGEST_PNG = 2_000_000  # pixels; beyond this, PNG is slow and huge
_SMALLEST_TEXT = 11  # pixels
_LONGEST_TEXT = 50  # letters
_OVERHANG = 1.3  # how many times the width of its box a tag may be
_SCALES = 1, 0.8, 0.65, 0.5  # of the labels, as a crowd needs them smaller


class Label(NamedTuple):
    """What to draw on one face. Each kind has its own outline, so they differ without colour too.

    A known face gets a solid blue box and white text. A probable one gets purple dashes, and any
    other orange corners, both with their text on white.
    """

    box: PixelBox
    text: str
    known: bool
    probable: bool = False

    @property
    def colour(self) -> str:
        return BLUE if self.known else PURPLE if self.probable else ORANGE


def save_annotated(
    photo_path: AnyPath, matches: Sequence[Match], folder: AnyPath, *, replace: bool = False
) -> Path:
    """Write an upright colour copy of a photo with a box and its verdict on each face.

    Several faces are numbered from 1, as enrolling counts them. The copy is NAME-annotated.png, or
    .jpg above two megapixels, with a number if that is taken, unless `replace`. It has the photo's
    size unless that is under 320 pixels, and none of its metadata.

    Raises
    ------
    EigenfacesError
        If the photo cannot be read or the folder cannot be written to.
    """
    image = read_colour(photo_path)
    zoom = math.ceil(_SMALLEST_SIDE / max(image.size))
    if zoom > 1:
        image = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.BICUBIC)
    labels = []
    for number, match in enumerate(matches, start=1):
        x, y, width, height = (zoom * value for value in match.box)
        known, probable = match.name is not None, match.probably is not None
        text = f"{number}: {match.verdict}" if len(matches) > 1 else match.verdict
        labels.append(Label((x, y, width, height), text, known, probable))
    image = draw_boxes(image, labels)
    if image.width * image.height > _LARGEST_PNG:
        suffix, content = "jpg", encode(image, "JPEG", mark=MARK, quality=92, subsampling=0)
    else:
        suffix, content = "png", encode(image, "PNG", mark=MARK, compress_level=3)
    return write_for_photo(folder, photo_path, f"annotated.{suffix}", content, replace=replace)


def draw_boxes(image: Image.Image, labels: Sequence[Label]) -> Image.Image:
    """Return an RGB copy of an image with a box and a tag for each label."""
    image = image.convert("RGB")
    draw = ImageDraw.Draw(image)
    clipped = [label._replace(box=_clipped(label.box, image.size)) for label in labels]
    visible = [label for label in clipped if min(label.box[2:]) > 0]
    for label in visible:
        _outline(draw, label, _stroke(label.box, image.size))
    arranged = _arrange([label for label in visible if label.text], image.size)
    for label, _, spot in arranged:
        _tether(draw, label, spot, image.size)
    for _, tag, spot in arranged:
        image.paste(tag, spot[:2])
    return image


def _arrange(labels: Sequence[Label], size: Size) -> list[tuple[Label, Image.Image, PixelBox]]:
    """Make and place the tags. In a crowd they all shrink, and then some move away.

    No tag covers another, since a face would show the wrong name. One with no room is left out.
    """
    for scale in _SCALES:
        arranged = []
        spots: list[PixelBox] = []
        for label in labels:
            others = [other.box for other in labels if other is not label]
            find = [beside, anywhere] if scale == _SCALES[-1] else [beside]
            for way, tag in product(find, _tags_for(label, size, scale)):
                if spot := way(tag.size, label.box, size, others, spots):
                    arranged.append((label, tag, spot))
                    spots.append(spot)
                    break
        if len(arranged) == len(labels):
            break
    return arranged


def _clipped(box: PixelBox, size: Size) -> PixelBox:
    x, y, width, height = map(round, box)
    left, top = max(x, 0), max(y, 0)
    return left, top, min(x + width, size[0]) - left, min(y + height, size[1]) - top


def _text_size(box: PixelBox, size: Size) -> int:
    """Grows with the face, within what is readable when the whole photo fits a screen."""
    return max(round(min(box[2] / 6, max(size) / 20)), _least_text_size(size))


def _least_text_size(size: Size) -> int:
    return max(round(max(size) / 80), _SMALLEST_TEXT)


def _stroke(box: PixelBox, size: Size) -> int:
    return max(round(_text_size(box, size) / 6), 2)


def _outline(draw: ImageDraw.ImageDraw, label: Label, line: int) -> None:
    x, y, width, height = label.box
    if label.known:
        draw.rectangle((x, y, x + width - 1, y + height - 1), outline=BLUE, width=line)
        return
    n_dashes, arm = (5, min(width, height) // 8) if label.probable else (2, min(width, height) // 4)
    arm = max(arm, line)
    strokes = []
    for dash in range(n_dashes):
        left = x + (width - arm) * dash // (n_dashes - 1)
        top = y + (height - arm) * dash // (n_dashes - 1)
        strokes += [(left, at, left + arm - 1, at + line - 1) for at in (y, y + height - line)]
        strokes += [(at, top, at + line - 1, top + arm - 1) for at in (x, x + width - line)]
    # Thin strokes are lost on skin without a white edge.
    for colour, edge in (("white", max(line // 3, 1)), (label.colour, 0)):
        for left, top, right, bottom in strokes:
            draw.rectangle((left - edge, top - edge, right + edge, bottom + edge), fill=colour)


def _tether(draw: ImageDraw.ImageDraw, label: Label, spot: PixelBox, size: Size) -> None:
    """Join a tag to its box, if it had to move away."""
    (x, y, width, height), (left, top, across, down) = label.box, spot
    if top > y + height or top + down < y:
        start = x + width // 2, y + height if top > y else y
        line = [start, (min(max(start[0], left), left + across), top + down // 2)]
        draw.line(line, "white", _stroke(label.box, size) + 2)
        draw.line(line, label.colour, _stroke(label.box, size))


def _tags_for(label: Label, size: Size, scale: float) -> list[Image.Image]:
    """The forms of a label, best first. One as narrow as its box shows best whose it is."""
    text, box = shorten(label.text, _LONGEST_TEXT), label.box
    inks = ("white", BLUE) if label.known else (label.colour, "white")
    room, height = _OVERHANG * box[2], _text_size(box, size)
    if (width := _tag(text, *inks, height).width) > room:
        height = max(int(height * room / width), _least_text_size(size))
    height = max(round(scale * height), _SMALLEST_TEXT)
    forms = [[text]]
    if (width := _tag(text, *inks, height).width) > room:
        letters = math.ceil(len(text) * max(box[2] / width, 1 / 3))
        forms.insert(0, textwrap.wrap(text, letters, break_long_words=False) or [text])
    return [
        _stacked([_tag_cut_to(size[0], line, *inks, height) for line in lines], inks[1])
        for lines in forms
    ]


def _tag_cut_to(width: int, text: str, ink: str, plate: str, size: int) -> Image.Image:
    length = len(text)
    while (tag := _tag(shorten(text, length), ink, plate, size)).width > width and length > 3:
        length -= 1
    return tag


def _stacked(lines: Sequence[Image.Image], plate: str) -> Image.Image:
    tops = list(accumulate((line.height for line in lines), initial=0))
    tag = Image.new("RGB", (max(line.width for line in lines), tops.pop()), plate)
    for line, top in zip(lines, tops, strict=True):
        tag.paste(line, ((tag.width - line.width) // 2, top))
    return tag


@lru_cache(maxsize=512)
def _tag(text: str, ink: str, plate: str, size: int) -> Image.Image:
    """Text on a plate. A video asks for the same few again and again."""
    runs = [(part, _font(path, size)) for part, path in _runs(text)]
    bounds = [font.getbbox(part, anchor="ls") for part, font in runs]
    above = max(0.8 * size, *(-top for _, top, _, _ in bounds))
    below = max(0.2 * size, *(bottom for _, _, _, bottom in bounds))
    x, padding = 0.35 * size, 0.2 * size
    width = sum(font.getlength(part) for part, font in runs) + 2 * x
    tag = Image.new("RGB", (round(width), round(above + below + 2 * padding)), plate)
    draw = ImageDraw.Draw(tag)
    for part, font in runs:
        draw.text((x, round(above + padding)), part, ink, font, anchor="ls")
        x += font.getlength(part)
    return tag


def _runs(text: str) -> list[tuple[str, str]]:
    """Pillow takes one font at a time: each stretch's (text, font file), from left to right."""
    text, (*others, usual) = with_fonts(text)
    if not (pillow_reorders := features.check("raqm")):
        text = rightwards(text, cure="the FriBiDi library")
    by_font = groupby(text, lambda letter: next((f for f in others if f.has(letter)), usual))
    runs = [
        (part, font.path)
        for font, letters in by_font
        for part in re.split("(^ +| +$)", "".join(letters))  # a space stays between the stretches
        if part
    ]
    # Pillow reorders only within a run, so those of right-to-left text are reversed here.
    return runs[::-1] if pillow_reorders and others and get_base_level(text) else runs


@lru_cache(maxsize=64)
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)
