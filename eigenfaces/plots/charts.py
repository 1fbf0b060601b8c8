"""Charts of a face space: its variance, what it cannot rebuild, and where the gallery lies in it.

Each but the errors also takes a bare `Subspace`. They show no face, and take a `shape`
only so that all figure functions can be called alike.
"""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from eigenfaces.errors import InputError
from eigenfaces.faces.matrix import Faces, number_people
from eigenfaces.features.extractors import pixel_features
from eigenfaces.model.probes import as_images
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.plots.colours import BLUE, FAINT, ORANGE, SERIES
from eigenfaces.plots.components import MOST_DOTS, against_components, scores_figure, scree_figure
from eigenfaces.plots.drawn_space import only_drawn, space_of
from eigenfaces.plots.style import Sheet, look
from eigenfaces.runtime.wording import count
from eigenfaces.subspace.gram import gram_matrix
from eigenfaces.subspace.space import Subspace

_MOST_FOR_VARIANCE = 2000  # faces; the work grows with the cube of their number
_MOST_POINTS = 5000


def variance_figure(model: Recognizer | Subspace, shape: tuple[int, int] | None = None) -> Figure:
    """Draw the share of the variance against the number of components, and mark the cut."""
    space, owner = space_of(model)
    return _variance_chart(space, *_shares_beyond_cut(owner))


def eigenvalues_figure(
    model: Recognizer | Subspace, shape: tuple[int, int] | None = None
) -> Figure:
    """Draw the eigenvalues, kept and dropped, on a logarithmic scale: a scree plot."""
    space, owner = space_of(model)
    beyond, sampled = _shares_beyond_cut(owner)
    shares, total = np.append(space.explained, beyond), space.total_variance
    return scree_figure(shares, space.n_components, total=total, dropped=_dropped(sampled))


def reconstruction_errors(
    model: Recognizer | Subspace, faces: Faces | np.ndarray | None = None
) -> dict[str, Any]:
    """The RMS error, in grey levels, of faces rebuilt from 0, 1, 2 and more `components`.

    `training` is of the enrolled faces, and `new` of those among `faces` that are not enrolled:
    they are `Faces`, or an array (n_samples, height, width), aligned as the model's are.
    `training_faces` and `new_faces` say how many were used, which is 2,000 at most.
    """
    space, owner = space_of(model)
    if not owner:
        raise InputError("a Subspace holds no training faces; give a model")
    groups = {"training": owner.faces.images}
    if faces is not None:
        images = as_images(faces.images if isinstance(faces, Faces) else faces, owner.shape)
        enrolled = {image.tobytes() for image in owner.faces.images}
        groups["new"] = images[[image.tobytes() not in enrolled for image in images]]
        if not len(groups["new"]):
            raise InputError("none of the faces is new; give photos that are not enrolled")
    errors: dict[str, Any] = {"components": list(range(space.n_components + 1))}
    for kind, images in groups.items():
        matrix = _pixels(owner, images[_spread(np.arange(len(images)), _MOST_FOR_VARIANCE)])
        # What k components miss is what all of them miss, and the weights after the k-th.
        missed = np.mean(space.distance_from_space(matrix) ** 2)
        squares = np.append(np.mean(space.project(matrix) ** 2, axis=1), missed)
        errors[kind] = np.sqrt(np.cumsum(squares[::-1])[::-1] / len(matrix)).tolist()
        errors[f"{kind}_faces"] = matrix.shape[1]
    return errors


@look()
def errors_figure(
    model: Recognizer | Subspace, *, faces: Faces | np.ndarray | None = None
) -> Figure:
    """Draw `reconstruction_errors` against the number of components."""
    errors = reconstruction_errors(model, faces)
    subtitle = "How far faces lie from what the first components rebuild of them"
    sheet, axes = against_components("Reconstruction error", subtitle)
    for kind, colour in (("training", BLUE), ("new", ORANGE)):
        if kind in errors:
            label = count(errors[f"{kind}_faces"], f"{kind} face")
            axes.plot(errors[kind], color=colour, label=label)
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
        faces = owner.faces if owner.has_faces else None
    else:
        raise InputError("a Subspace holds no faces; give the ones to place in it as faces=...")
    marked = people < len(SERIES)
    chosen = np.union1d(
        _spread(np.flatnonzero(marked), _MOST_POINTS // 5),
        _spread(np.flatnonzero(~marked), _MOST_POINTS),
    )
    plane = space.truncate(min(space.n_components, 2))
    if faces is not None:
        points = plane.project(_pixels(owner, faces.images[chosen]))
    elif owner:
        points = owner.gallery.weights[:2, chosen]
    shown = count(len(people), "face")
    if len(chosen) < len(people):
        shown = f"{len(chosen):,} of {shown}"
    whose = count(len(names), "person", "people")
    subtitle = f"{shown} of {whose}, placed by their weights on the first eigenfaces"
    return scores_figure(
        points.T,
        space.explained,
        groups=people[chosen],
        group_names=names,
        colours=SERIES,
        heading=(f"The gallery in face space{only_drawn(owner)}", subtitle),
        axis="Eigenface",
    )


@look()
def _variance_chart(space: Subspace, beyond: np.ndarray, sampled: int) -> Sheet:
    cut, kept = space.n_components, np.cumsum([0, *space.explained])
    subtitle = "The share of the faces' variance that the first components hold"
    sheet, axes = against_components("Variance explained", subtitle)
    last = cut + len(beyond)
    dots = "o" if last <= MOST_DOTS else ""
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


def _spread(indices: np.ndarray, most: int) -> np.ndarray:
    """All the indices, or a seeded sample of `most` of them, in order."""
    if len(indices) <= most:
        return indices
    return np.sort(np.random.default_rng(0).choice(indices, most, replace=False))
