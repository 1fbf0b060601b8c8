"""Run one command, and put whatever stops it into one line."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator, Sequence

from eigenfaces.cli import console
from eigenfaces.cli.commands import program


def run(command: str | None, arguments: Sequence[str] | None) -> None:
    """Exit with the command's status, or return after reporting its failure."""
    if arguments is None:  # the process is ours
        atexit.register(gc.freeze)  # or Python spends 30 ms collecting what the system will free
        arguments = list(_as_a_shell_would(sys.argv[1:])) if os.name == "nt" else sys.argv[1:]
    runner = program.commands[command] if command else program
    try:
        with console.prepared():
            runner.main(arguments, help_option_names=["-h", "--help"], max_content_width=100)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        pass
    except OSError as error:
        console.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        console.error("there is not enough memory; use fewer photos, or a smaller --size")
    except ImportError as error:
        console.error(_broken_library(error))


def _as_a_shell_would(arguments: Sequence[str]) -> Iterator[str]:
    """Windows leaves `*`, `?` and `~` to programs. click would also expand `[1]` and `$x`."""
    from glob import glob

    for each in arguments:
        path = os.path.expanduser(each) if each.startswith(("~/", "~\\")) else each
        yield from sorted(glob(path.replace("[", "[[]"), recursive=True)) or [path]


def _broken_library(error: ImportError) -> str:
    cause = str(error).strip().partition("\n")[0]
    if "libGL" in cause:
        return (
            f"this OpenCV needs a desktop's libraries ({cause}); run `pip uninstall opencv-python` "
            "and `pip install --force-reinstall opencv-python-headless`"
        )
    return f"cannot load {error.name or 'a library'} ({cause}); install it again"
