"""Exchange with OpenCV: `export` and `import`."""

from pathlib import Path

import click

import eigenfaces
from eigenfaces.cli import console, options
from eigenfaces.cli.summary import describe, tell
from eigenfaces.runtime.wording import count


@click.command()
@click.argument("file", type=options.PATH)
@options.model
@options.replace
def export(file: Path, model_path: Path, replace: bool) -> None:
    """Write a classic model for OpenCV's EigenFaceRecognizer.

    FILE ends in .yml, .xml or .json. Add .gz to compress it.
    """
    model = eigenfaces.load(model_path)
    eigenfaces.export_opencv(model, file, replace=replace)
    height, width = model.shape
    faces = count(model.info()["faces"], "face")
    people = count(len(model.names), "person", "people")
    tell("Exported", f"{faces} of {people} to {file}")
    tell("Give it", f"8-bit grey faces of {width}x{height}")


@click.command("import")
@click.argument("file", type=options.PATH)
@click.option(
    "--size",
    "shape",
    type=options.Size(),
    metavar="WxH",
    help="Of the images it was trained on. Not needed for a file that `export` wrote.",
)
@options.model
@click.option("--replace", is_flag=True, help="Replace a trained model, and lose its faces.")
@options.as_json
def import_(
    file: Path, shape: tuple[int, int] | None, model_path: Path, replace: bool, as_json: bool
) -> None:
    """Make a model from a file of OpenCV's EigenFaceRecognizer."""
    from eigenfaces.model.saved import save_imported

    try:
        model = eigenfaces.import_opencv(file, shape=shape)
    except eigenfaces.InputError as error:
        if shape is None:
            raise click.UsageError(f"{error} (`{error.command}`)") from error
        raise
    save_imported(model_path, model, file, replace=replace)
    console.notice("OpenCV's file holds no faces, so this model cannot enrol or remove anyone")
    if as_json:
        console.print_json(model.info())
    else:
        describe(model)
        tell("Model", str(model_path))
