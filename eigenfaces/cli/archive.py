"""Sort an archive: `group`, `find` and `tag`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eigenfaces
from eigenfaces.cli import console, options
from eigenfaces.io.boxes import in_words
from eigenfaces.io.formats import has_image_suffix
from eigenfaces.runtime.wording import count, distance

if TYPE_CHECKING:
    from eigenfaces.archive.find import Search
    from eigenfaces.archive.grouping import Grouping


@click.command()
@options.photos
@options.model
@click.option(
    "--min-size",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    metavar="N",
    help="The fewest faces that make a group. Copies and bursts count once.",
)
@click.option(
    "--output",
    type=options.PATH,
    metavar="DIR",
    help="Write a folder of face pictures for each group, in this new folder.",
)
@click.option(
    "--replace", is_flag=True, help="Swap out the face pictures in DIR, and your sorting with them."
)
@options.index
@options.thorough
@options.detector
@options.as_json
def group(
    photos: tuple[Path, ...],
    model_path: Path,
    output: Path | None,
    replace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Sort the faces in many photos by person, with no names given.

    It needs no model. If there is one, the groups that it recognises get their names, and those
    that were rejected are left out.
    """
    from eigenfaces.archive.folders import check_folder

    model = options.model_if_any(model_path)
    heap = options.photos_in(photos)
    if output:
        check_folder(output, [each.path for each in heap], replace)
    with console.progress_bar() as progress:
        found = eigenfaces.group(heap, model=model, progress=progress, **settings)
        folders = []
        if output and found.groups:
            folders = found.save(output, replace=replace, progress=progress)
    if as_json:
        console.print_json(found.to_dict())
    elif found.groups:
        _print_groups(found, folders)
    console.notice(
        f"{count(len(found.groups), 'group')} in {count(len(found.photos), 'photo')}, "
        f"and {count(found.ungrouped, 'face')} in no group"
    )
    if folders:
        _advise_on(found, folders, model_path if model else None)
    elif found.groups and not as_json:
        console.notice("to see the faces and name them, add --output DIR")
    console.fail_if_unreadable(found.skipped)


def _print_groups(found: "Grouping", folders: list[Path]) -> None:
    places, rows = folders or [each.faces[0].path for each in found.groups], []
    for number, (each, place) in enumerate(zip(found.groups, places, strict=True), 1):
        name = each.name or (f"probably {each.probably}" if each.probably else "")
        rows.append([str(number), name, str(len(each.faces)), str(place)])
    console.print_table([">Group", "Name", ">Faces", "Folder" if folders else "Seen in"], rows)


def _advise_on(found: "Grouping", folders: list[Path], model: Path | None) -> None:
    """The one step that each new group needs. Training would drop the people of a model."""
    new = [str(place) for each, place in zip(found.groups, folders, strict=True) if not each.name]
    if model is None:
        advice = "give each folder its person's name, delete what is wrong, and learn them"
        steps = [["train", "--faces", str(folders[0].parent)]]
    elif new:
        advice = f"name or dismiss {count(len(new), 'new group')}, less any wrong pictures"
        steps = [["enroll", "NAME", new[0]], ["reject", new[0]]]
    else:
        console.notice("nobody is new: the model knows every group")
        return
    which = ["--model", str(model)] if model and model != options.DEFAULT_MODEL else []
    commands = " or ".join(f"`{shlex.join(['eigenfaces', *each, *which])}`" for each in steps)
    console.notice(f"{advice} ({commands})")


@click.command()
@click.argument("wanted", metavar="NAME_OR_PHOTO")
@options.photos
@options.model
@options.recipe
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="K",
    help="List this many faces.",
)
@click.option(
    "--with",
    "together_with",
    multiple=True,
    metavar="NAME",
    help="Only photos that show this person too. It can be repeated.",
)
@options.face
@options.fdr
@options.far
@options.thorough
@options.detector
@click.option(
    "--output", type=options.PATH, metavar="DIR", help='Copy the photos of every "yes" there.'
)
@click.option(
    "--sheet",
    type=options.PATH,
    metavar="FILE",
    help="Draw up to 200 of them as a contact sheet: PNG or JPEG.",
)
@options.replace
@options.index
@options.as_json
def find(
    wanted: str,
    photos: tuple[Path, ...],
    model_path: Path,
    recipe: str | None,
    output: Path | None,
    sheet: Path | None,
    replace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Rank the faces in many photos by likeness to one person.

    NAME_OR_PHOTO is someone in the model, or a photo of anyone, which needs no model.
    """
    from eigenfaces.archive.copies import check_output, without_copies

    options.at_most_one(fdr=settings["fdr"], far=settings["far"])
    by_photo = has_image_suffix(wanted) or (os.path.isfile(wanted) and not model_path.exists())
    if by_photo:
        model = eigenfaces.empty_model(recipe) if recipe else None
    else:
        model = eigenfaces.load(model_path, recipe=recipe)
    heap = options.photos_in(photos)
    if output:
        check_output(output)
        heap = without_copies(heap, output)
    if sheet:
        from eigenfaces.plots.files import CONTACT_SHEET

        heap = [each for each in heap if each.path.resolve() != sheet.resolve()]  # an earlier one
        CONTACT_SHEET.check(sheet, replace=replace, inputs=[wanted] if by_photo else [])
    with console.progress_bar() as progress:
        search = eigenfaces.find(wanted, heap, model=model, progress=progress, **settings)
        copies = search.save(output, progress=progress) if output else []
    if as_json:
        for found in search.found:
            console.print_json(found.to_dict())
    elif search.found:
        _print_found(search)
    console.notice(search.summary())
    if output:
        there = len(search.showing) - len(copies)
        already = f"; it holds the other {there:,} already" if there else ""
        console.notice(f"copied {count(len(copies), 'photo')} to {output}{already}")
    if sheet:
        from eigenfaces.plots.sheet import save_sheet

        save_sheet(search, sheet, replace=replace)
        console.notice(f"wrote {sheet}")
    console.fail_if_unreadable(search.skipped)


def _print_found(search: "Search") -> None:
    rows = []
    for found in search.found:
        match = found.match
        rate = "" if match.stranger_rate is None else f"{match.stranger_rate:.2%}"
        box = in_words(match.box)
        rows.append([str(found.path), box, found.answer, distance(match.distance), rate])
    headings = ["Photo", "Face", "Is it them", ">Distance", ">Strangers as close"]
    console.print_table(headings, rows)


@click.command()
@options.photos
@options.model
@options.recipe
@click.option("--dry-run", is_flag=True, help="Say what would change, and write no sidecar.")
@click.option("--clear", is_flag=True, help="Take out all that it wrote. It needs no model.")
@options.index
@options.fdr
@options.far
@options.thorough
@options.detector
@options.as_json
def tag(
    photos: tuple[Path, ...],
    model_path: Path,
    recipe: str | None,
    dry_run: bool,
    clear: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Write the names of known faces where photo software reads them.

    They go to a sidecar, photo.jpg.xmp, and each run brings them up to date with the model. No
    photo is changed, and no tag that a person wrote, edited or deleted.
    """
    from eigenfaces.archive.tagging import plan_photos

    options.at_most_one(clear=clear, fdr=settings["fdr"], far=settings["far"])
    with console.progress_bar() as progress:
        model = None if clear else eigenfaces.load(model_path, recipe=recipe)
        plan = plan_photos(photos, model=model, progress=progress, **settings)
        if not plan.photos:
            raise eigenfaces.InputError(f"there are no images in {photos[0]}; check the path")
        tagged = plan.photos if dry_run else plan.write(progress)
    if as_json:
        for each in tagged:
            console.print_json(each.to_dict())
    elif changes := plan.changes():
        rows = []
        for each in changes:
            rate = "" if each.stranger_rate is None else f"{each.stranger_rate:.3%}"
            rows.append([str(each.path), ", ".join(each.added), ", ".join(each.removed), rate])
        verbs = ["To add", "To remove"] if dry_run else ["Added", "Removed"]
        console.print_table(["Photo", *verbs, ">Strangers as close"], rows)
    console.notice(plan.summary())
    errors = [each.error for each in tagged if each.error]
    for error in errors:
        console.error(error)
    if errors:
        raise SystemExit(1)
