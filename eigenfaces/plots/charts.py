"""Charts of a face space: its variance, what it cannot rebuild, and where the gallery lies in it.

Each but `errors_figure` also takes a bare `Subspace`. They show no face, and take a `shape`
only so that all figure functions can be called alike.
"""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, MaxNLocator, PercentFormatter

from eigenfaces.errors import InputError
from eigenfaces.faces.matrix import Faces, number_people
from eigenfaces.features.extractors import pixel_features
from eigenfaces.model.probes import as_images
from eigenfaces.plots.colours import BLUE, FAINT, ORANGE, SERIES
from eigenfaces.plots.portraits import percent
from eigenfaces.plots.style import HEADER, MARGIN, SLIDE, Sheet, look, write
from eigenfaces.plots.subject import space_of
from eigenfaces.runtime.wording import count
from eigenfaces.subspace.gram import gram_matrix

if TYPE_CHECKING:
    from eigenfaces.model.recognizer import Recognizer
    from eigenfaces.subspace.space import Subspace

_WIDTH, _HEIGHT = SLIDE
_MOST_FOR_VARIANCE = 2000  # faces; the work grows with the cube of their number
_MOST_POINTS = 5000
_MARKERS = "os^Dv"


def variance_figure(model: Recognizer | Subspace, shape: tuple[int, int] | None = None) -> Figure:
    """Draw the share of the variance against the number of components, and mark the cut."""
    space, owner = space_of(model)
    return _variance_chart(space, *_shares_beyond_cut(owner))


@look()
def eigenvalues_figure(
    model: Recognizer | Subspace, shape: tuple[int, int] | None = None
) -> Figure:
    """Draw the eigenvalues, kept and dropped, on a logarithmic scale: a scree plot."""
    space, owner = space_of(model)
    (beyond, sampled), cut = _shares_beyond_cut(owner), space.n_components
    sheet, axes = _against_components("Eigenvalues", "The faces' variance along each eigenface")
    dots = "o" if cut + len(beyond) <= 30 else ""
    axes.plot(np.arange(cut) + 1, space.eigenvalues, color=BLUE, marker=dots, label="kept")
    if len(beyond):
        places, values = np.arange(len(beyond)) + cut + 1, beyond * space.total_variance
        axes.plot(places, values, color=FAINT, marker=dots, label=_dropped(sampled))
        axes.legend(loc="upper right")
    axes.set(xlim=0, yscale="log", xlabel="Component", ylabel="Eigenvalue")
    axes.yaxis.set_major_formatter(LogFormatter())
    axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
    return sheet


@look()
def errors_figure(
    model: Recognizer | Subspace,
    shape: tuple[int, int] | None = None,
    *,
    faces: Faces | np.ndarray | None = None,
) -> Figure:
    """Draw the RMS error of rebuilt faces against the number of components.

    One curve is of the enrolled faces. Another is of those among `faces` that are not enrolled:
    they are `Faces`, or an array (n_samples, height, width), aligned as the model's are.
    """
    space, owner = space_of(model)
    if not owner:
        raise InputError("a Subspace holds no training faces; give a model")
    groups = {"training face": owner.faces.images}
    if faces is not None:
        images = as_images(faces.images if isinstance(faces, Faces) else faces, owner.shape)
        enrolled = {image.tobytes() for image in owner.faces.images}
        groups["new face"] = images[[image.tobytes() not in enrolled for image in images]]
        if not len(groups["new face"]):
            raise InputError("none of the faces is new; give photos that are not enrolled")
    subtitle = "How far faces lie from what the first components rebuild of them"
    sheet, axes = _against_components("Reconstruction error", subtitle)
    for (kind, images), colour in zip(groups.items(), (BLUE, ORANGE), strict=False):
        matrix = _pixels(owner, images[_spread(np.arange(len(images)), _MOST_FOR_VARIANCE)])
        # What k components miss is what all of them miss, and the weights after the k-th.
        missed = np.mean(space.distance_from_space(matrix) ** 2)
        squares = np.append(np.mean(space.project(matrix) ** 2, axis=1), missed)
        errors = np.sqrt(np.cumsum(squares[::-1])[::-1] / len(matrix))
        axes.plot(errors, color=colour, label=count(matrix.shape[1], kind))
    axes.set(xlim=0, ylim=0, ylabel="RMS error in grey levels")
    axes.legend(loc="upper right")
    return sheet


def gallery_figure(
    model: Recognizer | Subspace,
    shape: tuple[int, int] | None = None,
    *,
    faces: Faces | None = None,
) -> Figure:
    """Draw the enrolled faces, or these, on the first two eigenfaces, with a few people marked."""
    space, owner = space_of(model)
    if faces is not None:
        names = tuple(dict.fromkeys(faces.labels))
        people = number_people(faces.labels, list(names))
    elif owner:
        names, people = owner.names, owner.gallery.people
    else:
        raise InputError("a Subspace holds no faces; give the ones to place in it as faces=...")
    marked = people < len(SERIES)
    chosen = np.union1d(
        _spread(np.flatnonzero(marked), _MOST_POINTS // 5),
        _spread(np.flatnonzero(~marked), _MOST_POINTS),
    )
    plane = space.truncate(min(space.n_components, 2))
    points = np.zeros((2, len(chosen)))  # with only one component, the second row stays zero
    if faces is not None:
        points[: plane.n_components] = plane.project(_pixels(owner, faces.images[chosen]))
    elif owner:
        points[: plane.n_components] = _enrolled_weights(owner, plane, chosen)
    shown = count(len(people), "face")
    if len(chosen) < len(people):
        shown = f"{len(chosen):,} of {shown}"
    return _gallery_chart(points, people[chosen], names, space.explained, shown)


@look()
def _variance_chart(space: Subspace, beyond: np.ndarray, sampled: int) -> Sheet:
    cut, kept = space.n_components, np.cumsum([0, *space.explained])
    subtitle = "The share of the faces' variance that the first components hold"
    sheet, axes = _against_components("Variance explained", subtitle)
    last = cut + len(beyond)
    dots = "o" if last <= 30 else ""
    axes.fill_between(range(cut + 1), kept, color=BLUE, alpha=0.1, linewidth=0)
    axes.plot(kept, color=BLUE, marker=dots, label="kept", zorder=3, clip_on=False)
    if len(beyond):
        dropped = kept[-1] + np.cumsum([0, *beyond])
        axes.plot(range(cut, last + 1), dropped, color=FAINT, marker=dots, label=_dropped(sampled))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.1), frameon=True, edgecolor="none")
    axes.plot([0, cut, cut], [kept[-1], kept[-1], 0], "--", color=ORANGE, linewidth=1.3)
    axes.plot(cut, kept[-1], "o", color=ORANGE, markersize=9, zorder=4, clip_on=False)
    words = f"{count(cut, 'component')}: {space.variance:.1%}"
    if cut < 0.6 * last:
        axes.text(cut + 0.015 * last, max(kept[-1] - 0.08, 0.01), words, color=ORANGE, size=14)
    else:
        axes.text(cut - 0.015 * last, 0.04, words, color=ORANGE, size=14, ha="right")
    axes.set(xlim=(0, 1.02 * last), ylim=(0, 1.03), ylabel="Variance")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return sheet


@look()
def _gallery_chart(
    points: np.ndarray, owners: np.ndarray, names: tuple[str, ...], shares: np.ndarray, faces: str
) -> Sheet:
    (x, y), whose = points, count(len(names), "person", "people")
    subtitle = f"{faces} of {whose}, placed by their weights on the first eigenfaces"
    sheet = Sheet.titled(_WIDTH, _HEIGHT, "The gallery in face space", subtitle)
    axes = sheet.chart(1.4, HEADER + 0.1, 6.2, _HEIGHT - HEADER - 0.95)
    labels = list(names[: len(SERIES)])
    for person, colour, marker in zip(range(len(labels)), SERIES, cycle(_MARKERS)):
        own = owners == person
        axes.plot(x[own], y[own], marker, color=colour, markersize=8, mec="white", mew=0.6)
    if (others := owners >= len(labels)).any():
        size = 5 if others.sum() < 1000 else 2.5
        axes.plot(x[others], y[others], "o", color=FAINT, markersize=size, mew=0, zorder=1)
        labels.append(count(len(names) - len(labels), "other"))
    # The names are filled in afterwards, because a legend hides any that starts with "_".
    legend = axes.legend(
        axes.lines, ["name"] * len(labels), loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0
    )
    for entry, label in zip(legend.get_texts(), labels, strict=True):
        write(entry, label, width=1.7)
    _label_components(axes, shares)
    return sheet


def _against_components(title: str, subtitle: str) -> tuple[Sheet, Axes]:
    sheet = Sheet.titled(_WIDTH, _HEIGHT, title, subtitle)
    axes = sheet.chart(1.25, HEADER + 0.1, _WIDTH - 1.25 - MARGIN, _HEIGHT - HEADER - 0.95)
    axes.set_xlabel("Components")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return sheet, axes


def _dropped(sampled: int) -> str:
    return f"dropped (estimated from {sampled:,} faces)" if sampled else "dropped"


def _pixels(model: Recognizer | None, images: np.ndarray) -> np.ndarray:
    """Faces as the columns that the face space takes."""
    return pixel_features(model.normalised(images) if model else images)


def _shares_beyond_cut(model: Recognizer | None) -> tuple[np.ndarray, int]:
    """The dropped components' shares of the variance, and the sample's size if it took a sample."""
    if not model or not model.has_faces or (rest := 1 - model.space.variance) < 1e-9:
        return np.empty(0), 0
    # A sample as large as the fit's has as many components, so its curve ends in the same place.
    chosen = _spread(np.arange(len(model.faces)), min(model.n_fitted, _MOST_FOR_VARIANCE))
    values = np.linalg.eigvalsh(gram_matrix(_pixels(model, model.faces.images[chosen])))[::-1]
    values = values[values > 1e-10 * values[0]][model.space.n_components :]
    exact = len(chosen) == len(model.faces) == model.n_fitted
    return rest * values / (values.sum() or 1), 0 if exact else len(chosen)


def _enrolled_weights(model: Recognizer, plane: Subspace, chosen: np.ndarray) -> np.ndarray:
    if model.matches_eigenfaces or not model.has_faces:
        return model.gallery.weights[:2, chosen]
    return plane.project(_pixels(model, model.faces.images[chosen]))


def _label_components(axes: Axes, shares: np.ndarray) -> None:
    axes.set_xlabel(f"Eigenface 1 ({percent(shares[0])} of the variance)")
    if len(shares) > 1:
        axes.set_ylabel(f"Eigenface 2 ({percent(shares[1])})")
    else:
        axes.set(ylabel="There is no second eigenface", yticks=[])


def _spread(indices: np.ndarray, most: int) -> np.ndarray:
    """All the indices, or a seeded sample of `most` of them, in order."""
    if len(indices) <= most:
        return indices
    return np.sort(np.random.default_rng(0).choice(indices, most, replace=False))
