"""A text file of labels: one on each line, perhaps beside other columns."""

from collections.abc import Collection
from itertools import chain
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.io.labels import heads_people, names_files
from eigenfaces.io.names import printable
from eigenfaces.io.tables.numbers import is_number
from eigenfaces.io.tables.rows import ONE_COLUMN, Row, Table, read_lines, split_lines, table_from

_TOP_LINES = 10  # among which a header stands


def read_label_file(
    path: Path, heading: str | None, samples: Collection[str]
) -> dict[str, list[str]]:
    """Each column by its heading or its number. A line that has `heading` is the header."""
    rows = split_lines(list(read_lines(path)), bool)
    if len(rows) == 1:
        return {"1": rows[0].cells}
    table = _table(path, rows, heading)
    if not _has_columns(table, samples):  # so a space or a comma is part of a name
        rows = [row._replace(separator=ONE_COLUMN) if row.cells[1:] else row for row in rows]
        table = _table(path, rows, heading)
    columns = dict(enumerate(table.columns()))
    is_cut_short = len(columns) == 1 and all(row.text[-1] == row.separator for row in table.records)
    if is_cut_short and len(set(columns[0])) == len(table.records):
        raise table.error(table.records[0], f"{columns[0][0]} has no name beside it; add each")
    return table.by_heading(columns)


def _table(path: Path, rows: list[Row], heading: str | None) -> Table:
    top = enumerate(rows[:_TOP_LINES], 1)
    start = next((at for at, row in top if _is_header(row, rows[: at - 1], rows[at:], heading)), 0)
    table = table_from(path, rows, start, bool)
    if not table.records:
        raise InputError(f"{printable(path)} holds no labels; write one on each line")
    return table


def _is_header(row: Row, above: list[Row], below: list[Row], heading: str | None) -> bool:
    """Whether it has the people's heading, an empty corner, or words above a column of numbers."""
    cells, last = row.cells, below[-1].cells if below else []
    if not (cells and last) or row.is_comment:
        return False
    names_it = heading in cells and not (heading and heading.isdigit() and int(heading))
    if names_it or any(map(heads_people, cells)) or (last[0] and not cells[0]):
        return True
    ends = zip(*((each.cells[0], each.cells[-1]) for each in below if each.cells), strict=True)
    peers = [tuple(each.cells) for each in (*above, row) if len(each.cells) == len(cells)]
    # A word that stands below numbers, or comes twice, is just a label.
    are_labels = any(map(is_number, chain(*peers))) or len(set(peers)) < len(peers)
    return not are_labels and any(all(map(is_number, end)) for end in ends)


def _has_columns(table: Table, samples: Collection[str]) -> bool:
    """Whether the separator parts columns, rather than the words of "King, Ada" or "Ada King"."""
    first, rows = table.records[0], [row.cells or [""] for row in table.records]
    if first.separator not in ", " or first.first_column:
        return True
    if first.separator == "," and (table.header[1:] or ", " not in first.text):
        return True
    firsts = {cells[0] for cells in rows}
    is_numbered = len(firsts) == len(rows) and all(each[-1:].isdigit() for each in firsts)
    has_ids = is_numbered or (bool(samples) and firsts.issuperset(samples))
    return has_ids or names_files(rows[0]) or names_files(rows[0][::-1])
