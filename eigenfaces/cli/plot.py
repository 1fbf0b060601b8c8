"""`eigenfaces plot`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import console, options

if TYPE_CHECKING:
    from eigenfaces.model.recognizer import Recognizer


def _counts(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    each: click.ParamType = click.IntRange(min=0)
    return None if text is None else [each.convert(x, option, context) for x in text.split(",")]


@click.command()
@options.model
@options.figures
@click.option(
    "--format",
    type=click.Choice(["png", "svg", "pdf"], case_sensitive=False),
    default="png",
    show_default=True,
    help="svg and pdf stay sharp at any size.",
)
@click.option(
    "--rebuild",
    metavar="NAME_OR_PHOTO",
    help="Rebuild this face from the eigenfaces.  [default: the first enrolled]",
)
@click.option(
    "--components",
    "counts",
    callback=_counts,
    metavar="N,...",
    help="Rebuild it from so many eigenfaces, as in 5,20,50.  [default: from none to all]",
)
@click.option("--eigenvalues", is_flag=True, help="Also draw the eigenvalues.")
@click.option(
    "--errors",
    type=options.PATH,
    metavar="PHOTO_OR_FOLDER",
    help="Also draw the reconstruction error, on the training faces and on these new ones.",
)
@click.option(
    "--morph",
    nargs=2,
    metavar="FROM TO",
    help="Also draw the way from one face to another. Each is a name or a photo.",
)
@options.replace
@options.as_json
def plot(
    model_path: Path,
    figures: Path | None,
    errors: Path | None,
    replace: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Draw a model's mean face, eigenfaces and other figures."""
    import eigenfaces
    from eigenfaces.model.figure_folder import figures_folder

    model, folder = eigenfaces.load(model_path), figures or figures_folder(model_path)
    if errors:
        with console.progress_bar() as progress:
            choices["errors"] = eigenfaces.embed(errors, model=model, progress=progress).faces
    written = draw(model, model_path, folder, replace=replace, **choices)
    if as_json:
        console.print_json({"figures": [str(path) for path in written]})
    else:
        for path in written:
            console.say(str(path))


def draw(
    model: "Recognizer", model_path: Path, folder: Path, *, replace: bool, **choices: Any
) -> list[Path]:
    """Write a saved model's figures, into its own folder or any other."""
    from eigenfaces.plots.figures import save_figures
    from eigenfaces.plots.redraw import draw_beside

    if is_beside(folder, model_path):
        return draw_beside(model, model_path, folder, **choices)
    return save_figures(model, folder, replace=replace, **choices)


def is_beside(folder: Path, model_path: Path) -> bool:
    """Whether this is the model's own folder of figures."""
    from eigenfaces.model.figure_folder import figures_folder

    return os.path.realpath(folder) == os.path.realpath(figures_folder(model_path))
