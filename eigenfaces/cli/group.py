"""`eigenfaces group`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from eigenfaces.cli import console, options
from eigenfaces.runtime.wording import count


@click.command()
@options.photos
@options.model
@options.option(
    "--min-size",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    metavar="N",
    help="The fewest faces that make a group.",
)
@options.option(
    "--output",
    type=options.PATH,
    metavar="DIR",
    help="Write a folder of face pictures for each group, in this new folder.",
)
@options.replace
@options.index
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

    It needs no model. If there is one, the groups that it recognises get their names.
    """
    import eigenfaces
    from eigenfaces.archive.folders import check_folder

    source = click.get_current_context().get_parameter_source("model_path")
    wants_model = source is not ParameterSource.DEFAULT or model_path.exists()
    model = eigenfaces.load(model_path) if wants_model else None
    paths = options.images_in(photos)
    if output:
        check_folder(output, paths, replace)
    with console.progress_bar() as progress:
        found = eigenfaces.group(paths, model=model, progress=progress, **settings)
        folders = []
        if output and found.groups:
            folders = found.save(output, replace=replace, progress=progress)
    if as_json:
        console.print_json(found.to_dict())
    elif found.groups:
        places = folders or [each.faces[0].path for each in found.groups]
        rows = [
            [str(number), each.name or "", str(len(each.faces)), str(place)]
            for number, (each, place) in enumerate(zip(found.groups, places, strict=True), 1)
        ]
        console.print_table([">Group", "Name", ">Faces", "Folder" if folders else "Seen in"], rows)
    console.notice(
        f"{count(len(found.groups), 'group')} in {count(len(found.photos), 'photo')}, "
        f"and {count(found.ungrouped, 'face')} in no group"
    )
    if folders:
        console.notice(f"name the folders in {output}, delete what is wrong, and train on it")
    console.fail_if_unreadable(found.skipped)
