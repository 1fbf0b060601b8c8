"""The one reader of tables: for lists of photos, pairs, labels and numbers.

The text is decoded, split at the separator that makes records of it, and freed of titles, comments,
blank rows and row numbers. Only what a record looks like differs from one kind of table to another.
"""

import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise, takewhile
from operator import not_
from pathlib import Path
from typing import NamedTuple, TypeAlias

from eigenfaces.errors import InputError
from eigenfaces.io.names import printable

# How much a row's cells look like a record: 0 for not at all, as with a title or a header.
RecordTest: TypeAlias = Callable[[list[str]], float]

MAX_BYTES = 500 * 10**6
ONE_COLUMN = "\x1f"  # a separator that parts nothing

_TOP_LINES = 50  # within which the records start
_SEPARATORS = ";\t|,"  # beside any of the others, a comma is a decimal mark or part of a name
_BLANK = re.compile(r'[\s;|,"]*')
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")
_NO_HEADING = "Unnamed: 0"  # what pandas makes of an empty one


class Row(NamedTuple):
    """A line, kept as text: a string for each cell of a table of pixels would take gigabytes."""

    number: int
    text: str
    separator: str
    first_column: int = 0

    @property
    def cells(self) -> list[str]:
        """Trimmed, and without empty ones at the end."""
        cells = _split(self.text, self.separator) or self.text.split(self.separator)
        cells = [cell.strip() for cell in cells[self.first_column :]]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    @property
    def is_comment(self) -> bool:
        """A bare # may start a record, as in #N/A."""
        return self.text.startswith("# ")


@dataclass(frozen=True)
class Table:
    """The records of a file, the cells that head them if any do, and all the rows above them."""

    path: Path
    header: list[str]
    records: list[Row]
    titles: list[Row]

    def error(
        self, row: Row, problem: str, command: str | None = None, *or_else: str
    ) -> InputError:
        """A refusal that gives the file and the line, and any options that settle it."""
        message = printable(f"{self.path}, line {row.number}: {problem}")
        return InputError(message, command=command, or_else=or_else)

    def cells(self, row: Row) -> list[str]:
        """A record's cells. It is refused if its quotes do not pair up."""
        if '"' in row.text and _split(row.text, row.separator) is None:
            cure = 'quote a whole cell and double any within: "A ""B"" C"'
            raise self.error(row, f"its quotes do not pair up; {cure}")
        return row.cells

    def columns(self) -> list[list[str]]:
        """The records' cells, column by column. A line that ends early has empty ones."""
        rows = [self.cells(row) for row in self.records]
        width = max(map(len, [self.header, *rows]))
        return [[cell_at(cells, at) for cells in rows] for at in range(width)]

    def without_first(self, n_columns: int) -> "Table":
        """The table less some columns at its left."""
        records = [row._replace(first_column=row.first_column + n_columns) for row in self.records]
        return replace(self, header=self.header[n_columns:], records=records)

    def heading(self, column: int) -> str:
        """What a column is called: its heading, or else its number from 1."""
        return cell_at(self.header, column) or str(column + 1)

    def by_heading(self, columns: dict[int, list[str]]) -> dict[str, list[str]]:
        """Columns by what they are called. A heading that comes again has its number added."""
        named: dict[str, list[str]] = {}
        for at, cells in columns.items():
            heading = self.heading(at)
            named[f"{heading} {at + 1}" if heading in named else heading] = cells
        return named


def read_table(path: Path, is_record: RecordTest) -> Table:
    """Read a table that starts at its first record. It has no `records` if no row is one."""
    rows = split_lines(list(read_lines(path)), is_record)
    starts = (at for at, row in enumerate(rows[:_TOP_LINES]) if _record_score(row, is_record))
    table = table_from(path, rows, next(starts, len(rows)), is_record)
    if table.header[:1] == [""] and are_row_numbers(table.columns()[0]):  # as pandas and R write
        return table.without_first(1)
    return table


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    shown = printable(path)
    try:
        with open(path, "rb") as file:
            head = file.peek(4)[:4]
            if head.startswith(_ARCHIVES):
                raise InputError(
                    f"{shown} is an archive or a workbook; unpack it, or save it as CSV"
                )
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise InputError(f"{shown} is over {MAX_BYTES // 10**6} MB; save a smaller table")
            with io.TextIOWrapper(file, json.detect_encoding(head), "replace") as text:
                for number, line in enumerate(iter(partial(text.readline, MAX_BYTES), ""), 1):
                    if "\ufffd" in line or "\0" in line:
                        raise InputError(
                            f"{shown}, line {number}: this is not UTF-8 text; "
                            'save the table as "CSV UTF-8"'
                        )
                    line = line.lstrip("\ufeff").rstrip()  # joined files have a BOM at each seam
                    if not _BLANK.fullmatch(line):
                        yield number, line
    except OSError as error:
        raise InputError(
            f"{shown} cannot be read ({error.strerror}); check the file and its permissions"
        ) from error


def split_lines(lines: Sequence[tuple[int, str]], is_record: RecordTest) -> list[Row]:
    """Of the marks that make records of the top lines, split at the one that parts most alike.

    Spaces part cells only if no other mark does.
    """
    top = list(islice((line for line in lines if not line[1].startswith("# ")), _TOP_LINES))
    scores, alike = {}, {}
    for mark in _SEPARATORS + " ":
        rows = [Row(number, text, mark) for number, text in top if mark in text]
        scores[mark] = sum(_record_score(row, is_record) for row in rows)
        widths = Counter(len(_split(row.text, mark) or ()) for row in rows)
        alike[mark] = max(widths.values(), default=0)
    fitting = [mark for mark in _SEPARATORS if 2 * scores[mark] > max(scores.values())]
    separator = max(fitting, key=alike.__getitem__, default=" " if scores[" "] else ",")
    return [Row(number, text, separator) for number, text in lines]


def table_from(path: Path, rows: list[Row], start: int, is_record: RecordTest) -> Table:
    """The table whose first record is `rows[start]`."""
    titles = rows[:start]
    records = list(records_among(rows[start:], titles, is_record))
    if not records:
        return Table(path, [], [], titles)
    sample = [row.cells for row in records[:_TOP_LINES]]
    header = _header(titles, len(sample[0]))
    if header and len(header) == len(sample[0]) - 1 and titles[-1].text[-1] != titles[-1].separator:
        first = [cell_at(cells, 0) for cells in sample]
        quoted = titles[-1].text[0] == records[0].text[0] == '"' and len(set(first)) == len(first)
        if quoted or are_row_numbers(first):
            header.insert(0, "")  # R does not head its row names
    table = Table(path, header, records, titles)
    for row in titles:
        table.cells(row)  # a record that is broken over two lines must not pass for a title
    return table.without_first(margin_of([header or sample[0], *sample]))


def records_among(rows: Iterable[Row], titles: list[Row], is_record: RecordTest) -> Iterator[Row]:
    """Pass over comments, and the titles and header that joined files repeat."""
    repeats = {row.text for row in titles if any(map(str.isalpha, row.text))}  # not bare numbers
    for row in rows:
        if row.text not in repeats and (row.text[0] != "#" or _record_score(row, is_record)):
            yield row


def margin_of(rows: Iterable[list[str]]) -> int:
    """How many columns at the left are empty."""
    return min(len(list(takewhile(not_, cells))) for cells in rows)


def are_row_numbers(cells: Sequence[str]) -> bool:
    """Whether a column holds whole numbers, none of them twice."""
    return len(set(filter(str.isdecimal, cells))) == len(cells)


def is_count(cells: Sequence[str]) -> bool:
    """Whether each is a whole number, and one more than the last."""
    return are_row_numbers(cells) and all(int(b) == int(a) + 1 for a, b in pairwise(cells))


def cell_at(cells: list[str], column: int) -> str:
    """A cell, which is empty if its row ends before it."""
    return cells[column] if column < len(cells) else ""


def _header(titles: list[Row], width: int) -> list[str]:
    """The last title that is over half as wide as the records, or a comment exactly as wide."""
    plain = [row.cells for row in titles if not row.is_comment and 2 * len(row.cells) > width]
    comments = (row._replace(text=row.text[2:]).cells for row in titles if row.is_comment)
    headers = plain or [cells for cells in comments if len(cells) == width]  # as NumPy writes it
    return ["" if cell == _NO_HEADING else cell for cell in headers[-1]] if headers else []


def _record_score(row: Row, is_record: RecordTest) -> float:
    return 0 if row.is_comment or not (cells := row.cells) else is_record(cells)


def _split(text: str, separator: str) -> list[str] | None:
    """Parse a line alone, so that a stray quote cannot swallow the next. None if it has one."""
    if separator == " ":
        text = text.strip().replace("\t", " ")
    if '"' not in text:
        cells = text.split(separator)
        return list(filter(None, cells)) if separator == " " else cells
    text = text.replace(f'{separator}\t"', f'{separator} "') if separator != "\t" else text
    try:
        cells = next(csv.reader([text + "\n"], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # the quoted cell is longer than `csv` allows
        return None
    return None if cells[-1].endswith("\n") else cells
