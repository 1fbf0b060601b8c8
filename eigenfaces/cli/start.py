"""Start: `demo`, `train` and `serve`."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eigenfaces
from eigenfaces.cli import console, options
from eigenfaces.cli.recognise import recognize
from eigenfaces.cli.summary import describe
from eigenfaces.errors import EigenfacesError, collecting_notices
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.runtime.wording import count

if TYPE_CHECKING:
    from eigenfaces.faces.matrix import Faces
    from eigenfaces.model.recognizer import Recognizer

_POOR_ACCURACY = 0.85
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
    context.invoke(
        train, source=orl, model_path=model_path, holdout=1, recipe="classic", replace=replace
    )
    console.say()
    console.say("Recognising photo 10 of s2, which the model has never seen.")
    console.say()
    context.invoke(
        recognize, photos=(orl / "s2" / "10.pgm",), model_path=model_path, explain=figures
    )
    console.say()
    console.say(f"The mean face, the eigenfaces and the reasons for that answer are in {figures}")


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
    help="Leave out each person's last N photos, and test on them.",
)
@options.figures
@click.option("--no-figures", is_flag=True, help="Draw no figures.")
@options.replace
@options.as_json
def train(
    source: Path,
    from_tags: bool,
    labels: str | None,
    pixel_order: str | None,
    model_path: Path,
    shape: tuple[int, int] | None,
    detector: str,
    holdout: int,
    figures: Path | None,
    no_figures: bool,
    replace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Learn people from their photos, and save a model."""
    settings = options.given(settings)
    detector = detector or "auto"
    options.at_most_one(figures=figures, no_figures=no_figures)
    options.at_most_one(from_tags=from_tags, labels=labels)
    from eigenfaces.faces.loading import read_source
    from eigenfaces.model.container import check_replaceable, locked
    from eigenfaces.model.figure_folder import figure_files, figures_folder, is_beside
    from eigenfaces.model.losses import OldModel
    from eigenfaces.model.remarks import require_people
    from eigenfaces.model.saved import save_afresh
    from eigenfaces.plots.files import FIGURE
    from eigenfaces.plots.redraw import draw_figures

    check_replaceable(model_path, replace=replace, inputs=[source, labels or source])
    if figures and not is_beside(figures, model_path):
        for path in figure_files(figures):
            if path.suffix == ".png" and path.stem != "morph":
                FIGURE.check(path, replace=replace)
    if not replace and (old := OldModel(model_path)).photos:
        with collecting_notices():  # loading gives them again
            if from_tags:
                from eigenfaces.faces.tagged_photos import tagged_photos

                listed, _ = tagged_photos(source)
            else:
                listed = read_source(source, labels=labels, pixel_order=pixel_order, shape=shape)
        old.check_listing([(each.name, each.path) for each in listed])
        del listed  # pixel data is all in it
    with console.progress_bar() as progress:
        loaded = eigenfaces.load_faces(
            source,
            shape=shape,
            detector=detector,
            labels=labels,
            pixel_order=pixel_order,
            from_tags=from_tags,
            main_faces=holdout > 0,  # or held-out photos would help to choose among faces
            progress=progress,
        )
        faces, held = loaded.hold_out(holdout) if holdout else (loaded, loaded.select([]))
        with locked(model_path):  # or someone could be enrolled between the check and the save
            if not replace:
                OldModel(model_path).check_faces(loaded, from_tags=from_tags)
            model = eigenfaces.train(faces, progress=progress, **settings)
            require_people(model, source)
            save_afresh(model_path, model)
    _advise(model)
    tested = _test(model, held, detector)
    skipped = [each.to_dict() for each in faces.skipped]
    if as_json:
        console.print_json(model.info() | {"skipped": skipped, "holdout": tested})
    else:
        describe(model)
        if tested:
            console.say(
                f"Held out    {count(len(held), 'photo')}: {tested['rank1']:.1%} nearest "
                f"the right person, {tested['named_right']:.1%} named rightly"
            )
        if skipped:
            console.say(f"Skipped     {count(len(skipped), 'photo')}")
        console.say(f"Model       {model_path}")
    if not no_figures:
        folder = figures or figures_folder(model_path)
        draw_figures(model, model_path, folder, replace=replace)
        if not as_json:
            console.say(f"Figures     {folder}")


def _test(model: "Recognizer", held: "Faces", detector: str) -> dict[str, float] | None:
    if not len(held):
        return None
    from eigenfaces.evaluation.sources import as_recognised

    aligned = as_recognised(held, model, detector)  # a photo in which it finds no face is a miss
    pairs = list(zip(model.identify(aligned, top=1), aligned.labels, strict=True))
    return {
        "probes": len(held),
        "rank1": sum(match.candidates[0].name == name for match, name in pairs) / len(held),
        "named_right": sum(match.name == name for match, name in pairs) / len(held),
    }


def _advise(model: "Recognizer") -> None:
    recipe, calibration = model.settings.recipe, model.calibration
    if model.settings.follows_gallery:
        kind = "photos" if model.faces.from_photos else "ready-made crops"
        console.notice(f"these are {kind}, so the recipe is {recipe}")
    cure = "enrol more photos of each" if recipe == FOR_PHOTOS else f"try --recipe {FOR_PHOTOS}"
    if calibration.accuracy is not None and calibration.accuracy < _POOR_ACCURACY:
        console.notice(f"{recipe} cross-validates at only {calibration.accuracy:.0%}; {cure}")
    elif (calibration.refused or 0) > 0.5:
        console.notice(f"{recipe} refuses most known faces at this threshold; {cure}")
    if calibration.cautious:
        console.notice(
            f"too few people ({len(model.names)}) to measure a {100 * model.settings.far:g}% rate "
            "of strangers named, so the threshold is a cautious estimate"
        )


@click.command()
@options.model
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    metavar="N",
    help="The port on 127.0.0.1. 0 picks a free one.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(model_path: Path, port: int, no_browser: bool) -> None:
    """Open a local page to recognise, enrol and explore face space."""
    try:
        from eigenfaces.web import server
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _WEB_PACKAGES:
            raise
        raise EigenfacesError(
            f"the page needs the extra eigenfaces[web]; run `{_install_command()}`"
        ) from error

    def ready(url: str) -> None:
        print(url, flush=True)
        if not model_path.exists():
            console.notice(f"there is no model at {model_path} yet; enrolling someone makes one")
        console.notice("the page is open to this computer only; Ctrl-C stops it")
        if not no_browser:
            import webbrowser

            # Some browsers keep the call waiting until they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with suppress(KeyboardInterrupt):
        server.serve(model_path, port, ready=ready)


def _install_command() -> str:
    """Never the bare name, which a package index may hold for someone else's project."""
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "pyproject.toml").is_file():
        return f'{sys.executable} -m pip install -e "{checkout}[web]"'
    return f"{sys.executable} -m pip install flask waitress"
