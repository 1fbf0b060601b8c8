"""Faces as courses hand them out: one matrix, in a NumPy, MATLAB or CSV file."""

import math
import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from eigenfaces.errors import InputError, notify
from eigenfaces.io.arrays import to_uint8
from eigenfaces.io.arrays.layout import Layout, find_layout, require_upright, unflatten
from eigenfaces.io.collections.lists import lists_a_photo
from eigenfaces.io.labels import as_names, heads_people, report_near_names
from eigenfaces.io.matrices import (
    HEADINGS,
    Labels,
    NamedMatrix,
    groups_samples,
    is_array_file,
    is_list,
    naming,
    read_samples,
    split_choice,
)
from eigenfaces.io.names import natural_key, printable
from eigenfaces.io.tables.numbers import is_number, share_of_numbers
from eigenfaces.io.tables.rows import read_lines, split_lines
from eigenfaces.runtime.wording import count

__all__ = ["Labels", "holds_numbers", "is_pixel_data", "read_pixel_data"]

_TOP_LINES = 20  # among which the first face stands
_FEWEST_PIXELS = 64  # as in a face of 8 x 8, and more numbers than a list of photos has in a line


def is_pixel_data(source: str | os.PathLike[str]) -> bool:
    """Whether a source is a file of pixels, rather than a folder or a list of photos."""
    return holds_numbers(source, _FEWEST_PIXELS)


def holds_numbers(source: str | os.PathLike[str], fewest: int) -> bool:
    """Whether it is an array file, or a table with `fewest` numbers beside labels, and no photo."""
    path, _ = split_choice(source)
    if not os.path.isfile(path) or is_array_file(path):
        return os.path.isfile(path)
    with suppress(InputError):
        for row in split_lines(list(islice(read_lines(path), _TOP_LINES)), share_of_numbers):
            words = [cell for cell in row.cells if cell and not is_number(cell)]
            if words and lists_a_photo(words[:4], [path.parent]) > 1:
                return False
            if sum(map(is_number, row.cells)) >= (fewest if words else min(fewest, 4)):
                return True
    return False


def read_pixel_data(
    source: str | os.PathLike[str],
    *,
    labels: Labels | None = None,
    shape: tuple[int, int] | None = None,
    pixel_order: str | None = None,
    named: bool = True,
) -> tuple[np.ndarray, list[str]]:
    """Read faces and their names, with a notice of how. docs/arrays.md has the rules.

    Returns
    -------
    images : uint8 array of shape (n_samples, height, width), and perhaps channels
    names : list of str
        Blank, if the faces need not be `named`.
    """
    if pixel_order not in (None, "rows", "columns"):
        raise InputError(f'pixel_order must be "rows" or "columns", not {pixel_order!r}')
    path, _ = split_choice(source)
    from_matlab = path.suffix.lower() == ".mat"
    matrix = read_samples(source, labels if named else [], np.float32)
    with naming(path):
        if matrix.values.dtype == object:
            matrix = _join_stacks(matrix, may_number=labels is None)
        elif HEADINGS not in matrix.labels:
            matrix = _by_headings(matrix, may_label=labels is None or bool(matrix.end))
        counts = [each.size for each in matrix.labels.values()]
        in_rows = bool(matrix.row_names) and not matrix.name and HEADINGS not in matrix.labels
        layout = find_layout(matrix.values, counts, shape, from_matlab=from_matlab, in_rows=in_rows)
        assert layout.shape  # or it would not have been chosen
        faces, how = layout.faces, f"{layout.shape[1]}x{layout.shape[0]} {layout.place}"
        if faces.ndim == 2:
            if faces.shape[1] > math.prod(layout.shape):
                if not matrix.end:
                    raise InputError(
                        "each face has one value more than it has pixels; "
                        "remove it, or say whether the label is the first or the last",
                        command="--labels first" if named else None,
                        or_else=["--labels last"] if named else (),
                    )
                matrix, faces = matrix.take_end(faces)
            order = pixel_order or ("columns" if from_matlab else "rows")
            if not pixel_order:
                require_upright(faces, layout.shape, order)
            faces, how = unflatten(faces, layout.shape, order), f"{how}, flattened by {order}"
        images, names = to_uint8(faces), [""] * len(faces)
        if named:
            origin, names = _names(matrix, layout)
            how += f", labelled by {origin}"
    part = f":{matrix.name}" if path.suffix.lower() in (".npz", ".mat") else ""
    notify(printable(f"read {path}{part} as {count(len(images), 'face')} of {how}"))
    report_near_names(names)
    return images, names


def _names(matrix: NamedMatrix, layout: Layout) -> tuple[str, list[str]]:
    spread = {name: layout.label_each(labels) for name, labels in matrix.labels.items()}
    fitting = {name: labels for name, labels in spread.items() if labels is not None}
    origin, labels = matrix.choose_labels(len(layout.faces), fitting=fitting)
    names = as_names(labels)
    if layout.faces.shape[3:] == (3,) != matrix.values.shape[-1:] and len(set(names)) == len(names):
        raise InputError(
            "each person may have one photo in colour, or three in grey; give a label for each "
            "grey photo, or save colour as (n_samples, height, width, 3)",
            command="--labels FILE",
        )
    return origin, names


def _by_headings(matrix: NamedMatrix, may_label: bool) -> NamedMatrix:
    """Pixels are the columns that are headed alike but for a number, in that number's order."""
    headings = matrix.column_names
    stems = [re.sub("[0-9]+", "0", heading) for heading in headings]
    usual, times = Counter(stems or [""]).most_common(1)[0]
    if matrix.name or 2 * times <= len(headings) or not headings:
        return matrix
    pixels = [at for at, stem in enumerate(stems) if stem == usual]
    pixels.sort(key=lambda at: natural_key(headings[at]))  # an export may put 10 before 2
    odd = {headings[at]: matrix.values[:, at] for at, stem in enumerate(stems) if stem != usual}
    odd = {name: each for name, each in odd.items() if is_list(each) and groups_samples(each)}
    is_settled = not may_label or any(map(heads_people, matrix.labels))
    labels = matrix.labels if is_settled else matrix.labels | odd
    is_as_read = pixels == list(range(len(headings)))
    values = matrix.values if is_as_read else matrix.values.take(pixels, axis=1)
    return replace(matrix, values=values, labels=labels)


def _join_stacks(matrix: NamedMatrix, may_number: bool) -> NamedMatrix:
    """Join a cell array that has a stack for each person, and repeat their labels to match."""
    cells, lists = matrix.values, matrix.labels
    deepest = max(cell.ndim for cell in cells)
    # MATLAB drops the last axis of a stack of one.
    stacks = [cell[..., None] if cell.ndim < deepest else cell for cell in cells if cell.size]
    for axis in (-1, 0):
        moved = [np.moveaxis(stack, axis, -1) for stack in stacks]
        sizes = [stack.shape[-1] for stack in moved]
        face, *others = {stack.shape[:-1] for stack in moved}
        if not others and (len(face) > 1 or face[0] > 4 * max(sizes)):
            break
    else:
        raise InputError(f"the pictures in {matrix.name} differ in size; resize them to one")
    people = np.repeat(np.flatnonzero([cell.size for cell in cells]), sizes)
    spread = {n: each.ravel("F")[people] for n, each in lists.items() if each.size == len(cells)}
    lengths = {each.size for each in matrix.others.arrays.values()}
    if may_number and not matrix.others.unread and not lengths & {len(cells), len(people)}:
        spread = {"the number of each cell": people + 1}
    return replace(matrix, values=np.concatenate(moved, axis=-1), labels=lists | spread)
