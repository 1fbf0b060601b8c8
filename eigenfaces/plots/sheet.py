"""The faces that `find` found, on a contact sheet."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from eigenfaces.plots.colours import BLUE, MUTED, PURPLE
from eigenfaces.plots.files import SHEET, AnyPath
from eigenfaces.plots.style import HEADER, MARGIN, Sheet, fitted, look, save
from eigenfaces.runtime.wording import count

if TYPE_CHECKING:
    from eigenfaces.archive.find import Search

_MOST_FACES = 200
_SIDE, _GAP, _CAPTION = 1.3, 0.15, 0.6  # inches


@look()
def sheet_figure(search: "Search") -> Figure:
    """Draw the faces in order, each with its file's name and how sure the match is."""
    shown = search.found[:_MOST_FACES]
    size = fitted(shown[0].match.face.shape if shown else (1, 1), _SIDE, 1.3 * _SIDE)
    n_columns = 5 if len(shown) <= 20 else 10
    across, down = _SIDE + _GAP, size[1] + _CAPTION
    sheet = Sheet.titled(
        2 * MARGIN + n_columns * across - _GAP,
        HEADER + math.ceil(len(shown) / n_columns) * down + MARGIN / 2,
        f"Most like {search.wanted}",
        f"{len(shown):,} of {count(search.faces, 'face')} in {count(search.photos, 'photo')}, "
        "likeliest first",
    )
    for place, found in enumerate(shown):
        row, column = divmod(place, n_columns)
        x, y = MARGIN + column * across, HEADER + row * down
        sheet.picture(x, y, size, found.match.face)
        colour = {"yes": BLUE, "probably": PURPLE}.get(found.answer, MUTED)
        caption = f"{place + 1}. {found.answer}"
        sheet.label(x, y + size[1] + 0.2, caption, width=_SIDE, size=11, color=colour)
        sheet.label(x, y + size[1] + 0.39, found.path.name, width=_SIDE, size=9, color=MUTED)
    return sheet


def save_sheet(search: "Search", path: AnyPath, *, replace: bool = False) -> None:
    """Write the contact sheet as PNG or JPEG. Only `replace` overwrites a file that is not ours."""
    save(sheet_figure(search), Path(path), SHEET, replace=replace)
