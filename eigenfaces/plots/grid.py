"""Pictures of one shape in rows, each with its caption."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.plots.colours import INK, MUTED
from eigenfaces.plots.style import HEADER, MARGIN, SLIDE, Sheet, fitted, look

_GAP = 0.12  # inches


class Tile(NamedTuple):
    """Pixels (height, width), the values of their black and white, and the lines below them."""

    pixels: np.ndarray
    greys: tuple[float, float]
    caption: str
    note: str = ""
    colour: str = INK


@look()
def grid_figure(
    title: str,
    subtitle: str,
    tiles: Sequence[Tile],
    most_columns: int,
    figure_width: float = SLIDE[0],
) -> Sheet:
    """Lay the tiles out in as few rows as will hold them, evenly filled."""
    if not tiles:
        return Sheet.titled(figure_width, HEADER, title, subtitle)
    rows = math.ceil(len(tiles) / most_columns)
    columns = math.ceil(len(tiles) / rows)
    room = (figure_width - 2 * MARGIN + _GAP) / columns - _GAP
    width, height = fitted(tiles[0].pixels.shape, room, 2.8)
    width = max(width, min(room, 1.4))
    pitch = height + (0.62 if any(tile.note for tile in tiles) else 0.42)
    sheet = Sheet.titled(figure_width, HEADER + rows * pitch + 0.15, title, subtitle)
    for index, (pixels, greys, caption, note, colour) in enumerate(tiles):
        x, y = MARGIN + index % columns * (width + _GAP), HEADER + index // columns * pitch
        sheet.picture(x, y, (width, height), pixels, greys)
        middle, foot = x + width / 2, y + height
        sheet.label(middle, foot + 0.22, caption, width=width, ha="center", size=11, color=colour)
        if note:
            sheet.label(middle, foot + 0.42, note, width=width, ha="center", size=10, color=MUTED)
    return sheet
