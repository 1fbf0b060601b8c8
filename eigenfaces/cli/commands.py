"""Every command, under the task that it serves. Each imports the library only when it runs."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import click

from eigenfaces import __version__
from eigenfaces.cli import console, options
from eigenfaces.cli.archive import find, group, tag
from eigenfaces.cli.gallery import (
    confirm,
    enroll,
    info,
    move,
    photos,
    refit,
    reject,
    remove,
    rename,
)
from eigenfaces.cli.opencv import export, import_
from eigenfaces.cli.recognise import recognize, verify, watch
from eigenfaces.cli.start import demo, serve, train
from eigenfaces.cli.study import compare, embed, evaluate, pca, plot
from eigenfaces.errors import EigenfacesError

TASKS = {
    "Start": [demo, train, serve],
    "Recognise": [recognize, verify, watch],
    "Sort an archive": [group, find, tag],
    "Look after a gallery": [info, photos, enroll, remove, move, confirm, reject, rename, refit],
    "Study": [plot, evaluate, compare, embed, pca],
    "Exchange with OpenCV": [export, import_],
}


def _reporting(work: Any) -> Callable[..., None]:
    """Report a refusal while the command's options are still at hand, for its advice to repeat."""

    def run(**given: Any) -> None:
        try:
            work(**given)
        except EigenfacesError as error:
            console.error(error)
            raise SystemExit(1) from error

    return run


for _command in chain(*TASKS.values()):
    options.verbose(_command)
    _command.callback = _reporting(_command.callback)


class _ByTask(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(map(len, self.commands))
        for task, commands in TASKS.items():
            with formatter.section(task):
                formatter.write_dl(
                    [(f"{each.name:{longest}}", each.get_short_help_str(100)) for each in commands]
                )


@click.group(cls=_ByTask, commands=[each for task in TASKS.values() for each in task])
@click.version_option(__version__, prog_name="eigenfaces")
def program() -> None:
    """Recognise faces with dual PCA: offline, on a CPU, honest about strangers."""
