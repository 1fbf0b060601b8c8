"""Start: `demo`, `train` and `serve`."""

import os
import shlex
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

import eigenfaces
from eigenfaces.cli import console, options
from eigenfaces.cli.recognise import recognize
from eigenfaces.cli.summary import advise, describe, tell
from eigenfaces.errors import EigenfacesError
from eigenfaces.runtime.wording import count

_WEB_PACKAGES = ("flask", "waitress", "werkzeug")


@click.command()
@click.option(
    "--model",
    "model_path",
    type=options.PATH,
    metavar="FILE",
    help=f"The model file.  [default: {options.DEFAULT_MODEL}; if that exists, demo.npz beside it]",
)
@options.replace
@click.pass_context
def demo(context: click.Context, model_path: Path | None, replace: bool) -> None:
    """Train on the bundled ORL faces, and recognise a photo that was left out."""
    from eigenfaces.io.orl import orl_folder
    from eigenfaces.model.figure_folder import figures_folder

    if model_path is None:  # a demonstration must not replace a model of the user's own people
        default = options.DEFAULT_MODEL
        model_path = default.with_name("demo.npz") if default.exists() else default
    orl = orl_folder()
    if orl.is_relative_to(Path.cwd()):
        orl = orl.relative_to(Path.cwd())
    figures = figures_folder(model_path)
    console.say("Training on photos 1 to 9 of each of the 40 ORL people.")
    console.say()
    settings = {"holdout": 1, "recipe": "classic", "suggest": False}
    context.invoke(train, source=orl, model_path=model_path, replace=replace, **settings)
    console.say()
    console.say("Recognising photo 10 of s2, which the model has never seen.")
    console.say()
    context.invoke(
        recognize, photos=(orl / "s2" / "10.pgm",), model_path=model_path, explain=figures
    )
    console.say()
    console.say(f"The reasons for that answer are drawn in {figures}, beside the eigenfaces.")
    console.say("Next, your own people, with a folder for each: eigenfaces train --faces people")


@click.command()
@options.source
@click.option(
    "--from-tags",
    is_flag=True,
    help="The people are those that the photos' face tags name, whatever the folders are called.",
)
@options.pixel_data
@options.model
@options.training
@click.option(
    "--holdout",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Leave out each person's last N photos, and test on them. Everyone keeps at least one.",
)
@options.figures
@click.option("--no-figures", is_flag=True, help="Draw no figures.")
@options.replace
@options.as_json
def train(
    source: Path,
    model_path: Path,
    figures: Path | None,
    no_figures: bool,
    replace: bool,
    as_json: bool,
    suggest: bool = True,
    **settings: Any,
) -> None:
    """Learn people from their photos, and save a model."""
    settings = options.given(settings)
    options.at_most_one(figures=figures, no_figures=no_figures)
    options.at_most_one(from_tags=settings["from_tags"], labels=settings.get("labels"))
    from eigenfaces.model.figure_folder import figures_folder
    from eigenfaces.plots.redraw import check_figures, draw_figures

    folder = figures or figures_folder(model_path)
    check_figures(model_path, folder, replace=replace)
    with console.progress_bar() as progress:
        training = eigenfaces.train_into(
            model_path, source, replace=replace, progress=progress, **settings
        )
    advise(training.model)
    if as_json:
        console.print_json(training.to_dict())
    else:
        describe(training.model)
        if held := training.holdout:
            tell(
                "Held out",
                f"{count(held['probes'], 'photo')}, tried on this model: {held['rank1']:.1%} "
                f"nearest the right person, {held['named_right']:.1%} named rightly",
            )
        if training.skipped:
            tell("Skipped", count(len(training.skipped), "photo"))
        tell("Model", str(model_path))
    if not no_figures:
        draw_figures(training.model, model_path, folder, replace=replace)
        if not as_json:
            tell("Pictures", f"the mean face, the eigenfaces and more, in {folder}")
    if suggest and not as_json:
        tell("Next", _next_command([*training.held_out, *training.model.faces.paths], model_path))


def _next_command(photos: list[Path], model_path: Path) -> str:
    """`recognize`, started as `train` was, on the first of these photos if it is a file."""
    words = ["eigenfaces", "recognize"]
    if not click.get_current_context().parent:
        words = ["python", Path(sys.argv[0]).with_name("recognize.py").as_posix()]
    words.append(photos[0].as_posix() if os.path.isfile(photos[0]) else "photo.png")
    if model_path != options.DEFAULT_MODEL:
        words += ["--model", model_path.as_posix()]
    return shlex.join(words)


@click.command()
@click.argument("folder", type=options.PATH, required=False)
@options.model
@options.recipe
@options.index
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    metavar="N",
    help="The port on 127.0.0.1. 0 picks a free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(
    folder: Path | None,
    model_path: Path,
    recipe: str | None,
    index: Path | None,
    port: int,
    no_browser: bool,
) -> None:
    """Open a local page to recognise, enrol, and sort the photos in FOLDER by person."""
    if index and not folder:
        raise click.UsageError("--index remembers the faces in a folder; give a FOLDER too")
    try:
        from eigenfaces.web import browser, server
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _WEB_PACKAGES:
            raise
        raise EigenfacesError(
            f"the page needs the extra eigenfaces[web]; run `{_install_command()}`"
        ) from error

    if recipe:
        _require_recipe(model_path, recipe)

    def ready(url: str) -> None:
        print(url, flush=True)
        if not model_path.exists():
            console.notice(f"there is no model at {model_path} yet; enrolling someone makes one")
        console.notice("the page is open only at that address, on this computer; Ctrl-C stops it")
        if not no_browser:
            stack.enter_context(browser.opened_in_browser(url))

    with suppress(KeyboardInterrupt), console.stopping_on_signals(), ExitStack() as stack:
        server.serve(model_path, port, folder, index, ready=ready)


def _require_recipe(model_path: Path, recipe: str) -> None:
    """The page saves its changes, so it cannot use another recipe than the file's for one run."""
    if not model_path.exists():
        eigenfaces.empty_model(recipe).save(model_path)
    elif (own := eigenfaces.load(model_path).settings.recipe) != recipe:
        raise EigenfacesError(
            f"the page works on {model_path}, whose recipe is {own}; refit it first",
            command=f"eigenfaces refit --recipe {recipe}",
        )


def _install_command() -> str:
    """Never the bare name, which a package index may hold for someone else's project."""
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "pyproject.toml").is_file():
        return f'{sys.executable} -m pip install -e "{checkout}[web]"'
    return f"{sys.executable} -m pip install flask waitress"
