"""A large gallery's weights, of which a match by the people's means reads only its candidates'."""

import os
import weakref
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from eigenfaces.errors import ModelError


def checksums_of(weights: np.ndarray) -> np.ndarray:
    """Of each face's weights, as float32."""
    return np.array([zlib.crc32(face.astype("<f4")) for face in weights.T], np.uint32)


class WeightsOnDisk(NDArrayOperatorsMixin):
    """Stands for float32 weights (n_components, n_faces), which lie face by face from `offset`.

    It owns the open `descriptor`, so the model still answers once its file has been replaced.
    """

    def __init__(
        self, path: Path, descriptor: int, offset: int, n_components: int, checksums: np.ndarray
    ) -> None:
        weakref.finalize(self, os.close, descriptor)
        self.shape = n_components, len(checksums)
        self._path, self._descriptor, self._offset = path, descriptor, offset
        self._checksums = checksums

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, which: Any) -> np.ndarray:
        match which:
            case (slice() as rows, np.ndarray() as faces) if faces.ndim == 1:
                return self._read(np.arange(self.shape[1])[faces])[rows]
        return self._whole[which]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self._whole.astype(dtype or np.float32, copy=bool(copy))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **named: Any) -> Any:
        return getattr(ufunc, method)(*(self._whole if x is self else x for x in inputs), **named)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self._whole,)

    @cached_property
    def _whole(self) -> np.ndarray:
        return self._read(np.arange(self.shape[1]))

    def _read(self, faces: np.ndarray) -> np.ndarray:
        rows, size = np.empty((len(faces), len(self)), np.float32), 4 * len(self)
        for row, face in zip(rows, faces.tolist(), strict=True):
            content = os.pread(self._descriptor, size, self._offset + face * size)
            if zlib.crc32(content) != self._checksums[face] or len(content) < size:
                raise ModelError(
                    f"the model {self._path} is damaged, or was written over since it was loaded; "
                    "load it again, or restore a copy"
                )
            row[:] = np.frombuffer(content, "<f4")
        rows.flags.writeable = False
        return rows.T
