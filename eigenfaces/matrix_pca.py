"""PCA of any matrix in a file, such as gene expression: variances, scores and loadings."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import InputError, collecting_notices, notify
from eigenfaces.io.atomic import MARK, FileKind, is_ours, starts_with
from eigenfaces.io.labels import as_names, is_missing
from eigenfaces.io.matrices import Labels, read_matrix, split_choice, with_labels
from eigenfaces.io.names import natural_key, printable
from eigenfaces.io.tables.numbers import summary_row
from eigenfaces.runtime.wording import count
from eigenfaces.subspace.checks import check_request
from eigenfaces.subspace.pca import fit_pca

_has_our_headings = starts_with(rb"sample,(label,)?component_1[,\r]")  # CSV has no metadata
COMPONENTS = FileKind(
    "a file of components",
    lambda path: is_ours(path) or _has_our_headings(path),
    (".npz", ".csv"),
    InputError,
)
_MOST_LISTED = 8
_FEWEST_PLOTTED = 20  # components, so that a scree plot shows what follows an early cut


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """What `pca` finds: scores = ((samples - mean) / scale) @ loadings.

    Attributes
    ----------
    scores : array of shape (n_samples, n_components)
    loadings : array of shape (n_features, n_components), with orthonormal columns
    eigenvalues, explained : arrays of shape (n_components,)
        Each component's variance, divided by n_samples, and its share of the whole.
    mean, scale : arrays of shape (n_features,)
        The scale is 1 unless the features were standardised.
    sample_names, feature_names : sequences of str
        Numbers from 1, if the file has no names.
    labels : sequence of str
        Each sample's group. Empty if none were given.
    """

    scores: np.ndarray = field(repr=False)
    loadings: np.ndarray = field(repr=False)
    eigenvalues: np.ndarray
    explained: np.ndarray
    mean: np.ndarray = field(repr=False)
    scale: np.ndarray = field(repr=False)
    sample_names: Sequence[str] = field(repr=False)
    feature_names: Sequence[str] = field(repr=False)
    labels: Sequence[str] = field(repr=False)
    # The figures go past the cut: the shares of more components, and the scores on the first two.
    _scree: np.ndarray = field(repr=False)
    _plane: np.ndarray = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What the command line prints in JSON."""
        return {
            "samples": len(self.scores),
            "features": len(self.loadings),
            "components": len(self.eigenvalues),
            "eigenvalues": self.eigenvalues.tolist(),
            "explained": self.explained.tolist(),
        }

    def largest_loadings(self, component: int, top: int = 3) -> list[tuple[str, float]]:
        """The features that weigh most in a component, counted from 0, and their loadings."""
        loadings = self.loadings[:, component]
        largest = np.argsort(-np.abs(loadings), kind="stable")[:top]
        return [(self.feature_names[at], float(loadings[at])) for at in largest]

    def save(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the attributes as .npz, or the scores as .csv. Only `replace` overwrites others."""
        if Path(path).suffix.lower() == ".csv":
            COMPONENTS.write_csv(Path(path), self._table(), replace=replace)
            return
        arrays = {name: x for name, x in vars(self).items() if name[0] != "_" and len(x)}
        with COMPONENTS.writing(Path(path), replace=replace) as file:
            np.savez(file, mark=np.bytes_(MARK), **arrays)

    def _table(self) -> Iterator[Sequence[object]]:
        texts = {"sample": self.sample_names} | ({"label": self.labels} if self.labels else {})
        yield [*texts, *(f"component_{at + 1}" for at in range(len(self.eigenvalues)))]
        for *cells, scores in zip(*texts.values(), self.scores, strict=True):
            yield [*cells, *scores.tolist()]

    def save_figures(self, folder: str | os.PathLike[str], *, replace: bool = False) -> list[Path]:
        """Write scree.png and scores.png, and return their paths."""
        from eigenfaces.faces.matrix import number_people
        from eigenfaces.plots.components import scores_figure, scree_figure
        from eigenfaces.plots.files import FIGURE
        from eigenfaces.plots.style import save

        scree, scores = paths = [Path(folder, "scree.png"), Path(folder, "scores.png")]
        for path in paths:
            FIGURE.check(path, replace=replace)
        save(scree_figure(self._scree, len(self.eigenvalues)), scree, FIGURE, replace=replace)
        kinds = sorted(set(self.labels), key=natural_key)
        groups = number_people(list(self.labels), kinds) if kinds else None
        figure = scores_figure(
            self._plane, self._scree, self.sample_names, groups=groups, group_names=kinds
        )
        save(figure, scores, FIGURE, replace=replace)
        return paths


def pca(
    source: str | os.PathLike[str],
    *,
    samples: str = "rows",
    header: bool | None = None,
    drop: str | Collection[str] = (),
    labels: Labels | None = None,
    standardize: bool = False,
    variance: float | None = None,
    n_components: int | None = None,
) -> PrincipalComponents:
    """Find the principal components of the matrix in a file, with a notice of how it was read.

    Parameters
    ----------
    source : path
        A table, or a .npy, .npz or .mat file. FILE:NAME chooses among several matrices.
    samples : {"rows", "columns"}
    header : bool, optional
        Whether a table's first row names its columns. Needed only if its structure does not show.
    drop : str or several
        Columns of a table to leave out, by heading or by number from 1.
    labels : str, path or sequence, optional
        Each sample's group: a column or variable of the source, which is then not analysed, or a
        file, or the labels themselves.
    standardize : bool
        Bring each feature to unit variance first, which gives the PCA of the correlation matrix.
    variance, n_components
        As for `fit_pca`.
    """
    if samples not in ("rows", "columns"):
        raise InputError(f'samples must be "rows" or "columns", not {samples!r}')
    if not isinstance(source, str | os.PathLike):
        raise InputError("pca takes the path of a file; for a matrix in memory, use fit_pca")
    check_request(variance, n_components)
    drop = [drop] if isinstance(drop, str | int) else drop
    column = labels if isinstance(labels, str) and not split_choice(labels)[0].is_file() else None
    table = read_matrix(source, header=header, drop=list(map(str, drop)), label=column)
    if table.values.ndim != 2:
        raise InputError(
            f"{printable(source)} has shape {table.values.shape}; save a matrix, with two axes"
        )
    left_out = [] if table.name else list(table.others.arrays)
    remarks = "" if table.name or table.column_names else ", with no header"
    if left_out:
        remarks += f"; not analysed: {count(len(left_out), 'column')}{_listed(left_out)}"
    matrix, features, names = table.values, table.row_names, table.column_names
    if samples == "rows":
        matrix, features, names = matrix.T, names, features
    n_features, n_samples = matrix.shape
    if column and samples == "columns" and not table.name:
        problem = f"the samples are in columns, so the column {column} cannot label them"
        raise InputError(printable(f"{problem}; give a file with a line for each sample"))
    if samples == "columns" and names and left_out and (at := summary_row(matrix.T)) is not None:
        raise InputError(
            f"{printable(source)}: the column {printable(names[at])} is the total or the mean of "
            "the others; leave it out, or move it into their midst if it is a sample",
            command=printable(f"--drop {names[at]}"),
        )
    groups: list[str] = []
    if labels is not None:
        origin, given = with_labels(table, labels, samples).choose_labels(n_samples, "sample")
        groups = as_names("no label" if x is None or is_missing(str(x)) else x for x in given)
        remarks += f"; labelled by {printable(origin)}"
    names = () if groups and list(names) == groups else names
    del table
    if n_samples < 2 or not n_features:
        raise InputError(
            f"{printable(source)} has {count(n_samples, 'sample')} in {samples}, of "
            f"{count(n_features, 'feature')}; PCA needs two samples or more",
        )
    notify(
        f"read {printable(source)} as {n_samples:,} samples in {samples}{_listed(names)}, "
        f"of {count(n_features, 'feature')}{_listed(features)}{remarks}"
    )
    features, names = features or _numbered(n_features), names or _numbered(n_samples)
    shift, scale = np.zeros(n_features), np.ones(n_features)
    if standardize:
        matrix = matrix.astype(matrix.dtype if matrix.dtype == np.float32 else float, copy=False)
        shift, scale = _standardize(matrix, features)
    with collecting_notices():
        plotted = fit_pca(matrix, n_components=_FEWEST_PLOTTED)
    scree, plane = plotted.explained, plotted.project(matrix)[:2].T.copy()
    del plotted
    space = fit_pca(matrix, variance=variance, n_components=n_components)
    return PrincipalComponents(
        scores=space.project(matrix).T,
        loadings=space.components,
        eigenvalues=space.eigenvalues,
        explained=space.explained,
        mean=shift + scale * space.mean,
        scale=scale,
        sample_names=names,
        feature_names=features,
        labels=groups,
        _scree=max(space.explained, scree, key=len),
        _plane=plane,
    )


def _standardize(matrix: np.ndarray, features: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Bring each row to unit variance, in place, and return its shift and its scale."""
    # Measured from its first value, a constant feature is exactly zero, and not round-off.
    shift = matrix[:, 0].copy()
    matrix -= shift[:, np.newaxis]
    squares = np.einsum("ij,ij->i", matrix, matrix, dtype=float) / matrix.shape[1]
    scale = np.sqrt(squares - matrix.mean(axis=1, dtype=float) ** 2)
    if len(constant := np.flatnonzero(scale == 0)):
        notify(
            f"{count(len(constant), 'feature')} cannot be standardised, being constant, and so "
            f"will have loadings of 0; the first is {printable(features[int(constant[0])])}"
        )
        scale[constant] = 1
    matrix /= scale[:, np.newaxis]
    return shift, scale


def _listed(names: Sequence[str]) -> str:
    """The first few names, repeats and all, and how many more there are."""
    shown = ", ".join(f"{name:.40}" for name in names[:_MOST_LISTED])
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return printable(f" ({shown}{more})") if names else ""


def _numbered(length: int) -> list[str]:
    return [str(number) for number in range(1, length + 1)]
