"""Every command, under the task that it serves. Each imports the library only when it runs."""

from itertools import chain

import click

from eigenfaces import __version__
from eigenfaces.cli import options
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

TASKS = {
    "Start": [demo, train, serve],
    "Recognise": [recognize, verify, watch],
    "Sort an archive": [group, find, tag],
    "Look after a gallery": [info, photos, enroll, remove, move, confirm, reject, rename, refit],
    "Study": [plot, evaluate, compare, embed, pca],
    "Exchange with OpenCV": [export, import_],
}
for _command in chain(*TASKS.values()):
    options.verbose(_command)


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
