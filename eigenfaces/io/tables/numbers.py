"""A table of real numbers, which may have columns of labels. Structure decides, or else we ask.

Its top lines give the layout. The rest is parsed as it is read, since the text can take three times
the memory of the numbers.
"""

import math
import re
from array import array
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.io.labels import heads_people
from eigenfaces.io.names import printable
from eigenfaces.io.tables.rows import (
    Row,
    Table,
    are_row_numbers,
    cell_at,
    is_count,
    margin_of,
    read_lines,
    records_among,
    split_lines,
    table_from,
)
from eigenfaces.runtime.wording import count, some_of

_NUMBER = re.compile(r"[-+−]?([0-9]+(\.[0-9]*|,[0-9]+)?|[.,][0-9]+)([eE][-+−]?[0-9]+)?")
_FORMATTED = re.compile(  # with a unit or with its thousands marked: no label, but not plain either
    r"[-+−($€£ ]*([0-9]{1,3}([.,'’\s][0-9]{3})+|[0-9]+)([.,][0-9]+)?\s?[-%)$€£]?"
)
_GROUPED = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 may be a thousand or so
_MISSING = re.compile(r"|[-.?]|[-+]?(nan|inf(inity)?)|<?n/?a>?|null|none|#[a-z/0]+[!?]?", re.I)
_GEO_COMMENT = re.compile("!(series|sample)_", re.I)
_MOST_TOP_LINES, _FEWEST_TOP_LINES, _TOP_LETTERS = 200, 8, 10**6
_CELLS_TESTED = 200  # of a line, to tell whether it is a record
_MOST_QUOTED = 40  # letters of a cell
_ROUNDING, _ROUND_OFF = 0.005, 1e-7  # how far off a total or a mean may be written
_UNLISTED = 0.05  # of a total of amounts, which may count a few that have no line


class Numbers(NamedTuple):
    """Finite `values` of shape (n_rows, n_columns), their names, and the columns of labels."""

    values: np.ndarray
    row_names: list[str]
    headings: list[str]
    labels: dict[str, list[str]]


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def share_of_numbers(cells: list[str]) -> float:
    """How much a line looks like a record of numbers."""
    tested = cells[:_CELLS_TESTED]
    return sum(map(is_number, tested)) / len(tested)


def read_numbers(
    path: Path,
    *,
    header: bool | None = None,
    drop: Collection[str] = (),
    people: str | None = None,
    label: str | None = None,
    dtype: type = float,
) -> Numbers:
    """Read a table. docs/inputs.md has the rules.

    Parameters
    ----------
    header : bool, optional
        Whether the first row is one. By default the table's structure must show it.
    drop : the headings, or numbers from 1, of columns to take as labels whatever they hold
    people : str, optional
        Given only if the rows are samples of people: what the user gave as their labels, or "".
    label : str, optional
        One more column to `drop`, which `labels` has under this very name.
    """
    lines = (line for line in read_lines(path) if not _GEO_COMMENT.match(line[1]))
    table = _find_table(path, split_lines(list(_top(lines)), share_of_numbers), header, people)
    width, with_options = _width(table), people is None
    dropped = _required_columns(table, width, drop)
    groups = _required_columns(table, width, [label] if label else [])
    chosen = dropped | groups | _naming_columns(table, width, people)
    texts: dict[int, list[str]] = {at: [] for at in _label_columns(table, width, chosen)}
    numeric = [at for at in range(width) if at not in texts]
    if not numeric:
        raise InputError(f"{printable(path)} has no column of numbers; correct the table")

    values: array[float] = array(np.dtype(dtype).char)
    line_numbers, marks = array("q"), _DecimalMarks(table)
    for row, cells in _grid(table, lines, width):
        for at, column in texts.items():
            column.append(cells[at])
        numbers = _parse(marks.with_points(row, [cells[at] for at in numeric]))
        if numbers is None:
            at = next((at for at in numeric if not _is_finite(cells[at])), numeric[0])
            raise _odd_cell(table, row.number, at, cells[at], with_options)
        values.fromlist(numbers)
        line_numbers.append(row.number)
    marks.require_certain()
    matrix: np.ndarray = np.frombuffer(values, dtype).reshape(-1, len(numeric))

    texts = {at: cells for at, cells in texts.items() if any(cells) or cell_at(table.header, at)}
    for at in texts.keys() - chosen:  # its top may have misled us
        if _is_numeric(kinds := _kinds(texts[at])):
            odd = len(kinds) - len(kinds.lstrip("n"))
            raise _odd_cell(table, line_numbers[odd], at, texts[at][odd], with_options)
    if not table.header and header is None and not people:
        _require_first_is_record(table, texts, matrix, with_options)
    if table.header[:1] == [""] and 0 in texts and not texts[0][0] and all(texts[0][1:]):
        problem = "this is a second header, or a record with no name; remove it, or name it"
        raise table.error(table.records[0], problem)
    if texts and (index := summary_row(matrix)) is not None:
        name = next(filter(None, (cells[index] for cells in texts.values())), "it")
        raise table.error(
            table.records[0]._replace(number=line_numbers[index]),
            f'"{name:.{_MOST_QUOTED}}" is the total or the mean of the other lines; remove it, '
            "or move it into their midst if it is a sample",
        )
    places = {str(at + 1): at for at in texts}
    places |= {"first": int(table.header[:1] == [""]), "last": width - 1}  # past any row numbers
    labels = dict(zip(table.by_heading(texts), texts, strict=True))
    if (asked := people or label) in places and asked not in labels:
        labels = {asked if at == places[asked] else name: at for name, at in labels.items()}
    names = _row_names({at: texts[at] for at in texts if at not in groups}, dropped)
    headings = [table.heading(at) for at in numeric] if table.header else []
    return Numbers(matrix, names, headings, {name: texts[at] for name, at in labels.items()})


def _row_names(texts: dict[int, list[str]], dropped: set[int]) -> list[str]:
    """The first column of labels, or else a dropped one that holds ids and no measurement."""
    kept = [cells for at, cells in texts.items() if at not in dropped]
    ids = [cells for cells in texts.values() if are_row_numbers(cells) or "w" in _kinds(cells)]
    return next(filter(any, kept + ids), [])


def _grid(
    table: Table, rest: Iterator[tuple[int, str]], width: int
) -> Iterator[tuple[Row, list[str]]]:
    """The table's records and the `rest` of its lines, each with `width` cells."""
    first = table.records[0]
    rows = (Row(number, text, first.separator, first.first_column) for number, text in rest)
    for row in chain(table.records, records_among(rows, table.titles, share_of_numbers)):
        cells = table.cells(row)
        if len(cells) > width:
            problem = f"it has {len(cells):,} cells, where the table has {count(width, 'column')}"
            raise table.error(row, f"{problem}; correct the line, or remove it")
        yield row, cells + [""] * (width - len(cells))


def _top(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    letters = 0
    for taken, line in enumerate(lines, 1):
        yield line
        letters += len(line[1])
        if taken >= (_FEWEST_TOP_LINES if letters > _TOP_LETTERS else _MOST_TOP_LINES):
            return


def _kinds(cells: list[str]) -> str:
    """A letter for each cell: n for a number, w for a word, m for a missing value, or a space."""
    return "".join(map(_kind, cells))


def _kind(cell: str) -> str:
    if cell.isdecimal() or _NUMBER.fullmatch(cell) or _FORMATTED.fullmatch(cell):
        return "n"
    return "w" if not _MISSING.fullmatch(cell) else "m" if cell else " "


def _is_numeric(kinds: str | tuple[str, ...]) -> bool:
    """Whether a column is all numbers, or so nearly that its other cells are mistakes."""
    return kinds.count("n") >= max(kinds.count("w"), 1)


def _find_table(path: Path, rows: list[Row], header: bool | None, people: str | None) -> Table:
    """Part the top rows into titles, header and records."""
    kinds = ["" if row.is_comment else _kinds(row.cells) for row in rows]
    typical = [each for each in kinds if "n" in each]
    typical = typical[len(typical) // 2 :]  # below any titles
    columns = enumerate(zip_longest(*typical, fillvalue=" "))
    numeric = [at for at, column in columns if 2 * column.count("n") > len(column)]
    too_few = InputError(
        f"{printable(path)} holds fewer than two rows of numbers; "
        "give a table, or a .npy, .npz or .mat file"
    )
    if not numeric:
        raise too_few
    if header is not False and (start := _below_words(rows, kinds, numeric)):
        is_headed = True
    elif header:  # a title is narrower, or has no number
        wide = (at for at, each in enumerate(kinds, 1) if "n" in each and _spans(each, numeric))
        start, is_headed = next(wide, len(rows)), True
    else:
        start = _below_titles(rows, kinds, numeric)
        is_headed = header is None and _heads_numbers(rows[start:], people)
        start += is_headed
    table = table_from(path, rows, start, share_of_numbers)
    if len(table.records) < 2:
        raise too_few
    if not table.header or header is False or not (is_headed or table.titles[-1].is_comment):
        return replace(table, header=[])
    missing = numeric[-1] + 1 - table.records[0].first_column - len(table.header)
    line, widest = table.titles[-1], max(len(row.cells) for row in table.records)
    if line.separator == " " and len(table.header) > widest:
        problem = f"it has {len(table.header):,} headings for {count(widest, 'column')}"
        raise table.error(line, f"{problem}; quote those that hold a space")
    if missing > 0:
        if missing > 1 or numeric[0] == 0 or line.text.endswith(line.separator):
            problem = f"it heads only {len(table.header):,} of {_width(table):,} columns; head all"
            raise table.error(line, problem, "--no-header" if people is None else None)
        table.header.insert(0, "")  # R does not head its row names
    return table


def _spans(kinds: str, numeric: list[int]) -> bool:
    """Whether a row could head the numbers. R leaves out a cell, but so may a title of one word."""
    return len(kinds) >= max(numeric[-1], min(len(numeric), 2))


def _below_words(rows: list[Row], kinds: list[str], numeric: list[int]) -> int:
    """Where the records start if words stand above the columns of numbers, and otherwise 0."""
    ranks = {}
    for at, each in enumerate(kinds[:-1]):
        over = [each[column] for column in numeric if column < len(each)]
        # A stray word amid numbers is a mistake in a record.
        has_words = "w" in over[:1] + over[-1:] or 2 * over.count("w") > len(over)
        is_whole, is_joined = len(each) > numeric[-1], rows[at + 1].number == rows[at].number + 1
        if has_words and (is_whole or (is_joined and _spans(each, numeric))):
            ranks[at + 1] = over.count("w"), is_joined  # a title is shorter, or stands apart
        elif is_whole:
            break
    return max(ranks, key=ranks.__getitem__, default=0)


def _below_titles(rows: list[Row], kinds: list[str], numeric: list[int]) -> int:
    """A title is words. With a number, as in "Run,7", it must be unlike a record cut short."""
    for at, each in enumerate(kinds[:-1]):
        is_narrow = "w" in each and 2 * len(each) <= numeric[-1] + 1
        is_unlike = "w" in each[numeric[0] :] or rows[at + 1].number > rows[at].number + 1
        if each.strip("w ") and not (is_narrow and is_unlike):
            return at
    return len(rows) - 1


def _heads_numbers(rows: list[Row], people: str | None) -> bool:
    """Whether a first row of numbers is a header, though it has no word above a number."""
    first, *others = (row.cells for row in rows if not row.is_comment)
    corner = margin_of([first, *others])
    names = [cell_at(cells, corner) for cells in others]
    are_words = not _is_numeric(_kinds(names)) and len(set(names)) == len(names)
    if not cell_at(first, corner) and (are_words or are_row_numbers(names)):
        return True  # an empty corner above the rows' names
    if people is None:
        return False
    # What reads people has no --header. It goes by their column's heading, or by pandas' 0, 1, 2.
    numbers = list(filter(is_number, first))
    is_counted = len(numbers) > 3 and numbers[0] == "0" and is_count(numbers)
    words = [cell for cell in first if cell and not is_number(cell)]
    return is_counted or people in words or any(map(heads_people, words))


def _require_first_is_record(
    table: Table, texts: dict[int, list[str]], matrix: np.ndarray, with_options: bool
) -> None:
    """Numbers beside a label may be a header, unless another sample has that label too."""
    worded = {at: cells for at, cells in texts.items() if set(_kinds(cells)) != {"n"}}
    for cells in worded.values():
        alike = (at for at, cell in enumerate(cells) if cell == cells[0])
        if _kind(cells[0]) == "w" and any((matrix[at] != matrix[0]).any() for at in alike):
            return
    if not worded:
        return
    at, cells = next(iter(worded.items()))
    problem = "these numbers may be a header or the first record; say which"
    if with_options:
        raise table.error(table.records[0], problem, "--header", "--no-header")
    problem += ", by giving the labels' column by its number or by its heading"
    raise table.error(table.records[0], problem, f"--labels {at + 1}", f"--labels {cells[0]}")


def _width(table: Table) -> int:
    lengths = sorted(len(row.cells) for row in table.records)
    return max(len(table.header), lengths[len(lengths) // 2])


def _columns_called(table: Table, width: int, name: str) -> set[int]:
    exact = {at for at, heading in enumerate(table.header) if heading == name}
    alike = {at for at, each in enumerate(table.header) if each.casefold() == name.casefold()}
    return exact or alike or {at for at in range(width) if str(at + 1) == name}


def _required_columns(table: Table, width: int, names: Collection[str]) -> set[int]:
    columns: set[int] = set()
    for name in names:
        if not (found := _columns_called(table, width, name)):
            known = some_of(map(table.heading, range(width)))
            problem = printable(f"{table.path} has no column {name}; choose from {known}")
            raise InputError(problem, command=None if table.header else "--header")
        columns |= found
    return columns


def _naming_columns(table: Table, width: int, people: str | None) -> set[int]:
    """Those that name the rows or their people, even if they hold numbers."""
    chosen = {0} if table.header[:1] == [""] else set()  # as pandas and R write row names
    if people is not None:
        chosen |= {at for at, heading in enumerate(table.header) if heads_people(heading)}
        chosen |= _columns_called(table, width, people) if people else set()
        # As a feature, the rows' numbers would give the answer away.
        if table.header and is_count([cell_at(row.cells, 0) for row in table.records]):
            chosen.add(0)
    return chosen


def _label_columns(table: Table, width: int, chosen: set[int]) -> list[int]:
    rows = (_kinds(row.cells).ljust(width)[:width] for row in table.records)
    return [
        at
        for at, kinds in enumerate(zip(*rows, strict=True))
        if at in chosen or not (_is_numeric(kinds) or ("m" in kinds and "w" not in kinds))
    ]


def _parse(cells: list[str]) -> list[float] | None:
    try:
        numbers = list(map(float, cells))
    except ValueError:
        return None
    return numbers if math.isfinite(sum(numbers)) else None


def _is_finite(cell: str) -> bool:
    return is_number(cell) and math.isfinite(float(cell.replace(",", ".").replace("−", "-")))


def _odd_cell(table: Table, line: int, at: int, cell: str, with_options: bool) -> InputError:
    row = table.records[0]._replace(number=line)
    heading = cell_at(table.header, at)[:_MOST_QUOTED]
    place = f"column {row.first_column + at + 1}" + f" ({heading})" * bool(heading)
    shown = f'"{cell:.{_MOST_QUOTED}}"' if cell else "the empty cell"
    problem = "is a missing value" if _MISSING.fullmatch(cell) else "is not a plain number"
    options = [f"--drop {table.heading(at)}"]
    if row == table.records[0] and not table.header:
        options.append("--header")
    cure = "write a number, or leave out the line or the column"
    return table.error(row, f"{shown} in {place} {problem}; {cure}", *options * with_options)


def summary_row(matrix: np.ndarray) -> int | None:
    """The first row, or one of the last three, if it mostly holds the others' sums or means."""
    spread, total = np.ptp(matrix, axis=0), matrix.sum(axis=0, dtype=float)
    varying, are_amounts, last = spread > 0, matrix.min(axis=0) >= 0, len(matrix) - 1
    others = [(0, last, total - matrix[0])]
    others += [
        (at, at, total - matrix[at:].sum(axis=0)) for at in range(max(last - 2, 0), last + 1)
    ]
    for at, n_others, sums in others:
        if n_others < 3 or varying.sum() < 2:
            continue
        near = are_amounts & (np.abs(matrix[at] - sums) < _UNLISTED * sums)
        for summary in (sums, sums / n_others):
            slack = _ROUNDING * np.minimum(np.abs(summary), spread) + _ROUND_OFF * spread
            near |= np.abs(matrix[at] - summary) < slack
        if near[varying].mean() > 3 / 4:
            return at
    return None


class _DecimalMarks:
    """Watches that a table has one decimal mark, which could not as well part thousands."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._first: dict[str, tuple[Row, str]] = {}  # where each mark was first seen
        self._certain = self._some_whole = False

    def with_points(self, row: Row, cells: list[str]) -> list[str]:
        text = "\n".join(cells)
        if "." not in text and "," not in text:
            self._some_whole = True
        elif not self._certain:
            marked = [cell for cell in cells if "." in cell or "," in cell]
            self._certain = not all(map(_GROUPED.fullmatch, marked))
            self._some_whole |= len(marked) < len(cells)
        for mark in ".,":
            if mark in text and mark not in self._first:
                self._first[mark] = row, next(cell for cell in cells if mark in cell)
        if "," in text or "−" in text:
            return text.replace(",", ".").replace("−", "-").split("\n")
        return cells

    def require_certain(self) -> None:
        for mark, (row, cell) in sorted(self._first.items()):
            is_plain_csv = (mark, row.separator) == (".", ",")
            if len(self._first) > 1 or (self._some_whole and not (self._certain or is_plain_csv)):
                raise self._table.error(
                    row,
                    f'the "{mark}" in {cell:.{_MOST_QUOTED}} may mark decimals or thousands; write '
                    "no mark for thousands, or save the table with commas and decimal points",
                )
