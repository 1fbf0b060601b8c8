"""The faces that `find` found, on a contact sheet."""

from pathlib import Path

from matplotlib.figure import Figure

from eigenfaces.archive.find import Search
from eigenfaces.plots.colours import BLUE, MUTED, PURPLE
from eigenfaces.plots.files import CONTACT_SHEET, AnyPath
from eigenfaces.plots.grid import Tile, grid_figure
from eigenfaces.plots.style import save
from eigenfaces.runtime.wording import count

_MOST_FACES = 200
_COLOURS = {"yes": BLUE, "probably": PURPLE}


def contact_sheet_figure(search: Search) -> Figure:
    """Draw the faces in order, each with its file's name and how sure the match is."""
    tiles = []
    for place, found in enumerate(search.found[:_MOST_FACES], 1):
        caption, colour = f"{place}. {found.answer}", _COLOURS.get(found.answer, MUTED)
        tiles.append(Tile(found.match.face, (0, 255), caption, found.path.name, colour))
    subtitle = (
        f"{len(tiles):,} of {count(search.faces, 'face')} in {count(search.photos, 'photo')}, "
        "likeliest first"
    )
    columns, inches = (5, 8) if len(tiles) <= 20 else (10, 15)
    return grid_figure(f"Most like {search.wanted}", subtitle, tiles, columns, inches)


def save_sheet(search: Search, path: AnyPath, *, replace: bool = False) -> None:
    """Write the contact sheet as PNG or JPEG. Only `replace` overwrites a file that is not ours."""
    save(contact_sheet_figure(search), Path(path), CONTACT_SHEET, replace=replace)
