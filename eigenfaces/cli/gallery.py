"""Look after a gallery: the commands that show it and put it right."""

import sys
from contextlib import ExitStack
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eigenfaces
from eigenfaces.cli import console, options
from eigenfaces.cli.summary import describe, tell_doubts
from eigenfaces.io.names import printable
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.runtime.wording import count

if TYPE_CHECKING:
    from eigenfaces.matching.results import Doubt
    from eigenfaces.model.recognizer import Recognizer


@click.command()
@options.model
@options.as_json
def info(model_path: Path, as_json: bool) -> None:
    """Show a model's people and settings."""
    _show(eigenfaces.load(model_path), as_json)


@click.command()
@click.argument("name", required=False)
@options.model
@options.as_json
def photos(name: str | None, model_path: Path, as_json: bool) -> None:
    """List the enrolled photos, with their ids and any doubts, and the rejections."""
    model = eigenfaces.load(model_path)
    if as_json:
        console.print_json(model.listing(name))
        return
    enrolled, rejections = model.photos(name), model.rejected_as(name)
    doubtful_first = sorted(enrolled, key=lambda each: each.doubt is None)
    rows = [[each.id, each.name, str(each.path), each.doubt or ""] for each in doubtful_first]
    console.print_table(["Id", "Name", "Photo", "Doubt"], rows)
    if rejections:
        console.say()
        rows = [[f"not {x.name}" if x.name else "nobody", str(x.path or "")] for x in rejections]
        console.print_table(["Rejected as", "Photo"], rows)
    if any(each.doubt for each in enrolled):
        console.notice(
            "settle one with `eigenfaces move ID NAME`, `confirm ID` or `remove NAME --photo ID`"
        )


@click.command()
@click.argument("name")
@options.photos
@options.model
@options.face
@click.option(
    "--no-refit",
    is_flag=True,
    help="Only project the new faces, and leave the rest as it is: quick, for large galleries.",
)
@click.option("--yes", is_flag=True, help="They are NAME, even if they do not look it.")
@options.detector
@options.as_json
def enroll(
    name: str,
    photos: tuple[Path, ...],
    model_path: Path,
    no_refit: bool,
    yes: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add a person, or more photos of one. Starts a model if there is none."""

    def ask(doubt: "Doubt") -> bool:
        bar.close()
        return yes or click.confirm(printable(f"{doubt.sentence} Enrol them as {name}?"), err=True)

    can_ask = yes or bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
    with ExitStack() as bar:
        enrolment = eigenfaces.enroll_into(
            model_path,
            name,
            photos,
            refit=not no_refit,
            create=True,
            ask=ask if can_ask else None,
            progress=bar.enter_context(console.progress_bar()),
            **settings,
        )
    if enrolment.created:
        recipe = enrolment.model.settings.recipe
        console.notice(f"there was no model at {model_path}, so a new one was started, as {recipe}")
    if as_json:
        console.print_json(enrolment.to_dict())
    else:
        console.say(f"Enrolled    {count(enrolment.added, 'photo')} of {name}")
        tell_doubts(enrolment.model)
    if any(each.unreadable for each in enrolment.skipped):
        raise SystemExit(1)


@click.command()
@options.photos
@click.option("--name", metavar="NAME", help="Who they are not. Without it, they are nobody.")
@options.face
@click.option("--undo", is_flag=True, help="Take the same rejections back.")
@options.model
@options.thorough
@options.detector
@options.as_json
def reject(photos: tuple[Path, ...], model_path: Path, as_json: bool, **settings: Any) -> None:
    """Say that faces are not someone, or are nobody to name or group.

    A picture from `group` stands for the face that it was cut from, so a group's folder dismisses
    the whole group. Every command obeys, wherever the photos go. `enroll` takes it back.
    """
    images = options.images_in(photos)
    with console.progress_bar() as progress:
        done = eigenfaces.reject_in(model_path, images, progress=progress, **settings)
    if done.created:
        console.notice(f"there was no model at {model_path}, so one of nobody was started")
    if as_json:
        console.print_json(done.to_dict())
    else:
        verb = "Took back " if settings["undo"] else "Rejected  "
        what = f"not {settings['name']}" if settings["name"] else "nobody"
        console.say(f"{verb}  {count(done.changed, 'face')}, as {what}")
    if done.skipped:
        console.error(f"{count(len(done.skipped), 'photo')} gave no face to reject")
        raise SystemExit(1)


@click.command()
@click.argument("name")
@click.option(
    "--photo",
    metavar="ID",
    multiple=True,
    help="Remove only this photo; repeatable. `photos` lists the ids.",
)
@options.model
@options.as_json
def remove(name: str, photo: tuple[str, ...], **others: Any) -> None:
    """Take a person, or some of their photos, out of a model."""
    from eigenfaces.model.saved import what_may_remain

    what = f"photo {', '.join(photo)} of {name}" if photo else name
    _change(
        "remove",
        f"Removed     {what}",
        or_recipe=FOR_PHOTOS,
        name=name,
        photo=photo or None,
        **others,
    )
    if not photo:
        console.notice(what_may_remain(others["model_path"], name))


@click.command()
@click.argument("photo", metavar="ID")
@click.argument("name")
@options.model
@options.as_json
def move(photo: str, name: str, **others: Any) -> None:
    """File a photo under another name, new or existing."""
    _change("move", f"Moved       photo {photo} to {name}", photo=photo, name=name, **others)


@click.command()
@click.argument("photo", metavar="ID...", nargs=-1, required=True)
@options.model
@options.as_json
def confirm(photo: tuple[str, ...], **others: Any) -> None:
    """Say that doubted photos are who they are filed as."""
    _change("confirm", f"Confirmed   photo {', '.join(photo)}", photo=photo, **others)


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="Make one person of the two, if NEW is enrolled.")
@options.model
@options.as_json
def rename(old: str, new: str, **others: Any) -> None:
    """Correct a name, or merge two people."""
    _change("rename", f"Renamed     {old} to {new}", old=old, new=new, **others)


@click.command()
@options.model
@options.retraining
@options.as_json
def refit(**settings: Any) -> None:
    """Train again on the faces in the model, with other settings.

    It needs none of the photos, and keeps each setting that is not given.
    """
    _change("refit", None, or_recipe=settings["recipe"], **options.given(settings))


def _change(
    method: str,
    headline: str | None,
    model_path: Path,
    as_json: bool,
    or_recipe: str | None = None,
    **arguments: Any,
) -> None:
    """Change a saved model by a method of `Recognizer`, show it, and draw its figures again."""
    from eigenfaces.model.figure_folder import figure_formats
    from eigenfaces.plots.redraw import redraw_figures

    formats = figure_formats(model_path)
    with console.progress_bar() as progress:
        change = methodcaller(method, progress=progress, **arguments)
        model = eigenfaces.update(model_path, change, or_recipe=or_recipe)
    if headline and not as_json:
        console.say(headline)
        tell_doubts(model)
    else:
        _show(model, as_json)
    if not redraw_figures(model, model_path, formats=formats):
        raise SystemExit(1)


def _show(model: "Recognizer", as_json: bool) -> None:
    if as_json:
        console.print_json(model.info())
        return
    describe(model, list_people=False)
    if model.names:
        console.say()
        counts = (str(number) for number in model.info()["counts"])
        console.print_table(["Name", ">Photos"], zip(model.names, counts, strict=True))
