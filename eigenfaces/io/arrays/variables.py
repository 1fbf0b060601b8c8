"""The named arrays in a NumPy or MATLAB file. Nothing is unpickled."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.io.arrays import matlab
from eigenfaces.io.arrays.npy import read_header
from eigenfaces.io.names import printable
from eigenfaces.runtime.wording import some_of

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
MAX_BYTES = 2 * 10**9

_MOST_INFLATION = 200  # faces stored as doubles compress about tenfold
_ALWAYS_CREDIBLE = 20 * 10**6  # bytes


@dataclass(frozen=True, eq=False)
class Variables:
    """What a file holds.

    Attributes
    ----------
    arrays : arrays of numbers or text, by name. One of dtype object is a MATLAB cell of arrays.
    unread : why each other variable was not read, and the cure, worded to follow its name
    """

    arrays: dict[str, np.ndarray]
    unread: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        shapes = {name: "x".join(map(str, each.shape)) for name, each in self.arrays.items()}
        held = some_of(f"{name} ({shape or 1})" for name, shape in shapes.items())
        unread = [f"{name} {reason}" for name, reason in self.unread.items()]
        return "; ".join([f"the file holds {held or 'no readable array'}", *unread[:3]])


def read_variables(path: Path) -> Variables:
    """Read a .npy, .npz or .mat file. A variable that cannot be read does not stop the others."""
    variables, kind = Variables({}), path.suffix.lower()
    try:
        with path.open("rb") as file:
            budget = _Budget(path.stat().st_size)
            readers = matlab.readers(file) if kind == ".mat" else _numpy_readers(file, path.stem)
            for name, read in readers:
                _add(variables, name, partial(read, budget.claim))
    except InputError as error:
        raise InputError(printable(f"{path} {error}")) from error
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(
            printable(f"{path} cannot be read ({error.strerror}); check it and its permissions")
        ) from error
    except Exception as error:  # each library has several ways to say "corrupt"
        problem = f"is damaged, or is not a {kind} file ({error}); copy or save it again"
        raise InputError(printable(f"{path} {problem}")) from error
    if kind == ".npy" and path.stem in variables.unread:
        raise InputError(printable(f"{path} {variables.unread[path.stem]}"))
    return variables


def _add(variables: Variables, name: str, read: Callable[[], Any]) -> None:
    try:
        value = read()
    except InputError as error:
        variables.unread[name] = str(error)
    except MemoryError:
        variables.unread[name] = "does not fit in memory; save fewer or smaller samples"
    except Exception as error:
        variables.unread[name] = f"is damaged ({error}); copy or save the file again"
    else:
        if isinstance(value, dict):  # a struct, whose fields are called data.fea
            for part, read_part in value.items():
                _add(variables, f"{name}.{part}", read_part)
        else:
            variables.arrays[name] = value


class _Budget:
    """Goes by the headers, to refuse an array before any memory is set aside for it."""

    def __init__(self, stored: int) -> None:
        self._stored, self._claimed = stored, 0

    def claim(self, size: int) -> None:
        total = self._claimed + size
        if total > max(_MOST_INFLATION * self._stored, _ALWAYS_CREDIBLE):
            raise InputError(
                f"claims to hold {size:,} bytes, in a file of only {self._stored:,}; "
                "copy the file again, or save it in full and without compression"
            )
        if total > MAX_BYTES:
            raise InputError(
                f"brings the file to {total:,} bytes, and the limit is {MAX_BYTES:,}; "
                "save fewer or smaller samples, as uint8"
            )
        self._claimed = total


def _numpy_readers(file: IO[bytes], stem: str) -> Iterator[tuple[str, matlab.Reader]]:
    if file.read(2) != b"PK":
        yield stem, partial(_read_npy, file)
        return
    archive = zipfile.ZipFile(file)
    for name in archive.namelist():
        if name.endswith(".npy"):
            yield name.removesuffix(".npy"), partial(_read_npy, archive.open(name))


def _read_npy(file: IO[bytes], claim: matlab.Claim) -> np.ndarray:
    file.seek(0)
    header = read_header(file)
    if header.dtype.hasobject:
        raise InputError("is pickled, so it was not read; save text with .astype(str)")
    claim(abs(header.nbytes))
    file.seek(0)
    return np.lib.format.read_array(file)
