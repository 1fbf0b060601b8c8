"""MATLAB's variables as arrays, from SciPy up to v7 and from h5py for v7.3.

Errors are worded to follow the name of the file or the variable.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, TypeAlias

import numpy as np

from eigenfaces.errors import InputError

# Is told how many bytes are about to be set aside, and may refuse.
Claim: TypeAlias = Callable[[int], None]
# Reads one variable: as an array, or for a struct, as a function for each field.
Reader: TypeAlias = Callable[[Claim], Any]

_OCTAVE = (b"#", b"Octave-1", b"\x89HDF", b"\x1f\x8b")
_MOST_CHANNELS = 4
_NODE_BYTES = 100  # what an empty cell costs
_OBJECT = (
    "is a MATLAB object, such as a string or a table, which only MATLAB can read; "
    "convert it with cellstr or table2array"
)


def readers(file: IO[bytes]) -> Iterator[tuple[str, Reader]]:
    """Each variable's name, and how to read it."""
    from scipy.io import matlab

    if file.read(8).startswith(_OCTAVE):
        raise InputError("is in a form of Octave's own, not MATLAB's; save it again with -v7")
    version = matlab.matfile_version(file)[0]
    if version == 2:
        yield from _hdf5_readers(file)
    elif version == 0:  # v4 has only plain matrices
        yield from ((name, partial(_read, file, name)) for name, _, _ in matlab.whosmat(file))
    else:
        for name, alone in matlab.varmats_from_mat(file):
            if name == "None":  # an older SciPy leaves an object's name in its first field
                name = matlab.loadmat(alone, spmatrix=False)[name][0][0].decode("latin-1")
            if name:
                yield name, partial(_read, alone, name)


def _read(file: IO[bytes], name: str, claim: Claim) -> Any:
    from scipy.io import matlab

    try:
        listed = matlab.whosmat(file, chars_as_strings=False)
    except TypeError:  # an object has no shape to list
        raise InputError(_OBJECT) from None
    shape, kind = next((shape, kind) for each, shape, kind in listed if each == name)
    claim(0 if kind == "sparse" else math.prod(shape) * (1 if kind in ("uint8", "logical") else 8))
    value = _as_array(matlab.loadmat(file, variable_names=[name], spmatrix=False)[name], claim)
    return value.astype(bool) if kind == "logical" else value


def _as_array(value: Any, claim: Claim) -> Any:
    """Make a plain array of what `loadmat` gives, or a function for each field of a struct."""
    if hasattr(value, "toarray"):
        claim(8 * math.prod(value.shape))
        return value.toarray()
    if type(value) is not np.ndarray:
        raise InputError(_OBJECT)
    if value.dtype.names:
        return {name: partial(_as_array, value[name], claim) for name in value.dtype.names}
    if value.dtype == object:
        return _join([_as_array(cell, claim) for cell in value.ravel("F")], value.shape)
    if value.dtype.kind == "U":  # MATLAB pads the rows of a char matrix
        value = np.char.rstrip(value, " ") if value.size else np.array("")
    return value.squeeze()


def _join(cells: list[Any], shape: tuple[int, ...]) -> Any:
    """One array from the cells, which are in MATLAB's order: the first index runs fastest.

    Like cells, up to an image each, are stacked with the cell array's axes last. Others, such as a
    stack of images for each person, stay a list of arrays.
    """
    if len(cells) <= 1:
        return cells[0] if cells else np.empty(0)
    if all(isinstance(cell, dict) and cell.keys() == cells[0].keys() for cell in cells):
        return {
            name: lambda name=name: _join([cell[name]() for cell in cells], shape)
            for name in cells[0]
        }
    if any(isinstance(cell, dict) or cell.dtype == object for cell in cells):
        raise InputError("is a cell array of unlike things; save like arrays in its cells")
    first = cells[0]
    is_stack = first.ndim > 3 or math.prod(first.shape[2:]) > _MOST_CHANNELS
    if is_stack or any(cell.shape != first.shape for cell in cells):
        return np.fromiter(cells, object)
    return np.stack(cells, axis=-1).reshape(first.shape + shape, order="F").squeeze()


def _hdf5_readers(file: IO[bytes]) -> Iterator[tuple[str, Reader]]:
    try:
        import h5py
    except ImportError as error:
        raise InputError(
            "is a MATLAB v7.3 file, which needs the extra eigenfaces[matlab]; "
            "run `pip install h5py`, or save it again with -v7"
        ) from error

    def members(group: Any) -> dict[str, Any]:
        """Those that lie in this file. The contents of cells are kept under #refs#."""
        names = (name for name in group if isinstance(group.get(name, getlink=True), h5py.HardLink))
        return {name: group[name] for name in names if not name.startswith("#")}

    def values(dataset: Any, claim: Claim) -> np.ndarray:
        if dataset.external or dataset.is_virtual:
            raise InputError("points to other files; save it again with -v7")
        claim(dataset.nbytes)
        return dataset[()].T  # HDF5 lists MATLAB's axes in reverse

    def read(node: Any, claim: Claim) -> Any:
        claim(_NODE_BYTES)
        kind = node.attrs.get("MATLAB_class")
        if "MATLAB_object_decode" in node.attrs:
            raise InputError(_OBJECT)
        if "MATLAB_sparse" in node.attrs:
            from scipy.sparse import csc_matrix

            data, rows, starts = (values(members(node)[n], claim) for n in ("data", "ir", "jc"))
            shape = int(node.attrs["MATLAB_sparse"]), len(starts) - 1
            sparse = csc_matrix((data, rows, starts), shape)
            sparse.check_format()
            return _as_array(sparse, claim)
        if isinstance(node, h5py.Group):
            return {name: partial(read, part, claim) for name, part in members(node).items()}
        if node.attrs.get("MATLAB_empty"):
            return np.array("") if kind == b"char" else np.empty(0)
        array = values(node, claim)
        if h5py.check_ref_dtype(node.dtype):
            return _join([read(hdf5[cell], claim) for cell in array.ravel("F")], array.shape)
        if kind == b"char":
            array = np.array(["".join(map(chr, row)) for row in np.atleast_2d(array)])
        return _as_array(array.astype(bool) if kind == b"logical" else array, claim)

    with h5py.File(file) as hdf5:
        yield from ((name, partial(read, node)) for name, node in members(hdf5).items())
