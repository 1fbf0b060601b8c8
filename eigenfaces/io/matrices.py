"""The one reader of matrices, from a table or a NumPy or MATLAB file, with labels and names."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.io.arrays.variables import ARRAY_SUFFIXES, Variables, read_variables
from eigenfaces.io.labels import names_files, people_columns
from eigenfaces.io.names import printable
from eigenfaces.io.tables.label_files import read_label_file
from eigenfaces.io.tables.numbers import read_numbers
from eigenfaces.io.tables.rows import are_row_numbers, is_count
from eigenfaces.runtime.wording import count, some_of

Labels: TypeAlias = str | os.PathLike[str] | Sequence[object] | np.ndarray

HEADINGS = "headings"  # a table's header, as the labels of its columns

_MOST_LABELS = 10**6


@dataclass(frozen=True, eq=False)
class NamedMatrix:
    """A matrix, and what says whose and what its numbers are.

    Attributes
    ----------
    values : finite real array of two axes or more, as it was stored
        Or of dtype object, for MATLAB's cells that each hold a stack.
    labels : the lists that may say whose the samples are, by what `--labels` calls them
    row_names, column_names : empty if the file has none
    others : the file's other lists, which are labels only if they are asked for
    name : the matrix's variable, if it has one
    end : "first" or "last", if the user gave that value of each sample as its label
    """

    values: np.ndarray
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()
    others: Variables = field(default_factory=lambda: Variables({}))
    name: str = ""
    end: str = ""

    def take_end(self, rows: np.ndarray) -> tuple["NamedMatrix", np.ndarray]:
        """Part each sample, a row, from the label at its `end`."""
        at, rest = (0, rows[:, 1:]) if self.end == "first" else (-1, rows[:, :-1])
        return replace(self, labels=self.labels | {self.end: rows[:, at]}), rest

    def choose_labels(
        self, n_faces: int, noun: str = "face", fitting: dict[str, np.ndarray] | None = None
    ) -> tuple[str, list[Any]]:
        """The name and the items of the one list that fits the faces, or other samples."""
        if fitting is None:
            fitting = {n: each.ravel() for n, each in self.labels.items() if each.size == n_faces}
        if len(fitting) > 1:
            first, *others = (f"--labels {name}" for name in fitting)
            problem = f"the labels could be {' or '.join(fitting)}; choose one"
            raise InputError(problem, command=first, or_else=others)
        if not fitting:
            found = ", ".join(f"{name} has {each.size:,}" for name, each in self.labels.items())
            variables = self.others.arrays if self.name else {}
            offered = [name for name, each in variables.items() if each.size == n_faces]
            if offered or self.others.unread:
                found = f"{found or 'none is plainly theirs'} ({self.others})"
            raise InputError(
                f"{count(n_faces, noun)} need a label each, but {found or 'there are no labels'}"
                "; name their column or variable, or give a file of labels, with one on each line "
                'under the heading "label" (or as FILE:HEADING, under another)',
                command=f"--labels {offered[0] if offered else 'FILE'}",
                or_else=["--labels COLUMN"] if self.column_names and not self.name else (),
            )
        [(name, labels)] = fitting.items()
        return name, labels.tolist()


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the source's name before a refusal."""
    try:
        yield
    except InputError as error:
        error.args = (printable(f"{source}: {error}"),)
        raise


def split_choice(source: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """faces.mat:X is the variable X in faces.mat."""
    file, _, choice = os.fspath(source).rpartition(":")
    if os.path.isfile(file) and not os.path.exists(source):
        return Path(file), choice
    return Path(source), None


def is_array_file(path: Path) -> bool:
    """Whether it is named as NumPy's and MATLAB's files are."""
    return path.suffix.lower() in ARRAY_SUFFIXES


def read_matrix(
    source: str | os.PathLike[str],
    *,
    header: bool | None = None,
    drop: Collection[str] = (),
    people: str | None = None,
    label: str | None = None,
    dtype: type = float,
) -> NamedMatrix:
    """Read a table, as `read_numbers` does, or a file's only matrix, or FILE:NAME."""
    path, choice = split_choice(source)
    if not path.exists():
        raise InputError(f"{printable(path)} does not exist; check the path")
    if is_array_file(path):
        if header is not None or drop:
            raise InputError(
                f"{printable(path)} is no table, so it has no header or column to drop"
            )
        variables = read_variables(path)
        with naming(path):
            return _from_variables(variables, choice, path)
    if choice is not None:
        raise InputError(printable(f"{path} is one table; leave out :{choice}"))
    values, row_names, headings, columns = read_numbers(
        path, header=header, drop=drop, people=people, label=label, dtype=dtype
    )
    lists = _as_arrays(columns)
    labels = _peoples(columns) if people is not None else {}
    if headings and people is not None:
        lists[HEADINGS] = np.array(headings, object)
        if len(set(headings)) < len(headings):  # as pixels and features are never headed
            labels[HEADINGS] = lists[HEADINGS]
    return NamedMatrix(values, labels, row_names, headings, Variables(lists))


def read_samples(source: Any, labels: Labels | None, dtype: type = float) -> NamedMatrix:
    """People's samples, from a file or an array.

    `labels` are themselves, a list or an end of the matrix, or a file. By default they are its own.
    """
    if isinstance(source, str | os.PathLike):
        people = labels if isinstance(labels, str) else "" if labels is None else "the list"
        matrix = read_matrix(source, people=people, dtype=dtype)
    else:
        matrix = NamedMatrix(np.asarray(source))
    return matrix if labels is None else with_labels(matrix, labels)


def with_labels(matrix: NamedMatrix, labels: Labels, samples: str = "") -> NamedMatrix:
    """With the labels that a user gave. The `samples` are "rows" or "columns", if that is known."""
    if not isinstance(labels, str | os.PathLike):
        return replace(matrix, labels={"the list": np.array(labels, object)})
    name, lists = os.fspath(labels), matrix.others.arrays
    if own := _called(name, lists):
        return replace(matrix, labels={each: matrix.labels.get(each, lists[each]) for each in own})
    if name in ("first", "last"):  # which only the samples' axis can tell
        return replace(matrix, labels={}, end=name)
    path, choice = split_choice(name)
    if not path.exists():
        problem = f"the labels {name} are neither a file nor a part of the source; {matrix.others}"
        raise InputError(printable(problem))
    return replace(matrix, labels=_read_labels(path, choice, matrix, samples), others=Variables({}))


def require_finite(values: np.ndarray) -> None:
    """Refuse NaN or infinity, with its place."""
    if not np.isfinite(values).all():
        at = np.unravel_index(np.isfinite(values).argmin(), values.shape)
        raise InputError(
            f"{values[at]} in row {at[0] + 1}, column {at[1] + 1} (counting from 1) is a missing "
            "value; replace NaN and infinity with numbers, or remove their rows or columns"
        )


def is_list(array: np.ndarray) -> bool:
    """Whether it could be labels: a list or a grid of text, or of whole numbers."""
    if array.squeeze().ndim > 2 or not array.ndim or not 0 < array.size <= _MOST_LABELS:
        return False
    kind = array.dtype.kind
    return kind in "SUbiu" or (kind == "f" and not (np.nan_to_num(array) % 1).any())


def groups_samples(array: np.ndarray) -> bool:
    """Whether a list may be taken for labels unasked: no mask, row numbers or names of files."""
    texts = [str(each).removesuffix(".0") for each in array.ravel().tolist()]
    return array.dtype != bool and not are_row_numbers(texts) and not names_files(texts)


def _from_variables(variables: Variables, choice: str | None, path: Path) -> NamedMatrix:
    if "eigenfaces_format" in variables.arrays and not choice:
        raise InputError(
            "this is a model; refit it to train it again on its own faces",
            command=printable(f"eigenfaces refit --model {path}"),
        )
    matrices = [name for name, array in variables.arrays.items() if _is_matrix(array)]
    name = matrices[0] if choice is None and len(matrices) == 1 else choice
    if name not in matrices:
        problem = f"there is no matrix {name or 'of real numbers'}"
        problem = "there are several matrices" if matrices and not name else problem
        largest = max(matrices, key=lambda each: variables.arrays[each].size, default=None)
        cure = f"; choose one, as in {path}:{largest}" if largest else ""
        raise InputError(f"{problem}; {variables}{cure}")
    values = variables.arrays[name]
    if values.dtype != object:
        require_finite(values)
    no_lists = matrices if values.ndim == 2 else [name]  # only a grid of faces has one of labels
    lists = {n: each for n, each in variables.arrays.items() if n not in no_lists and is_list(each)}
    # What could not be read may be the true labels, so no other list stands in for it unasked.
    labels = {n: each for n, each in lists.items() if groups_samples(each) and not variables.unread}
    if len(matrices) > 1 and labels:  # y_test goes with X_test
        shared = {each: len(_words(each) & _words(name)) for each in labels}
        labels = {each: labels[each] for each in labels if shared[each] == max(shared.values())}
    rows, columns = (_axis_names(lists, values.shape, axis) for axis in (0, -1))
    return NamedMatrix(values, labels, rows, columns, Variables(lists, variables.unread), name)


def _is_matrix(array: np.ndarray) -> bool:
    if array.dtype == object:
        return all(cell.dtype.kind in "biuf" for cell in array) and any(map(_is_matrix, array))
    return array.dtype.kind in "biuf" and array.squeeze().ndim >= 2 and array.size > 0


def _words(name: str) -> set[str]:
    return set(re.findall("[A-Z]?[a-z]+|[0-9]+", name))


def _axis_names(lists: dict[str, np.ndarray], shape: tuple[int, ...], axis: int) -> list[str]:
    """The only list of text that fits an axis, or else the one called row_names or col_names."""
    texts = {name: each.squeeze() for name, each in lists.items() if each.dtype.kind in "SU"}
    names = [name for name in texts if texts[name].shape == (shape[axis],)]
    if len(names) > 1 or shape[0] == shape[-1]:
        names = [name for name in names if re.search(rf"(?i)(\b|_){('row', 'col')[axis]}", name)]
    found = texts[names[0]].tolist() if len(names) == 1 else []
    return [each.decode(errors="replace") if isinstance(each, bytes) else each for each in found]


def _read_labels(
    path: Path, choice: str | None, matrix: NamedMatrix, samples: str
) -> dict[str, np.ndarray]:
    if is_array_file(path):
        variables = read_variables(path)
        lists = {name: array for name, array in variables.arrays.items() if is_list(array)}
        likely = {name: array for name, array in lists.items() if groups_samples(array)}
        holds = str(variables)
    else:
        names = matrix.column_names if samples == "columns" else matrix.row_names
        columns = read_label_file(path, choice, names)
        if len(columns) > 1:
            columns = _in_order_of(names, _other_ids(matrix, samples, columns), columns, path)
        lists, likely = _as_arrays(columns), _peoples(columns)
        holds = f"its columns are {some_of(columns)}"
    if choice:
        likely = {name: lists[name] for name in _called(choice, lists)}
    elif not likely and len(lists) == 1 and (is_array_file(path) or "1" in lists):  # unheaded
        if names_files(only := next(iter(lists.values())).ravel().tolist()):
            problem = f"{path} names files, such as {only[0]}, not people; write their names"
            raise InputError(printable(problem))
        likely = lists
    if not likely:
        problem = f"{path} has no list of names {choice or 'or of whole numbers'}; {holds}"
        raise InputError(printable(problem), command=printable(f"--labels {path}:NAME"))
    return {f"{path}:{n}" if len(lists) > 1 else str(path): each for n, each in likely.items()}


def _other_ids(matrix: NamedMatrix, samples: str, headings: Collection[str]) -> Iterator[list[str]]:
    """What else a file with these headings may know the samples by."""
    if samples != "columns":
        lists = (each for name, each in matrix.others.arrays.items() if name != HEADINGS)
        yield from (list(each.ravel().astype(str)) for each in lists if each.dtype.kind in "OSU")
        for at, heading in enumerate(() if matrix.name else matrix.column_names):
            if heading in headings and not heading.isdecimal():
                yield [f"{number:.15g}" for number in matrix.values[:, at]]
    if not samples and not are_row_numbers(matrix.column_names):
        yield list(matrix.column_names)


def _in_order_of(
    names: Sequence[str], others: Iterable[list[str]], columns: dict[str, list[str]], path: Path
) -> dict[str, list[str]]:
    """If a column holds the samples' names, or other ids of theirs, the rest in their order."""

    def agreement(pair: tuple[Sequence[str], str]) -> tuple[bool, int]:
        shared = len(set(pair[0]).intersection(columns[pair[1]]))
        return shared > 0 and not is_count(pair[0]), shared

    ids = [each for each in (names, *others) if len(set(each)) == len(each) > 0]
    # Numbers that recur are classes, though rows may have the same numbers.
    keys = [n for n, c in columns.items() if are_row_numbers(c) or not all(map(str.isdecimal, c))]
    if not (ids and keys):
        return columns
    found, key = max(product(ids, keys), key=agreement)
    wanted, rows = set(found), {cell: at for at, cell in enumerate(columns[key])}
    if len({tuple(cells) for cells in columns.values() if wanted <= set(cells)}) > 1:
        raise InputError(printable(f"{path} lists the samples in two orders; remove one column"))
    has_ids = any(len(set(c)) == len(c) and not are_row_numbers(c) for c in columns.values())
    is_counted = are_row_numbers(found) and list(found) == sorted(found, key=int)
    if wanted.isdisjoint(rows) and (found is not names or is_counted or not has_ids):
        return columns  # or else its ids are spelt otherwise, and may well be in another order
    if {found[0], columns[key][0]} == {"0", "1"} and is_count(found) and is_count(columns[key]):
        return columns  # one counts the rows from 0, and the other from 1
    lines = Counter(columns[key])
    if odd := [name for name in found if lines[name] != 1]:
        problem = f"{path} has {count(lines[odd[0]], 'line')} for {odd[0]}"
        cure = "give each sample one under its exact name, or list only the labels, in order"
        raise InputError(printable(f"{problem}; {cure}"))
    return {n: [cells[rows[name]] for name in found] for n, cells in columns.items() if n != key}


def _peoples(columns: dict[str, list[str]]) -> dict[str, np.ndarray]:
    """The columns that are headed as the people's, or else all that could be."""
    lists = _as_arrays(columns)
    return _as_arrays(people_columns(columns)) or {
        heading: cells for heading, cells in lists.items() if groups_samples(cells)
    }


def _as_arrays(columns: Mapping[str, Sequence[str]]) -> dict[str, np.ndarray]:
    return {heading: np.array(cells, object) for heading, cells in columns.items()}


def _called(name: str, names: Collection[str]) -> list[str]:
    return [name] if name in names else [n for n in names if n.casefold() == name.casefold()]
