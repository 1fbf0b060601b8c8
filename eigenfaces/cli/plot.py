"""`eigenfaces plot`."""

from pathlib import Path

import click

from eigenfaces.cli import console, options


@click.command()
@options.model
@options.figures
@options.as_json
def plot(model_path: Path, figures: Path | None, as_json: bool) -> None:
    """Draw a model's mean face, eigenfaces and other figures."""
    import eigenfaces

    model = eigenfaces.load(model_path)
    from eigenfaces.plots import save_figures

    written = [str(path) for path in save_figures(model, figures or figures_folder(model_path))]
    if as_json:
        console.print_json({"figures": written})
    else:
        for path in written:
            console.say(path)


def figures_folder(model_path: Path) -> Path:
    """Where a model's figures go by default: a folder of their own, beside it."""
    return model_path.with_name(f"{model_path.stem}-figures")
