"""The command line: parse, call the library, show. Each command imports what it needs."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from eigenfaces import __version__
from eigenfaces.cli import console
from eigenfaces.errors import EigenfacesError

# Each command's module, and its name there, in the order that --help lists them.
_COMMANDS = {
    "demo": "demo.demo",
    "train": "train.train",
    "recognize": "recognize.recognize",
    "verify": "verify.verify",
    "evaluate": "evaluate.evaluate",
    "enroll": "gallery.enroll",
    "remove": "gallery.remove",
    "info": "gallery.info",
    "plot": "plot.plot",
    "watch": "watch.watch",
    "serve": "serve.serve",
    "export": "opencv.export",
    "import": "opencv.import_",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(".")
        return getattr(import_module(f"{__name__}.{module}"), name)


@click.group(cls=_Commands)
@click.version_option(__version__, prog_name="eigenfaces")
def _eigenfaces() -> None:
    """Recognise faces with dual PCA: offline, on a CPU, honest about strangers."""


def main(command: str | None = None, arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line, or just one of its commands, and exit."""
    console.prepare()
    runner = _eigenfaces.get_command(click.Context(_eigenfaces), command or "") or _eigenfaces
    try:
        try:
            runner.main(arguments, help_option_names=["-h", "--help"], max_content_width=100)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EigenfacesError as error:
        console.error(str(error))
    except OSError as error:
        console.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        console.error("there is not enough memory; use fewer photos, or a smaller --size")
    sys.exit(1)
