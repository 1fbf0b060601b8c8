"""The model file as a container: named arrays in an .npz, checksummed, versioned, never pickled."""

import io
import json
import os
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eigenfaces.errors import ModelError, notify
from eigenfaces.io.arrays.npy import read_header
from eigenfaces.io.atomic import FileKind, copy_access, remove_temporaries, starts_with
from eigenfaces.model.figure_folder import erase_figures, figure_folders

FORMAT_VERSION = 4
_VERSION = "eigenfaces_format"
_HEADER_BYTES = 4096
_MOST_INFLATION = 20  # we never compress, but someone may have done so since
_PATIENCE = 5  # seconds of waiting for a lock before saying so

# The version comes first in the archive, so even a model that was cut off is known by it.
_MODEL = FileKind(
    "a model",
    starts_with(rb"PK.{28}" + _VERSION.encode()),
    error=ModelError,
    private=True,
)
check_replaceable = _MODEL.check


class StoredPhoto(NamedTuple):
    """A face's name, and where it came from. An imported model has no paths."""

    name: str
    path: Path | None


class ModelFile:
    """An open model file. Arrays are read one by one, each against its checksum."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.names = {name.removesuffix(".npy") for name in archive.namelist()}

    @property
    def version(self) -> int:
        """The format that the file was written in."""
        return int(self.read(_VERSION, "i", ()))

    def photos(self) -> list[StoredPhoto]:
        """Who is in the file, whatever its format, in the order of the array `faces`."""
        names = self.read_json("description")["names"]
        labels = [names[person] for person in self.read("people", "i", (None,))]
        if "paths" not in self.names:
            return [StoredPhoto(name, None) for name in labels]
        paths = self.read_json("paths")
        return [StoredPhoto(name, Path(path)) for name, path in zip(labels, paths, strict=True)]

    def check_all(self) -> None:
        """Check every array against its checksum."""
        if damaged := self._archive.testzip():
            raise ValueError(f"{damaged} does not match its checksum")

    def checksum(self, name: str) -> int:
        """An array's, without reading it."""
        return self._archive.getinfo(f"{name}.npy").CRC

    def read(
        self, name: str, kinds: str, shape: tuple[int | None, ...] | None = None
    ) -> np.ndarray:
        """Read a read-only array of these dtype kinds and this shape, where None is any."""
        entry = self._archive.getinfo(f"{name}.npy")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is not stored as NumPy stores arrays")
        with self._archive.open(entry) as member:
            array = _as_array(member.read(entry.file_size))  # unlimited, it inflates past its claim
        lengths = zip(array.shape if shape is None else shape, array.shape, strict=True)
        fits = all(wanted in (None, length) for wanted, length in lengths)
        if not fits or array.dtype.kind not in kinds:
            raise ValueError(f"{name} is {array.dtype} of shape {array.shape}")
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"{name} holds NaN or infinity")
        return array

    def place_of(self, name: str) -> tuple[int, int] | None:
        """A new descriptor of the file, and where an array's values start in it.

        None if they are compressed, and on Windows, which cannot replace a file that is held open.
        """
        entry, file = self._archive.getinfo(f"{name}.npy"), self._archive.fp
        if os.name == "nt" or entry.compress_type != zipfile.ZIP_STORED or file is None:
            return None
        with self._archive.open(entry):  # which goes to the start of the member
            read_header(file)
            return os.dup(file.fileno()), file.tell()

    def read_json(self, name: str) -> Any:
        """Read an array of bytes that are JSON."""
        return json.loads(self.read(name, "u", (None,)).tobytes())


def _as_array(content: bytes) -> np.ndarray:
    """A view of a .npy file. `np.load` would copy it, and may stop short of its checksum."""
    header = io.BytesIO(content[:_HEADER_BYTES])
    shape, by_column, dtype = read_header(header)
    values = np.frombuffer(content, dtype, offset=header.tell())
    return values.reshape(shape, order="F" if by_column else "C")


@contextmanager
def reading(path: Path) -> Iterator[ModelFile]:
    """Open a model file. Whatever goes wrong in the block is reported as a fault of the file."""
    try:
        file = open(path, "rb")  # noqa: SIM115 - closed below; its errors need other words
    except FileNotFoundError as error:
        raise ModelError(
            f"there is no model at {path}; train one first",
            command="eigenfaces train --faces FOLDER`, or in the repository "
            "`python scripts/train.py --faces datasets/orl",
        ) from error
    except (OSError, ValueError) as error:
        raise ModelError(
            f"cannot read the model {path}: {_cause(error)}; check the path"
        ) from error
    foreign = f"{path} is not an eigenfaces model; give a file that training made"
    try:
        with file:
            if file.read(2) != b"PK":
                raise ModelError(foreign)
            archive = zipfile.ZipFile(file)
            claimed = sum(member.file_size for member in archive.infolist())
            if claimed > _MOST_INFLATION * os.fstat(file.fileno()).st_size:
                raise ValueError(f"it claims to hold {claimed:,} bytes")
            model_file = ModelFile(archive)
            if _VERSION not in model_file.names:
                raise ModelError(foreign)
            _check_version(path, model_file.version)
            yield model_file
    except ModelError:
        raise
    except MemoryError as error:
        raise ModelError(f"the model {path} does not fit in memory; free some") from error
    except Exception as error:  # zipfile, NumPy and json each have several ways to say "corrupt"
        cause = "it is cut off" if "not a zip file" in str(error) else str(error) or "it ends early"
        raise ModelError(
            f"the model {path} is damaged ({cause}); restore a copy, or train it again",
            command="eigenfaces train --replace",
        ) from error


def photos_held(path: Path) -> Counter[StoredPhoto]:
    """The names and paths of the faces in a model file."""
    with reading(path) as file:
        return Counter(file.photos())


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], *, replace: bool = False) -> None:
    """Write a model file. If anything goes wrong, the old one is left as it was.

    If the old one has a face or name that the new one lacks, its figures are erased first, so
    that they outlive nobody, whenever the program is stopped.
    """
    check_replaceable(path, replace=replace)
    with locked(path), _MODEL.replacing(path, replace=replace) as temporary:
        with zipfile.ZipFile(temporary, "w") as archive:
            for name, array in {_VERSION: np.array(FORMAT_VERSION), **arrays}.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)
        if figure_folders(path) and path.exists() and _drops_any(path, temporary):
            erase_figures(path)


def _drops_any(old: Path, new: Path) -> bool:
    try:
        return bool(photos_held(old) - photos_held(new))
    except ModelError:
        return True


@contextmanager
def locked(path: str | os.PathLike[str]) -> Iterator[None]:
    """Keep other writers of a model waiting. A thread that holds the lock may take it again."""
    from filelock import FileLock, Timeout

    real = Path(os.path.realpath(path))
    lock_file = real.with_name(f".{real.name}.lock")
    # A soft lock would outlive a writer that was killed, and keep all others waiting.
    lock = FileLock(lock_file, is_singleton=True, fallback_to_soft=False)
    with _MODEL.reporting(Path(path)):
        real.parent.mkdir(parents=True, exist_ok=True)
    try:
        try:
            lock.acquire(timeout=_PATIENCE)
        except Timeout:
            notify(f"waiting for another program to finish changing {path}")
            lock.acquire()
    except OSError as error:
        raise ModelError(
            f"cannot write {path}, as {lock_file.name} cannot be locked ({_cause(error)}); "
            "keep the model in a folder that you may write to, on a disk that has file locks"
        ) from error
    try:
        copy_access(real, lock_file, adding=0o600)  # or a root's lock would shut the owner out
        remove_temporaries(real)  # killed writers leave files with faces in them
        yield
    finally:
        lock.release()


def _check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{path} has model format {version}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade eigenfaces to open it"
        )
    if version < 1:
        raise ValueError(f"its format is {version}")


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
