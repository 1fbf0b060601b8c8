"""The model file of OpenCV's EigenFaceRecognizer, read and written by cv2.FileStorage.

FileStorage works in memory here and Python handles the file, so that any path can be opened on
any system, and a file is written whole or not at all.
"""

import gzip
import html
import json
import math
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from eigenfaces.errors import InputError, ModelError, notify
from eigenfaces.io.atomic import MARK, FileKind
from eigenfaces.io.names import printable

_SYNTAXES = {".yml": ".yml", ".yaml": ".yml", ".xml": ".xml", ".json": ".json"}
_WRAPPER = "opencv_eigenfaces"
_OTHER_MODELS = {"opencv_fisherfaces": "a Fisherfaces", "opencv_lbphfaces": "an LBPH"}
_HEAD_BYTES = 256
_LONGEST_NAME = 500  # of a name that has to be changed; OpenCV's strings end at 4,096 bytes
_NO_LIMIT = sys.float_info.max
_OPENCV_ERRORS = cv2.error, SystemError  # a constructor's cv2.error arrives inside a SystemError


@dataclass(frozen=True, eq=False)
class OpenCVModel:
    """What the file holds.

    Attributes
    ----------
    mean : float array of shape (n_pixels,)
    eigenvectors : float array of shape (n_pixels, n_components)
    eigenvalues : float array of shape (n_components,)
    projections : float array of shape (n_components, n_faces)
    labels : int array of shape (n_faces,)
    names : dict from label to text
        Some labels may have none.
    threshold : float
        A Euclidean distance, or infinity.
    shape : (height, width) or None
        OpenCV does not record it. We do, in nodes that OpenCV ignores.
    """

    mean: np.ndarray
    eigenvectors: np.ndarray
    eigenvalues: np.ndarray
    projections: np.ndarray
    labels: np.ndarray
    names: dict[int, str]
    threshold: float
    shape: tuple[int, int] | None


def read_opencv(path: Path) -> OpenCVModel:
    """Read YAML, XML or JSON, gzipped or not, and check that the parts fit together."""
    text = _read_text(path)
    if text.lstrip()[:1] not in ("%", "<", "{"):
        raise _foreign(path)
    try:
        storage = _parse(text)
        return _read_nodes(_model_node(storage, path))
    except (*_OPENCV_ERRORS, ValueError) as error:
        cause = str(error) if isinstance(error, ValueError) else "it is cut off, or ill-formed"
        raise _damaged(path, cause) from error


def write_opencv(model: OpenCVModel, path: Path, *, replace: bool = False) -> None:
    """Write in the syntax that the extension names. Only `replace` overwrites a file not ours."""
    syntax, zipped = _syntax_of(path)
    kind = FileKind("an export", _is_marked, error=ModelError, private=True)
    with kind.writing(path, replace=replace) as file:
        storage = _writer(syntax)
        with _struct(storage, _WRAPPER, cv2.FILE_NODE_MAP):
            storage.write("generator", MARK)  # OpenCV ignores it, and drops it when it saves
            _write_nodes(storage, model, syntax)
        content = storage.releaseAndGetString().encode()
        file.write(gzip.compress(content, compresslevel=1, mtime=0) if zipped else content)


def _read_text(path: Path) -> str:
    try:
        content = _read_bytes(path)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _damaged(path, "it cannot be unzipped") from error
    except OSError as error:
        cause = str(error.strerror or error).lower()
        raise ModelError(f"cannot read {path}: {cause}; check the path") from error
    if b"\0" in content:
        raise _foreign(path)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        notify(f"{path} is not all UTF-8, so some letters of its names are lost")
        return content.decode("utf-8-sig", "replace")


def _read_bytes(path: Path, size: int = -1) -> bytes:
    with open(path, "rb") as file:
        zipped = file.peek(2).startswith(b"\x1f\x8b")
        return gzip.GzipFile(fileobj=file).read(size) if zipped else file.read(size)


def _parse(text: str) -> cv2.FileStorage:
    """Its nodes are valid only while the result is kept."""
    return cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)


def _model_node(storage: cv2.FileStorage, path: Path) -> cv2.FileNode:
    if not storage.root().isMap():
        raise _foreign(path)
    first = storage.getFirstTopLevelNode()
    if kind := _OTHER_MODELS.get(first.name()):
        raise ModelError(
            f"{path} is {kind} model, and only EigenFaceRecognizer's can be imported; "
            "train a model from the photos instead"
        )
    for node in (first, storage.root()):  # old releases wrote no wrapper
        if first.name() == _WRAPPER or (node.isMap() and node.getNode("projections").isSeq()):
            return node
    raise _foreign(path)


def _read_nodes(node: cv2.FileNode) -> OpenCVModel:
    mean = _vector(node.getNode("mean"), "mean")
    eigenvalues = _vector(node.getNode("eigenvalues"), "eigenvalues")
    eigenvectors = _matrix(node.getNode("eigenvectors"), "eigenvectors")
    rows = [_vector(each, "projections") for each in _items(node.getNode("projections"))]
    labels = _vector(node.getNode("labels"), "labels")
    if eigenvectors.shape != (len(mean), len(eigenvalues)):
        raise ValueError(
            f"it has {len(mean)} pixels and {len(eigenvalues)} eigenvalues, but eigenvectors of "
            f"shape {eigenvectors.shape}"
        )
    if any(len(row) != len(eigenvalues) for row in rows):
        raise ValueError(f"not every projection has {len(eigenvalues)} weights")
    if len(labels) != len(rows):
        raise ValueError(f"it has {len(labels)} labels for {len(rows)} projections")
    if (labels != np.rint(labels)).any() or np.abs(labels).max() > 2**31:
        raise ValueError("its labels are not 32-bit integers")
    height, width = node.getNode("face_height"), node.getNode("face_width")
    shape = (int(height.real()), int(width.real())) if height.isInt() and width.isInt() else None
    if shape and math.prod(shape) != len(mean):
        raise ValueError(f"it has {len(mean)} pixels, but faces of {shape[1]}x{shape[0]}")
    return OpenCVModel(
        mean=mean,
        eigenvectors=eigenvectors,
        eigenvalues=eigenvalues,
        projections=np.array(rows).T,
        labels=labels.astype(np.int64),
        names=dict(_name(each) for each in _items(node.getNode("labelsInfo"))),
        threshold=_threshold(node.getNode("threshold")),
        shape=shape,
    )


def _matrix(node: cv2.FileNode, name: str) -> np.ndarray:
    matrix = node.mat() if node.isMap() else None
    if matrix is None or not matrix.size:
        raise ValueError(f"it has no {name}")
    if not np.isfinite(matrix).all():
        raise ValueError(f"there is NaN or infinity in its {name}")
    return matrix.astype(np.float64)


def _vector(node: cv2.FileNode, name: str) -> np.ndarray:
    matrix = _matrix(node, name)
    if matrix.size != max(matrix.shape):
        raise ValueError(f"its {name} should be one row or column, not of shape {matrix.shape}")
    return matrix.reshape(-1)


def _items(node: cv2.FileNode) -> list[cv2.FileNode]:
    return [node.at(index) for index in range(node.size())] if node.isSeq() else []


def _name(entry: cv2.FileNode) -> tuple[int, str]:
    if not (entry.isMap() and entry.getNode("label").isInt()):
        raise ValueError("an entry of labelsInfo has no label")
    value = entry.getNode("value")
    return int(entry.getNode("label").real()), value.string() if value.isString() else ""


def _threshold(node: cv2.FileNode) -> float:
    if node.isNone():
        return math.inf
    if not ((node.isInt() or node.isReal()) and node.real() >= 0):
        raise ValueError("its threshold is not a distance")
    return node.real() if 0 < node.real() < _NO_LIMIT else math.inf  # OpenCV ignores a 0


def _syntax_of(path: Path) -> tuple[str, bool]:
    zipped = path.suffix.lower() == ".gz"
    extension = Path(path.stem if zipped else path.name).suffix.lower()
    if extension not in _SYNTAXES:
        raise InputError(
            f"OpenCV's syntax cannot be told from the name {path}; "
            "end it in .yml, .xml or .json, and add .gz to compress it"
        )
    return _SYNTAXES[extension], zipped


def _is_marked(path: Path) -> bool:
    with suppress(gzip.BadGzipFile, EOFError, zlib.error):
        return MARK.encode() in _read_bytes(path, _HEAD_BYTES)
    return False


def _writer(syntax: str) -> cv2.FileStorage:
    return cv2.FileStorage(syntax, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)


@contextmanager
def _struct(storage: cv2.FileStorage, name: str, kind: int) -> Iterator[None]:
    storage.startWriteStruct(name, kind)
    yield
    storage.endWriteStruct()


def _write_nodes(storage: cv2.FileStorage, model: OpenCVModel, syntax: str) -> None:
    def write_matrix(name: str, matrix: np.ndarray, dtype: type = np.float64) -> None:
        # Always 2-D: OpenCV 5 has a form of its own for one dimension.
        storage.write(name, np.ascontiguousarray(matrix, dtype))

    storage.write("threshold", min(model.threshold, _NO_LIMIT))
    storage.write("num_components", len(model.eigenvalues))
    write_matrix("mean", model.mean[np.newaxis])
    write_matrix("eigenvalues", model.eigenvalues[:, np.newaxis])
    write_matrix("eigenvectors", model.eigenvectors)
    with _struct(storage, "projections", cv2.FILE_NODE_SEQ):
        for weights in model.projections.T:
            write_matrix("", weights[np.newaxis])
    write_matrix("labels", model.labels[:, np.newaxis], np.int32)
    with _struct(storage, "labelsInfo", cv2.FILE_NODE_SEQ):
        for label, name in sorted(model.names.items()):
            with _struct(storage, "", cv2.FILE_NODE_MAP):
                storage.write("label", label)
                storage.write("value", _spelling(name, syntax))
    if model.shape:
        storage.write("face_height", model.shape[0])
        storage.write("face_width", model.shape[1])


def _spelling(name: str, syntax: str) -> str:
    """What to hand FileStorage so that this name, or failing that one like it, is read back."""
    for text in (name, printable(name)[:_LONGEST_NAME]):
        # FileStorage copies what is already in quotes. Its own quoting misses `true` and `'Al'`.
        escaped = html.escape(text) if syntax == ".xml" else json.dumps(text, ensure_ascii=False)
        for spelling in (f'"{escaped}"' if syntax == ".xml" else escaped, text):
            if _read_back(spelling, syntax) == text:
                if text != name:
                    notify(f"OpenCV's file cannot hold one name as it is, so it is written {text}")
                return spelling
    notify(f"OpenCV's file cannot hold the name {name}, so that label has none")
    return ""


def _read_back(spelling: str, syntax: str) -> str | None:
    with suppress(*_OPENCV_ERRORS, UnicodeError):
        writer = _writer(syntax)
        writer.write("value", spelling)
        reader = _parse(writer.releaseAndGetString())
        return reader.getNode("value").string()
    return None


def _foreign(path: Path) -> ModelError:
    return ModelError(
        f"{path} is not an OpenCV eigenfaces model; give a file that "
        "cv2.face.EigenFaceRecognizer's write() made"
    )


def _damaged(path: Path, cause: str) -> ModelError:
    return ModelError(f"the OpenCV model {path} is damaged ({cause}); write or copy it again")
