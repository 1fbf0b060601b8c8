"""The folder of figures beside a model, which must never show anyone whom the model lacks."""

import os
from contextlib import suppress
from pathlib import Path

from eigenfaces.errors import ModelError
from eigenfaces.io.atomic import is_ours, is_temporary

FORMATS = "png", "svg", "pdf"
_NAMES = (
    *("mean-face", "eigenfaces", "variance", "reconstruction", "gallery"),
    *("fisherfaces", "morph", "eigenvalues", "errors"),
)


def figures_folder(model_path: Path) -> Path:
    """Where a model's figures go by default."""
    return model_path.with_name(f"{model_path.stem}-figures")


def is_beside(folder: Path, model_path: Path) -> bool:
    """Whether this is the model's own folder of figures."""
    return os.path.realpath(folder) == os.path.realpath(figures_folder(model_path))


def figure_folders(model_path: Path) -> list[Path]:
    """Those that exist. A model that is reached through a link may have one under either name."""
    folders = map(figures_folder, (Path(os.path.realpath(model_path)), model_path))
    return list({folder.resolve(): folder for folder in folders if folder.is_dir()}.values())


def figure_files(folder: Path) -> list[Path]:
    """The files in a folder that have the names of a model's figures."""
    paths = (folder / f"{name}.{format}" for name in _NAMES for format in FORMATS)
    return [path for path in paths if os.path.isfile(path)]


def figure_formats(model_path: Path) -> set[str]:
    """The formats in which a model has figures now."""
    return {path.suffix[1:] for each in figure_folders(model_path) for path in figure_files(each)}


def erase_figures(model_path: Path) -> None:
    """Delete our pictures beside a model, finished or not. Call it while holding its lock."""
    for folder in figure_folders(model_path):
        # Here a figure's name is proof enough, and release 0.1.0 left no other.
        ours = {path for path in folder.iterdir() if is_ours(path) or is_temporary(path)}
        ours.update(figure_files(folder))
        for path in ours:
            with suppress(OSError):
                path.resolve().unlink()  # figures are written through a link
                path.unlink()
        if left := sorted(path.name for path in ours if path.exists()):
            raise ModelError(
                f"old figures in {folder} cannot be deleted, and may show people who are to go; "
                f"delete {', '.join(left)} yourself, and try again"
            )
