"""Choosing a file's matrix of faces, and bringing it to named 8-bit images."""

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenfaces.errors import InputError, notify
from eigenfaces.io.arrays import to_uint8
from eigenfaces.io.arrays.variables import ARRAY_SUFFIXES, Variables, read_variables
from eigenfaces.io.labels import as_names, report_near_names, words_of
from eigenfaces.io.names import printable
from eigenfaces.io.pixel_data.labelling import (
    Labels,
    choose_labels,
    given_labels,
    label_end,
    own_labels,
    split_choice,
)
from eigenfaces.io.pixel_data.layout import PIXEL_ORDERS, Layout, find_layout
from eigenfaces.io.pixel_data.tables import holds_pixels, read_pixel_table
from eigenfaces.runtime.wording import count

_USUAL_NAME = re.compile(r"fea|x|data|faces?( ?dat)?|images?|imgs?|pixels")
_ENDS = {"first": (0, slice(1, None)), "last": (-1, slice(-1))}  # the label, and the pixels
_FEWEST_PIXELS = 16


def is_pixel_data(source: str | os.PathLike[str]) -> bool:
    """Whether a source is a file of pixels, rather than a folder or a list of photos."""
    path, _ = split_choice(source)
    return os.path.isfile(path) and (path.suffix.lower() in ARRAY_SUFFIXES or holds_pixels(path))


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
    if pixel_order not in (None, *PIXEL_ORDERS):
        raise InputError(f'pixel_order must be "rows" or "columns", not {pixel_order!r}')
    path, choice = split_choice(source)
    suffix = path.suffix.lower()
    variables = read_variables(path) if suffix in ARRAY_SUFFIXES else read_pixel_table(path)
    # A variable that is called "first" or "last" wins over that end of each face.
    ends = _ENDS.keys() - variables.arrays.keys()
    end = labels if isinstance(labels, str) and labels in ends else None
    given = None if end else labels
    lists = own_labels(variables) if given is None else given_labels(given, variables, path)
    try:
        name = _choose_matrix(variables, choice, path)
        matrix = variables.arrays[name]
        lists.pop(name, None)
        if matrix.dtype == object:
            may_number = given is None and not variables.unread
            matrix, lists = _join_stacks(matrix, lists, name, may_number)
        if not np.isfinite(matrix).all():
            raise InputError(f"{name} holds NaN or infinity; replace them with numbers")
        counts = [] if end else [each.size for each in lists.values()]
        layout = find_layout(matrix, counts, shape, pixel_order, from_matlab=suffix == ".mat")
        if layout.has_spare_value:
            layout, spare = _take_spare_value(layout, end)
            lists = lists if len(layout.faces) in counts else spare
        images = to_uint8(layout.images)
        how = f"{count(len(images), 'face')} of {layout}"
        names = [""] * len(images)
        if named:
            origin, found = choose_labels(lists, layout, name, variables)
            names, how = as_names(found), f"{how}, labelled by {origin}"
    except InputError as error:
        command = error.command and printable(error.command)
        raise InputError(printable(f"{path}: {error}"), command=command) from None
    part = f":{name}" if suffix in (".npz", ".mat") else ""
    notify(printable(f"read {path}{part} as {how}"))
    report_near_names(names)
    return images, names


def _choose_matrix(variables: Variables, choice: str | None, path: Path) -> str:
    if "eigenfaces_format" in variables.arrays:
        raise InputError(
            "this is a model; refit it to train it again on its own faces",
            command=f"eigenfaces refit --model {path}",
        )
    matrices = [name for name, array in variables.arrays.items() if _could_be_faces(array)]
    if choice is None:
        choice = _plainly_the_faces({name: variables.arrays[name] for name in matrices})
    if not matrices:
        raise InputError(f"there is no matrix of faces; {variables}")
    if choice not in matrices:
        problem = f"there is no matrix {choice}" if choice else "several matrices could be faces"
        raise InputError(f"{problem}; {variables}; choose one, as in {path}:{min(matrices)}")
    return choice


def _plainly_the_faces(matrices: dict[str, np.ndarray]) -> str | None:
    """The only matrix, the only one with a usual name and no variant, or the only dense one."""
    usual = [name for name in matrices if _USUAL_NAME.fullmatch(words_of(name))]
    variants = [  # such as X_test, or a noisy copy
        name
        for name, array in matrices.items()
        if any(each in name or matrices[each].shape == array.shape for each in usual)
    ]
    dense = [  # a graph or an indicator matrix is mostly zeros
        name
        for name, array in matrices.items()
        if array.dtype == object or 2 * np.count_nonzero(array) > array.size
    ]
    return next((names[0] for names in (list(matrices), variants, dense) if len(names) == 1), None)


def _could_be_faces(array: np.ndarray) -> bool:
    if array.dtype == object:
        return all(cell.dtype.kind in "biuf" for cell in array) and any(map(_could_be_faces, array))
    is_matrix = array.squeeze().ndim >= 2 and array.size >= 2 * _FEWEST_PIXELS
    return is_matrix and array.dtype.kind in "biuf"


def _join_stacks(
    cells: np.ndarray, lists: dict[str, np.ndarray], name: str, may_number: bool
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Join a cell array that has a stack for each person, and repeat their labels to match."""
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
        raise InputError(f"the pictures in {name} differ in size; resize them to one")
    people = np.repeat(np.flatnonzero([cell.size for cell in cells]), sizes)
    spread = {n: each.ravel("F")[people] for n, each in lists.items() if each.size == len(cells)}
    if may_number and not any(each.size in (len(cells), len(people)) for each in lists.values()):
        spread = {"the number of each cell": people + 1}
    return np.concatenate(moved, axis=-1), lists | spread


def _take_spare_value(layout: Layout, end: str | None) -> tuple[Layout, dict[str, np.ndarray]]:
    end = end or label_end(layout.faces)
    if end is None:
        raise InputError(
            f"each face has one value more than its {layout.faces.shape[1] - 1:,} pixels; "
            "say whether the label is the first or the last",
            command="--labels first|last",
        )
    label, pixels = _ENDS[end]
    spare = {f"the {end} value of each": layout.faces[:, label]}
    return replace(layout, faces=layout.faces[:, pixels]), spare
