"""`eigenfaces find`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import console, options
from eigenfaces.io.formats import has_image_suffix
from eigenfaces.runtime.wording import count, distance

if TYPE_CHECKING:
    from eigenfaces.archive.find import Search


@click.command()
@click.argument("wanted", metavar="NAME_OR_PHOTO")
@options.photos
@options.model
@options.option(
    "--top",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="K",
    help="List this many faces.",
)
@options.face
@options.far
@options.detector
@options.option(
    "--sheet", type=options.PATH, metavar="FILE", help="Draw them as a contact sheet: PNG or JPEG."
)
@options.replace
@options.index
@options.as_json
def find(
    wanted: str,
    photos: tuple[Path, ...],
    model_path: Path,
    sheet: Path | None,
    replace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Rank the faces in many photos by likeness to one person.

    NAME_OR_PHOTO is someone in the model, or a photo of anyone, which needs no model.
    """
    import eigenfaces

    by_photo = has_image_suffix(wanted) or (os.path.isfile(wanted) and not model_path.exists())
    model = None if by_photo else eigenfaces.load(model_path)
    paths = options.images_in(photos)
    if sheet:
        from eigenfaces.plots.files import SHEET

        paths = [path for path in paths if path.resolve() != sheet.resolve()]  # an earlier one
        SHEET.check(sheet, replace=replace, inputs=[wanted] if by_photo else [])
    with console.progress_bar() as progress:
        search = eigenfaces.find(wanted, paths, model=model, progress=progress, **settings)
    if as_json:
        for found in search.found:
            console.print_json(found.to_dict())
    else:
        _print_table(search)
    console.notice(f"searched {count(search.faces, 'face')} in {count(search.photos, 'photo')}")
    if sheet:
        from eigenfaces.plots.sheet import save_sheet

        save_sheet(search, sheet, replace=replace)
        console.notice(f"wrote {sheet}")
    console.fail_if_unreadable(search.skipped)


def _print_table(search: "Search") -> None:
    rows = []
    for found in search.found:
        match = found.match
        x, y, width, height = match.box
        rate = "" if match.stranger_rate is None else f"{match.stranger_rate:.2%}"
        box = f"{width}x{height} at {x},{y}"
        rows.append([str(found.path), box, found.answer, distance(match.distance), rate])
    headings = ["Photo", "Face", "Is it them", ">Distance", ">Strangers as close"]
    console.print_table(headings, rows)
