"""Draw the figures beside a saved model: as private as it is, and only of people who are in it."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from eigenfaces.errors import EigenfacesError, ModelError, notify
from eigenfaces.model.container import StoredPhoto, locked, photos_held
from eigenfaces.model.figure_folder import (
    erase_figures,
    figure_files,
    figure_folders,
    figure_formats,
    figures_folder,
    is_beside,
)
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.plots.files import FIGURE
from eigenfaces.runtime.progress import Progress, silent


def check_figures(model_path: Path, folder: Path, *, replace: bool) -> None:
    """Before a model is trained, refuse a folder in which its figures would replace others."""
    if not is_beside(folder, model_path):
        for path in figure_files(folder):
            if path.suffix == ".png" and path.stem != "morph":
                FIGURE.check(path, replace=replace)


def draw_figures(
    model: Recognizer, model_path: Path, folder: Path | None, *, replace: bool, **options: Any
) -> list[Path]:
    """Write a saved model's figures into a folder: by default, its own."""
    from eigenfaces.plots.figures import save_figures

    folder = folder or figures_folder(model_path)
    if not is_beside(folder, model_path) and folder not in figure_folders(model_path):
        return save_figures(model, folder, replace=replace, **options)
    with locked(model_path):  # or a removal could come between the check and the writing
        shown = model.photos() if model.has_faces else []
        if Counter(StoredPhoto(each.name, each.path) for each in shown) - photos_held(model_path):
            raise ModelError(f"{model_path} has changed meanwhile, so draw its figures again")
        return save_figures(model, folder, replace=True, like=model_path, **options)


def redraw_figures(
    model: Recognizer,
    model_path: Path,
    progress: Progress = silent,
    formats: Collection[str] = (),
) -> bool:
    """Draw a changed model's figures again, if it had any. `formats` are those that it had.

    The change itself is saved by now, so whatever fails here is a notice, and the result False.
    """
    formats = sorted({*formats, *figure_formats(model_path)}) or ["png"]
    try:
        with locked(model_path):
            erase_figures(model_path)
        for folder in figure_folders(model_path):
            progress("Drawing the figures again", 0, 0)
            for format in formats if model.names else ():
                draw_figures(model, model_path, folder, replace=True, format=format)
            if not model.names:
                notify(f"the figures in {folder} were deleted")
    except EigenfacesError as error:
        notify(str(error))
        return False
    return True
