"""Figures made of faces: the mean, the eigenfaces and Fisherfaces, a face rebuilt, and a morph.

Each takes a model, or a bare `Subspace` and the (height, width) of its faces. A photo is a path,
bytes, a PIL image or an array; or a face's pixels, in its shape or flat; or a person's name.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from eigenfaces.errors import InputError
from eigenfaces.io.images import ImageSource
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.plots.drawn_space import DrawnSpace, only_drawn
from eigenfaces.plots.grid import Tile, grid_figure
from eigenfaces.plots.style import HEADER, MARGIN, Sheet, about_zero, fitted, look
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.wording import count, share_of_variance
from eigenfaces.subspace.space import Subspace

_MOST_STEPS = 100


@look()
def mean_face_figure(model: Recognizer | Subspace, shape: tuple[int, int] | None = None) -> Figure:
    """Draw the average of the faces that the eigenfaces were fitted to."""
    drawn = DrawnSpace.of(model, shape)
    size = 3.8, fitted(drawn.shape, 3.8, 4.8)[1]
    faces = count(drawn.model.n_fitted, "face") if drawn.model else "the faces"
    subtitle = f"The average of {faces}, pixel by pixel"
    if drawn.model and drawn.model.n_fitted > len(drawn.model.gallery.people):
        subtitle = f"The average of a population of {faces}"  # one photo spans no space of its own
    sheet = Sheet.titled(size[0] + 2 * MARGIN, HEADER + size[1] + MARGIN, "Mean face", subtitle)
    sheet.picture(MARGIN, HEADER, size, drawn.space.mean.reshape(drawn.shape), drawn.greys)
    return sheet


def eigenfaces_figure(
    model: Recognizer | Subspace, shape: tuple[int, int] | None = None, *, top: int = 16
) -> Figure:
    """Draw the first `top` eigenfaces, each with its share of the variance. Mid-grey is zero."""
    whole_number(top, "top", 1)
    drawn = DrawnSpace.of(model, shape)
    space = drawn.space
    shown = min(top, space.n_components)
    tiles = []
    for index in range(shown):
        pixels = space.components[:, index].reshape(drawn.shape)
        caption = f"{index + 1}: {share_of_variance(space.explained[index])}"
        tiles.append(Tile(pixels, about_zero(pixels), caption))
    subtitle = (
        f"{shown} of {count(space.n_components, 'component')}, each with its share of the "
        f"variance: {share_of_variance(space.explained[:shown].sum())} together"
    )
    return grid_figure(f"Eigenfaces{only_drawn(drawn.model)}", subtitle, tiles, most_columns=8)


def fisherfaces_figure(model: Recognizer, *, top: int = 16) -> Figure:
    """Draw the first `top` discriminants of an `lda` or `fisher` model. Mid-grey is zero."""
    whole_number(top, "top", 1)
    drawn = DrawnSpace.of(model, None)
    if not (total := drawn.n_fisherfaces):
        raise InputError(
            "this model has no Fisherfaces; train lda or fisher on several photos of two people"
        )
    images = model.projection.linear.axes.T[: min(top, total)].reshape(-1, *drawn.shape)
    tiles = [Tile(each, about_zero(each), str(number)) for number, each in enumerate(images, 1)]
    subtitle = (
        f"{len(tiles)} of {count(total, 'discriminant')} of the {model.settings.recipe} recipe, "
        "from the one that parts the people best"
    )
    return grid_figure("Fisherfaces", subtitle, tiles, most_columns=8)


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
    drawn = DrawnSpace.of(model, shape)
    if photo is not None:
        face, is_original = drawn.face(photo), True
    elif not drawn.model:
        raise InputError("a Subspace holds no faces; give the one to rebuild as photo=...")
    elif 0 <= index < (n_faces := len(drawn.model.gallery.people)):
        face, is_original = drawn.face(drawn.model.gallery_face(index)), drawn.model.has_faces
    else:
        raise InputError(f"index must be from 0 to {n_faces - 1}, not {index}")
    weights, (black, white) = drawn.space.project(face.reshape(-1)), drawn.greys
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
        rebuilt = drawn.rebuilt(weights[:used])
        error = f"error {np.sqrt(np.mean(np.square(rebuilt - face))) * 255 / (white - black):.1f}"
        caption = count(used, "eigenface") if used else "mean face"
        tiles.append(Tile(rebuilt, drawn.greys, caption, error if is_original else ""))
    subtitle = "The mean face plus a weighted sum of eigenfaces"
    if is_original:
        tiles.append(Tile(face, drawn.greys, "original"))
        subtitle += ", with the RMS error in grey levels"
    return grid_figure("A face, rebuilt", subtitle, tiles, most_columns=6)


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
    drawn = DrawnSpace.of(model, shape)
    faces = drawn.face(first), drawn.face(second)
    start, end = (drawn.space.project(face.reshape(-1)) for face in faces)
    tiles = [Tile(faces[0], drawn.greys, "first face")]
    for share in np.linspace(0, 1, steps):
        between = drawn.rebuilt((1 - share) * start + share * end)
        tiles.append(Tile(between, drawn.greys, f"{share:.0%}"))
    tiles.append(Tile(faces[1], drawn.greys, "second face"))
    subtitle = (
        "Even steps along the straight line between their weights on "
        f"{count(len(start), 'eigenface')}"
    )
    return grid_figure("From one face to another", subtitle, tiles, most_columns=9)


def _steps(n_components: int, most: int) -> list[int]:
    """Up to `most` counts from 0 to `n_components`, closer together where each matters more."""
    steps = [0, 1]
    while steps[-1] < n_components:
        growth = (n_components / steps[-1]) ** (1 / (most - len(steps)))
        steps.append(max(round(steps[-1] * growth), steps[-1] + 1))
    return steps
