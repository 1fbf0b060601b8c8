"""How faces lie in a matrix: stacked, in rows or in columns. Its shape and its labels decide."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenfaces.errors import InputError

_SMALLEST_SIDE = 4
_MOST_ELONGATED = 3  # a face's longer side, over its shorter
_PLAINLY = 1.2  # the largest `misfit` of upright faces; from scripts/learning/pixel_order.py


@dataclass(frozen=True, eq=False)
class Layout:
    """One way to read a matrix.

    Attributes
    ----------
    faces : array of shape (n_samples, n_values), or a stack of images
    place : {"stacked", "in rows", "in columns"}
    shape : (height, width) of a face, or None for flattened faces of no known size
    grid : () or the lengths of two axes, such as people and photos, that `faces` runs through
    grid_order : {"C", "F"}
        Whether the second of those axes runs fastest, as in NumPy, or the first, as in MATLAB.
    """

    faces: np.ndarray
    place: str
    shape: tuple[int, int] | None
    grid: tuple[int, ...] = ()
    grid_order: Literal["C", "F"] = "C"

    def label_each(self, labels: np.ndarray) -> np.ndarray | None:
        """A label for each face, from one for each face or one for each along an axis of people."""
        labels = np.atleast_1d(labels.squeeze())
        if labels.shape in ((len(self.faces),), self.grid):
            return labels.ravel(self.grid_order)
        if labels.ndim > 1 or self.grid.count(len(labels)) != 1:
            return None
        return labels[np.indices(self.grid)[self.grid.index(len(labels))]].ravel(self.grid_order)


def find_layout(
    matrix: np.ndarray,
    counts: Collection[int],
    shape: tuple[int, int] | None,
    *,
    from_matlab: bool,
    in_rows: bool,
) -> Layout:
    """The one reading that fits `counts`, the lengths of the labels, and the user's `shape`.

    Flattened faces may have one value more than they have pixels.
    """
    layouts = list(_layouts(matrix, shape, from_matlab))[: 1 if in_rows else None]
    counted = [each for each in layouts if {len(each.faces), *each.grid} & set(counts)]
    layouts = counted or layouts
    sized = [each for each in layouts if shape and each.shape == shape]
    # Without labels or a size, 400 faces of 92 x 112 could pass for 10,304 of 20 x 20.
    fitting = sized or [
        each
        for each in layouts
        if each.shape and (counted or in_rows or each.faces.ndim > 2 or _is_wide(each.faces))
    ]
    if not fitting:
        wanted = f"are not {shape[1]}x{shape[0]}" if shape else "have no known size"
        raise InputError(
            f"the faces in shape {matrix.shape} {wanted}; "
            "save them as (n_samples, height, width), or give their size",
            command="--size WxH",
        )

    def merit(each: Layout) -> tuple[bool, bool, bool]:
        """A label for each face counts most, then one axis of faces, then square faces."""
        return len(each.faces) in counts, not each.grid, len(set(each.shape or ())) == 1

    best, *others = sorted(fitting, key=merit, reverse=True)
    if matrix.ndim == 2 and merit(best) in map(merit, others):
        raise InputError(
            f"the faces could be the rows or the columns of shape {matrix.shape}; "
            "save them as (n_samples, height, width)"
        )
    return best  # of stacks, that which is the format's custom


def unflatten(rows: np.ndarray, shape: tuple[int, int], order: str) -> np.ndarray:
    """Images of shape (n_samples, height, width), from pixels that run by "rows" or "columns"."""
    if order == "rows":
        return rows.reshape(-1, *shape)
    return rows.reshape(-1, *shape[::-1]).swapaxes(1, 2)


def require_upright(rows: np.ndarray, shape: tuple[int, int], order: str) -> None:
    """Ask for the order if the format's custom would turn square faces, or scramble others."""
    mean, (height, width) = rows.mean(axis=0, dtype=float), shape
    other = "columns" if order == "rows" else "rows"
    if misfit(mean, shape, order) > _PLAINLY:
        raise InputError(
            f"flattened by {order}, faces of {width}x{height} seem "
            f"{'to lie on their sides' if height == width else 'scrambled'}; "
            "give the order of their pixels",
            command=f"--pixel-order {other}",
            or_else=[f"--pixel-order {order}" if height == width else f"--size {height}x{width}"],
        )


def misfit(face: np.ndarray, shape: tuple[int, int], order: str) -> float:
    """How many times as lopsided, or as rough, a flattened face is in this order as otherwise."""
    fault = _lopsidedness if shape[0] == shape[1] else _roughness
    faults = {each: fault(unflatten(face, shape, each)[0]) for each in ("rows", "columns")}
    return faults.pop(order) / max(*faults.values(), 1e-9)


def _lopsidedness(face: np.ndarray) -> float:
    """How unlike its mirror image it is, by its level edges, which a light at one side spares."""
    edges = np.diff(face, axis=0)
    return float(np.abs(edges - np.fliplr(edges)).sum() / (np.abs(edges).sum() or 1))


def _roughness(face: np.ndarray) -> float:
    return sum(float(np.abs(np.diff(face, axis=axis)).mean()) for axis in (0, 1))


def _layouts(
    matrix: np.ndarray, shape: tuple[int, int] | None, from_matlab: bool
) -> Iterator[Layout]:
    """Each way in which the first or last axis, or the first or last two, could count faces."""
    order: Literal["C", "F"] = "F" if from_matlab else "C"
    ends = [("in rows", (0, 1)), ("in columns", (-2, -1))][:: -1 if from_matlab else 1]
    for place, axes in ends:
        if layout := _layout(np.moveaxis(matrix, 0 if axes[0] == 0 else -1, 0), place, shape):
            yield layout
    for place, axes in ends if matrix.ndim > 2 else ():
        cells = np.moveaxis(matrix, axes, (0, 1))
        if layout := _layout(cells.reshape(-1, *cells.shape[2:], order=order), place, shape):
            yield replace(layout, grid=cells.shape[:2], grid_order=order)


def _layout(faces: np.ndarray, place: str, shape: tuple[int, int] | None) -> Layout | None:
    """The faces along the first axis, if they could be any."""
    if faces.ndim == 2:
        length = faces.shape[1]
        side = math.isqrt(length)
        sizes = [each for each in (shape, (side, side)) if each and min(each) >= _SMALLEST_SIDE]
        return Layout(
            faces, place, next((s for s in sizes if length - math.prod(s) in (0, 1)), None)
        )
    if faces.ndim == 4 and faces.shape[1] in (1, 3):  # channels first, as in PyTorch
        faces = np.moveaxis(faces, 1, -1)
    height, width, *channels = faces.shape[1:]
    short, long = sorted((height, width))
    if short < max(_SMALLEST_SIDE, long / _MOST_ELONGATED) or channels not in ([], [1], [3], [4]):
        return None
    return Layout(faces, "stacked", (height, width))


def _is_wide(faces: np.ndarray) -> bool:
    return len(faces) <= faces.shape[1]
