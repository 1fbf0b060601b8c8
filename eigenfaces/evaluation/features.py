"""Samples as real numbers, from an array or a file. Unlike `Faces`, they need not be pictures."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.errors import InputError, notify
from eigenfaces.faces.matrix import Faces, Skipped, number_people
from eigenfaces.io.labels import as_names
from eigenfaces.io.matrices import Labels, NamedMatrix, naming, read_samples, require_finite
from eigenfaces.io.names import natural_key, printable
from eigenfaces.io.pixel_data import holds_numbers
from eigenfaces.runtime.wording import count, some_of


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """Labelled samples, with as much of `Faces` as an evaluation uses.

    Attributes
    ----------
    matrix : float array of shape (n_features, n_samples)
    labels, paths : lists, as for `Faces`
    targets : array of shape (n_samples,)
        The labels as they were given, since a classifier's options may refer to them.
    headings : sequence of str
        The features' names, if a table gave them.
    """

    matrix: np.ndarray
    labels: list[str]
    paths: list[Path]
    targets: np.ndarray
    headings: Sequence[str] = ()
    skipped: ClassVar[tuple[Skipped, ...]] = ()
    alignment: ClassVar[None] = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def names(self) -> list[str]:
        """The people, each once, in natural order."""
        return sorted(set(self.labels), key=natural_key)

    def select(self, which: ArrayLike) -> "Features":
        """Some of the samples, by indices or by a mask."""
        at = np.arange(len(self))[np.asarray(which)]
        labels, paths = [self.labels[i] for i in at], [self.paths[i] for i in at]
        return Features(self.matrix[:, at], labels, paths, self.targets[at])

    def joined(self, other: "Features") -> "Features":
        """These samples, and then others."""
        matrix = np.hstack([self.matrix, other.matrix])
        targets = np.concatenate([self.targets, other.targets], dtype=object)
        return Features(matrix, self.labels + other.labels, self.paths + other.paths, targets)

    def fingerprints(self) -> list[bytes]:
        """Equal digests mean equal samples."""
        return [sha256(sample.tobytes()).digest() for sample in self.matrix.T]


Samples: TypeAlias = Faces | Features


def is_matrix(source: object) -> bool:
    """Whether a source is an array or a file of numbers, and not photos."""
    if isinstance(source, str | os.PathLike):
        return holds_numbers(source, 2)
    return isinstance(source, list) or hasattr(source, "__array__")


def read_features(
    kind: str, source: Any, labels: Labels | None, like: Features | None = None
) -> Features:
    """Read the "faces", "probes" or "strangers". The last two are `like` the first.

    Samples lie along the first axis or, if only that fits, along the last.
    """
    if not is_matrix(source):
        raise InputError(f"the faces are a matrix of features, so give the {kind} as one too")
    is_file = isinstance(source, str | os.PathLike)
    where = os.fspath(source) if is_file else f"the {kind}"
    named = kind != "strangers"
    matrix = read_samples(source, labels if named else [])
    with naming(where):
        rows, targets = _rows(matrix, like, named)
        names = as_names(targets)
    headings = matrix.column_names if len(matrix.column_names) == rows.shape[1] else ()
    if like and headings and sorted(set(headings)) == sorted(like.headings):
        rows = rows[:, number_people(like.headings, headings)]
    if is_file:
        used = f" ({some_of(headings)})" if headings else ""
        size = f"{count(len(rows), 'sample')} of {count(rows.shape[1], 'feature')}"
        notify(printable(f"read {where} as {size}{used}"))
    columns = rows.astype(np.float32 if rows.dtype == np.float32 else float).T
    paths = [Path(f"{where.removeprefix('the ')}#{at + 1}") for at in range(len(rows))]
    return Features(columns, names, paths, np.array(targets), headings)


def _rows(matrix: NamedMatrix, like: Features | None, named: bool) -> tuple[np.ndarray, list[Any]]:
    """A row for each sample, and its label."""
    values = matrix.values
    if values.ndim < 2 or not values.size or values.dtype.kind not in "biuf":
        raise InputError(
            f"expected real numbers of shape (n_samples, n_features), "
            f"not {values.dtype} of shape {values.shape}"
        )
    require_finite(values)
    if matrix.end and values.shape[1] > 1:
        matrix, values = matrix.take_end(values)
    ways = [each.reshape(len(each), -1) for each in (values, np.moveaxis(values, -1, 0))]
    if like and not (ways := [each for each in ways if each.shape[1] == len(like.matrix)]):
        raise InputError(
            f"shape {values.shape} does not hold the {len(like.matrix):,} features that "
            "each of the faces has; compute them alike"
        )
    if not named:
        return ways[0], [f"stranger {at + 1}" for at in range(len(ways[0]))]
    lengths = [each.size for each in matrix.labels.values()]
    rows = next((each for each in ways if len(each) in lengths), ways[0])
    return rows, matrix.choose_labels(len(rows))[1]
