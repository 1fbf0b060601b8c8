"""Write the whole set of a model's figures."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from eigenfaces.errors import InputError, notify
from eigenfaces.faces.matrix import Faces
from eigenfaces.io.images import ImageSource
from eigenfaces.model.figure_folder import FORMATS, figure_files
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.plots.charts import (
    eigenvalues_figure,
    errors_figure,
    gallery_figure,
    variance_figure,
)
from eigenfaces.plots.drawn_space import DrawnSpace
from eigenfaces.plots.files import FIGURE, AnyPath
from eigenfaces.plots.portraits import (
    eigenfaces_figure,
    fisherfaces_figure,
    mean_face_figure,
    morph_figure,
    reconstruction_figure,
)
from eigenfaces.plots.style import render
from eigenfaces.runtime.threads import in_threads
from eigenfaces.subspace.space import Subspace


def save_figures(
    model: Recognizer | Subspace,
    folder: AnyPath,
    shape: tuple[int, int] | None = None,
    *,
    format: str = "png",
    rebuild: ImageSource | None = None,
    morph: tuple[ImageSource, ImageSource] | None = None,
    counts: Sequence[int] | None = None,
    eigenvalues: bool = False,
    errors: Faces | np.ndarray | None = None,
    replace: bool = False,
    like: Path | None = None,
) -> list[Path]:
    """Write a model's figures in place of any earlier ones, and return their files.

    A model with no people has no figures: the folder's are removed, in every format.

    Parameters
    ----------
    model : Recognizer, or Subspace
        A subspace needs its `shape`. It has no gallery, and no face to rebuild unless given one.
    format : {"png", "svg", "pdf"}
    rebuild : photo or person's name, optional
        The face for the reconstruction, in place of the gallery's first.
    morph : two photos or people's names, optional
        Adds a figure of the way from one to the other.
    counts : sequence of int, optional
        How many eigenfaces each step of the reconstruction uses.
    eigenvalues : bool
        Adds a figure of the eigenvalues.
    errors : Faces, or array of shape (n_samples, height, width), optional
        Adds a figure of the reconstruction error, on the training faces and on these new ones.
    replace : bool
        Overwrite files of the same names that are not ours.
    like : Path, optional
        A file whose owner and mode the figures take, such as the model.

    Raises
    ------
    EigenfacesError
        If a photo cannot be used or a file is not ours, which changes no file, or if the folder
        cannot be written to.
    """
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    if morph is not None and (isinstance(morph, str) or len(morph) != 2):
        raise InputError("morph must be a pair of photos or names, such as ('Ada', 'grace.jpg')")
    if getattr(model, "names", None) == ():
        for path in figure_files(Path(folder)):
            if replace or FIGURE.recognise(path):
                with FIGURE.reporting(path):
                    path.unlink()
        notify("this model has no people, so it has no figures")
        return []
    drawn = DrawnSpace.of(model, shape)
    figures: dict[str, Callable[[], Figure]] = {
        "mean-face": partial(mean_face_figure, model, shape),
        "eigenfaces": partial(eigenfaces_figure, model, shape),
        "variance": partial(variance_figure, model),
    }
    if drawn.model or rebuild is not None:
        figures["reconstruction"] = partial(
            reconstruction_figure, model, shape, photo=rebuild, counts=counts
        )
    if drawn.model:
        figures["gallery"] = partial(gallery_figure, model)
    if drawn.n_fisherfaces and drawn.model:
        figures["fisherfaces"] = partial(fisherfaces_figure, drawn.model)
    if eigenvalues:
        figures["eigenvalues"] = partial(eigenvalues_figure, model)
    if errors is not None:
        figures["errors"] = partial(errors_figure, model, faces=errors)
    if morph is not None:
        figures["morph"] = partial(morph_figure, model, *morph, shape)
    paths = [Path(folder, f"{name}.{format}") for name in figures]
    for path in paths:
        FIGURE.check(path, replace=replace)
    # matplotlib draws one figure at a time, but another can be compressed meanwhile.
    contents = in_threads(lambda draw: render(draw(), format), list(figures.values()))
    for path, content in zip(paths, contents, strict=True):
        with FIGURE.writing(path, replace=replace, like=like) as file:
            file.write(content)
    return paths
