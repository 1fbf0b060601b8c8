"""Figures made of faces: the mean, the eigenfaces and Fisherfaces, a face rebuilt, and a morph.

Each takes a model, or a bare `Subspace` and the (height, width) of its faces. A photo is a path,
bytes, a PIL image or an array; or a face's pixels, in its shape or flat; or a person's name.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from eigenfaces.errors import InputError
from eigenfaces.plots.colours import MUTED
from eigenfaces.plots.style import HEADER, MARGIN, SLIDE, Sheet, about_zero, fitted, look
from eigenfaces.plots.subject import Subject
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.wording import count

if TYPE_CHECKING:
    from eigenfaces.io.images import ImageSource
    from eigenfaces.model.recognizer import Recognizer
    from eigenfaces.subspace.space import Subspace

_GAP = 0.12  # inches
_MOST_STEPS = 100


class _Tile(NamedTuple):
    pixels: np.ndarray
    greys: tuple[float, float]
    caption: str
    note: str = ""


@look()
def mean_face_figure(model: Recognizer | Subspace, shape: tuple[int, int] | None = None) -> Figure:
    """Draw the average of the faces that the eigenfaces were fitted to."""
    subject = Subject.of(model, shape)
    size = 3.8, fitted(subject.shape, 3.8, 4.8)[1]
    faces = count(subject.model.n_fitted, "face") if subject.model else "the faces"
    subtitle = f"The average of {faces}, pixel by pixel"
    if subject.model and subject.model.n_fitted > len(subject.model.gallery.people):
        subtitle = f"The average of a population of {faces}"  # one photo spans no space of its own
    sheet = Sheet.titled(size[0] + 2 * MARGIN, HEADER + size[1] + MARGIN, "Mean face", subtitle)
    sheet.picture(MARGIN, HEADER, size, subject.space.mean.reshape(subject.shape), subject.greys)
    return sheet


def eigenfaces_figure(
    model: Recognizer | Subspace, shape: tuple[int, int] | None = None, *, top: int = 16
) -> Figure:
    """Draw the first `top` eigenfaces, each with its share of the variance. Mid-grey is zero."""
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    subject = Subject.of(model, shape)
    space = subject.space
    shown = min(top, space.n_components)
    tiles = []
    for index in range(shown):
        pixels = space.components[:, index].reshape(subject.shape)
        caption = f"{index + 1}: {percent(space.explained[index])}"
        tiles.append(_Tile(pixels, about_zero(pixels), caption))
    subtitle = (
        f"{shown} of {count(space.n_components, 'component')}, each with its share of the "
        f"variance: {percent(space.explained[:shown].sum())} together"
    )
    return _grid("Eigenfaces", subtitle, tiles, most_columns=8)


def fisherfaces_figure(
    model: Recognizer, shape: tuple[int, int] | None = None, *, top: int = 16
) -> Figure:
    """Draw the first `top` discriminants of an `lda` or `fisher` model. Mid-grey is zero."""
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    subject = Subject.of(model, shape)
    if not (total := subject.n_fisherfaces):
        raise InputError(
            "this model has no Fisherfaces; train lda or fisher on several photos of two people"
        )
    images = model.projection.axes.T[: min(top, total)].reshape(-1, *subject.shape)
    tiles = [_Tile(each, about_zero(each), str(number)) for number, each in enumerate(images, 1)]
    subtitle = (
        f"{len(tiles)} of {count(total, 'discriminant')} of the {model.settings.recipe} recipe, "
        "from the one that parts the people best"
    )
    return _grid("Fisherfaces", subtitle, tiles, most_columns=8)


def reconstruction_figure(
    model: Recognizer | Subspace,
    shape: tuple[int, int] | None = None,
    *,
    index: int = 0,
    photo: ImageSource | None = None,
    counts: Sequence[int] | None = None,
) -> Figure:
    """Draw a face rebuilt from more and more eigenfaces: a photo's, or the gallery's at `index`.

    `counts` says how many eigenfaces each step uses. By default they run from none to all.
    """
    subject = Subject.of(model, shape)
    if photo is not None:
        face, is_original = subject.face(photo), True
    elif not subject.model:
        raise InputError("a Subspace holds no faces; give the one to rebuild as photo=...")
    elif 0 <= index < (n_faces := len(subject.model.gallery.people)):
        face, is_original = subject.face(subject.model.gallery_face(index)), subject.model.has_faces
    else:
        raise InputError(f"index must be from 0 to {n_faces - 1}, not {index}")
    weights, (black, white) = subject.space.project(face.reshape(-1)), subject.greys
    if counts is None:
        counts = _steps(len(weights), 11 if is_original else 12)
    if np.ndim(counts) != 1 or not 1 <= len(counts) <= _MOST_STEPS:
        raise InputError(f"counts must be a list of 1 to {_MOST_STEPS} numbers, such as [5, 20]")
    tiles = []
    for used in counts:
        if not isinstance(used, int | np.integer) or not 0 <= used <= len(weights):
            raise InputError(
                f"a face cannot be rebuilt from {used} of {count(len(weights), 'eigenface')}; "
                f"give counts from 0 to {len(weights)}, or fit again with more components"
            )
        rebuilt = subject.rebuilt(weights[:used])
        error = f"error {np.sqrt(np.mean(np.square(rebuilt - face))) * 255 / (white - black):.1f}"
        caption = count(used, "eigenface") if used else "mean face"
        tiles.append(_Tile(rebuilt, subject.greys, caption, error if is_original else ""))
    subtitle = "The mean face plus a weighted sum of eigenfaces"
    if is_original:
        tiles.append(_Tile(face, subject.greys, "original"))
        subtitle += ", with the RMS error in grey levels"
    return _grid("A face, rebuilt", subtitle, tiles, most_columns=6)


def morph_figure(
    model: Recognizer | Subspace,
    first: ImageSource,
    second: ImageSource,
    shape: tuple[int, int] | None = None,
    *,
    steps: int = 5,
) -> Figure:
    """Draw two photos' faces, and `steps` faces whose weights go evenly from one to the other."""
    steps = whole_number(steps, "steps", 2, _MOST_STEPS)
    subject = Subject.of(model, shape)
    faces = subject.face(first), subject.face(second)
    start, end = (subject.space.project(face.reshape(-1)) for face in faces)
    tiles = [_Tile(faces[0], subject.greys, "first face")]
    for share in np.linspace(0, 1, steps):
        between = subject.rebuilt((1 - share) * start + share * end)
        tiles.append(_Tile(between, subject.greys, f"{share:.0%}"))
    tiles.append(_Tile(faces[1], subject.greys, "second face"))
    subtitle = (
        "Even steps along the straight line between their weights on "
        f"{count(len(start), 'eigenface')}"
    )
    return _grid("From one face to another", subtitle, tiles, most_columns=9)


def percent(share: float) -> str:
    """A share of the variance, which is never shown as 0.0%."""
    return f"{share:.1%}" if share >= 0.001 else f"{100 * share:.1g}%"


@look()
def _grid(title: str, subtitle: str, tiles: Sequence[_Tile], most_columns: int) -> Sheet:
    """Lay out pictures of one shape in rows."""
    rows = math.ceil(len(tiles) / most_columns)
    columns = math.ceil(len(tiles) / rows)
    room = (SLIDE[0] - 2 * MARGIN + _GAP) / columns - _GAP
    width, height = fitted(tiles[0].pixels.shape, room, 2.8)
    width = max(width, min(room, 1.4))
    pitch = height + (0.62 if any(tile.note for tile in tiles) else 0.42)
    sheet = Sheet.titled(SLIDE[0], HEADER + rows * pitch + 0.15, title, subtitle)
    for index, (pixels, greys, caption, note) in enumerate(tiles):
        x, y = MARGIN + index % columns * (width + _GAP), HEADER + index // columns * pitch
        sheet.picture(x, y, (width, height), pixels, greys)
        sheet.label(x + width / 2, y + height + 0.22, caption, width=width, ha="center", size=11)
        if note:
            sheet.label(x + width / 2, y + height + 0.42, note, ha="center", size=10, color=MUTED)
    return sheet


def _steps(n_components: int, most: int) -> list[int]:
    """Up to `most` counts from 0 to `n_components`, closer together where each matters more."""
    steps = [0, 1]
    while steps[-1] < n_components:
        growth = (n_components / steps[-1]) ** (1 / (most - len(steps)))
        steps.append(max(round(steps[-1] * growth), steps[-1] + 1))
    return steps
