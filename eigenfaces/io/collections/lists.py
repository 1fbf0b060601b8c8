"""Lists of photos: a table with a path and a name on each line, and perhaps a box."""

import math
import os
import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from eigenfaces.errors import InputError, notify
from eigenfaces.io.boxes import PixelBox
from eigenfaces.io.formats import has_image_suffix
from eigenfaces.io.labels import is_missing, people_columns
from eigenfaces.io.names import clean_name, printable
from eigenfaces.io.tables.numbers import is_number
from eigenfaces.io.tables.rows import Row, Table, read_table

_CORNERS = ("xmin|x1|left", "ymin|y1|top", "xmax|x2|right", "ymax|y2|bottom")
_CORNER_AND_SIZE = ("x1?|xmin|left", "y1?|ymin|top", "w|width", "h|height")
_CELLS_SEARCHED = 20  # of a line, for a file that is not named as a photo is
_PATH_LIKE = re.compile(r"\S[./\\]\S")
_FORM = "write a path and a name on each line, as in ada/1.jpg;Ada"
_TOO_MANY_CELLS = (
    "there is more than a path and a name ({}); put quotes round a cell that holds the separator, "
    'or add a header with the people\'s column headed "name"'
)


def read_list(path: Path) -> list[tuple[Path, str, PixelBox | None]]:
    """Read a list as (photo, name, box), in its own order.

    Paths are relative to the list, or else to the working directory. A photo that is missing
    stays in the result, with a `Notice` of its line, so that whoever reads it counts it.

    Raises
    ------
    InputError
        Giving the line and the cause, if the list cannot be understood.
    """
    table = read_table(path, partial(lists_a_photo, folders=[path.parent]))
    if not table.records:
        if not table.titles:
            raise InputError(f"{printable(path)} is empty; {_FORM}")
        raise table.error(
            table.titles[0], f"neither this line nor any other names a photo; {_FORM}"
        )
    columns = dict(enumerate(table.columns()))
    written = columns.pop(
        max(columns, key=lambda at: lists_a_photo(columns[at][:1], [path.parent]))
    )
    boxes = _take_boxes(table, columns)
    names = _names(table, columns)
    for row, photo, name in zip(table.records, written, names, strict=True):
        if not photo:
            raise table.error(row, f"the path is missing; {_FORM}")
        if is_missing(name):
            only = f", only {name}" if name else ""
            raise table.error(row, f"{photo} has no name with it{only}; {_FORM}")
    return list(zip(_find_photos(table, written), map(clean_name, names), boxes, strict=True))


def lists_a_photo(cells: list[str], folders: Sequence[Path]) -> int:
    """2 if a cell is the path of a file, 1 if one is named as a photo is, and otherwise 0."""
    if cells[0].startswith("#") and has_image_suffix(cells[0]):
        cells = cells[:1]  # a line that was commented out, unless the path does start so
    if any(locate(cell, folders) for cell in cells[:_CELLS_SEARCHED] if cell):
        return 2
    return any(has_image_suffix(cell) and not cell.startswith("#") for cell in cells)


def locate(written: str, folders: Sequence[Path]) -> Path | None:
    """Find a listed file in one of `folders`, or else from the working directory.

    Slashes and accents may be written as another system writes them.
    """
    slashed = written.replace("\\", "/")
    accents = [unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")]
    # Under an ASCII locale, only the bytes of a name can reach the file system.
    spellings = dict.fromkeys([written, slashed, *accents, os.fsdecode(slashed.encode())])
    for folder in (*folders, Path()):
        for spelling in spellings:
            if os.path.isfile(candidate := folder / spelling):
                return candidate
    return None


def _names(table: Table, columns: dict[int, list[str]]) -> list[str]:
    """The column that the header marks as the people's, or else the only one besides the paths."""
    headed = {at: cells for at, cells in columns.items() if at < len(table.header)}
    found = people_columns(table.by_heading(headed))
    if len(found) > 1:
        raise InputError(
            printable(
                f"{table.path}: the columns {' and '.join(found)} could each say who is who; "
                'keep one column of whole names, headed "name", and remove the others'
            )
        )
    others = [cells for at, cells in columns.items() if not (found and at in headed)]
    names = []
    for index, row in enumerate(table.records):
        cells = [each[index] for each in others if each[index]]
        if surplus := cells[0 if found else 1 :]:
            raise table.error(row, _TOO_MANY_CELLS.format(surplus[0]))
        names.append("".join(cells))
    return list(*found.values()) or names


def _take_boxes(table: Table, columns: dict[int, list[str]]) -> list[PixelBox | None]:
    """Each record's box. The columns that hold them are taken out of `columns`."""
    headings = {re.sub("^(b?box|face)|[ _.-]", "", table.heading(at).lower()): at for at in columns}
    for form in (_CORNERS, _CORNER_AND_SIZE):
        found = [[at for name, at in headings.items() if re.fullmatch(part, name)] for part in form]
        if all(found) and "x3" not in headings:  # which would make them landmarks
            records = zip(table.records, *(columns.pop(ats[0]) for ats in found), strict=True)
            return [_box(table, row, cells, form is _CORNERS) for row, *cells in records]
    return [None] * len(table.records)


def _box(table: Table, row: Row, cells: list[str], by_corners: bool) -> PixelBox | None:
    if all(map(is_missing, cells)):
        return None
    x, y, width, height = (
        float(cell.replace(",", ".")) if is_number(cell) else math.nan for cell in cells
    )
    if by_corners:
        width, height = width - x, height - y
    if not (math.isfinite(x + y + width + height) and min(width, height) > 1):
        problem = f"{', '.join(cells)} is not a box; give four numbers in pixels, or none"
        raise table.error(row, problem)
    return round(x), round(y), round(width), round(height)


def _find_photos(table: Table, written: list[str]) -> list[Path]:
    base = table.path.parent
    for row in table.titles:
        # Without an extension, a missing photo looks like a title. It must not just vanish.
        cells = [cell for cell in row.cells if cell]
        if len(cells) > 1 and row.text[0] != "#" and re.fullmatch(r"\S*\w[./\\]\w\S*", cells[0]):
            problem = f"{cells[0]} is not found, so the line is taken as a title"
            notify(str(table.error(row, problem)))
    found = [locate(cell, [base]) for cell in written]
    missing = [
        (row, cell)
        for row, cell, photo in zip(table.records, written, found, strict=True)
        if not photo
    ]
    for row, cell in missing:
        if not _PATH_LIKE.search(cell):
            raise table.error(row, f"{cell} is not an image file; remove the line, or {_FORM}")
    if missing:
        row, cell = missing[0]
        problem = f"{cell} is not found from the list's folder or the current one"
        if len(missing) == len(found):
            raise table.error(row, f"{problem}, nor is any other photo; correct the paths")
        more = f" (nor are {len(missing) - 1:,} more)" if len(missing) > 1 else ""
        notify(str(table.error(row, problem + more)))
    return [
        photo or base / cell.replace("\\", "/") for cell, photo in zip(written, found, strict=True)
    ]
