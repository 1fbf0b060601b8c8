"""How commands speak: results on stdout; progress, notices and errors on stderr."""

import io
import json
import os
import re
import shlex
import signal
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.errors import Notice
from eigenfaces.io.encoding import csv_row
from eigenfaces.io.names import printable
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.wording import count

if TYPE_CHECKING:
    from rich.progress import Progress as Bars

    from eigenfaces.faces.matrix import Skipped

_PATIENCE = 0.5  # seconds before a progress bar is worth showing


@contextmanager
def prepared() -> Iterator[None]:
    """Make the streams take any name, and meanwhile turn warnings into one-line notices."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # it was closed before we started
            setattr(sys, name, stream := open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            # A terminal must get its own encoding. Files and pipes get one that loses nothing.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    with warnings.catch_warnings(action="always", category=Notice):
        warnings.filterwarnings("ignore", module=r"PIL\.")  # of metadata that we do not use
        warnings.showwarning = lambda message, *_, **__: notice(message)
        try:
            yield
        finally:
            _flush_results()


def _flush_results() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and complain in its own words
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def say(line: str = "") -> None:
    """Print a line of the result."""
    print(printable(line))


def notice(message: str | Warning) -> None:
    """Tell the user how the work went on."""
    context = click.get_current_context(silent=True)
    parts = getattr(message, "parts", ()) if context and context.meta.get("verbose") else ()
    for each in parts or [message]:
        print(f"note: {_with_command(each)}", file=sys.stderr)


def error(message: str | Exception) -> None:
    """Tell the user what failed."""
    print(f"error: {_with_command(message)}", file=sys.stderr)


def fail_if_unreadable(skipped: Sequence["Skipped"]) -> None:
    """Exit with 1 if any file could not be read. Call it once the results are out."""
    if unreadable := [each for each in skipped if each.unreadable]:
        files = count(len(unreadable), "file")
        error(f"{files} could not be read, starting with {unreadable[0].path}")
        raise SystemExit(1)


def _with_command(message: str | Exception) -> str:
    if not (command := getattr(message, "command", None)):
        return printable(str(message))
    cures = map(_for_this_model, [command, *getattr(message, "or_else", ())])
    return printable(f"{message} (`{'` or `'.join(cures)}`)")


def _for_this_model(command: str) -> str:
    """Advice that was typed as it stands would change the default model, and not the user's."""
    context = click.get_current_context(silent=True)
    if not context or "--model" in command or not (path := options.named_model(context)):
        return command
    # `group` is advised for making a model, which need not exist yet.
    model = f"--model {shlex.quote(str(path))}"
    return re.sub(r"^eigenfaces (?!group)\w+", lambda start: f"{start[0]} {model}", command)


def print_json(value: Any) -> None:
    """Print one line of strict JSON."""
    text = json.dumps(value, allow_nan=False, ensure_ascii=False)
    with suppress(UnicodeError):  # under an ASCII locale, a UTF-8 path arrives as surrogates
        text = text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    print(json.dumps(json.loads(text)), flush=True)


def print_csv(row: Iterable[object]) -> None:
    """Print one CSV row, in which text stays text when a spreadsheet opens it."""
    print(csv_row(row), flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print plain text, less any empty column. A heading that starts with ">" aligns right."""
    rows = list(rows)
    shown = [at for at in range(len(headings)) if not rows or any(row[at] for row in rows)]
    titles = [headings[at].removeprefix(">") for at in shown]
    to_right = [headings[at].startswith(">") for at in shown]
    cells = [[printable(row[at]) for at in shown] for row in rows]
    (_fit_to_terminal if sys.stdout.isatty() else _line_up)(titles, to_right, cells)


def _fit_to_terminal(titles: list[str], to_right: list[bool], rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for title, right in zip(titles, to_right, strict=True):
        table.add_column(title, justify="right" if right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    # A short path stays in one piece, and the words beside it wrap.
    console = Console()
    table.columns[0].no_wrap = all(Text(row[0]).cell_len <= console.width / 3 for row in rows)
    console.print(table)


def _line_up(titles: list[str], to_right: list[bool], rows: list[list[str]]) -> None:
    """For a pipe or a file: a row is one line, however long. rich's Table is 100 times slower."""
    from rich.cells import cell_len

    columns = zip(titles, *rows, strict=True)
    widths = [max(map(cell_len, column)) for column in columns]
    for row in [titles, *rows]:
        padded = []
        for cell, width, right in zip(row, widths, to_right, strict=True):
            gap = " " * (width - cell_len(cell))
            padded.append(gap + cell if right else cell + gap)
        print("  ".join(padded).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` that draws a bar, if stderr is a terminal and the work takes a while."""
    if not sys.stderr.isatty():
        yield silent
        return
    started = time.monotonic()
    bars: Bars | None = None

    def show(task: str, done: int, total: int) -> None:
        nonlocal bars
        if bars is None and time.monotonic() - started > _PATIENCE:
            bars = _start_bar()
        if bars is not None:
            if bars.tasks[0].description != task:  # a reset would keep the last task's total
                bars.remove_task(bars.task_ids[0])
                bars.add_task(task, total=None)
            bars.update(bars.task_ids[0], completed=done, total=total or None)

    try:
        yield show
    finally:
        if bars is not None:
            bars.stop()


def _start_bar() -> "Bars":
    from rich.console import Console
    from rich.progress import Progress as Bars

    bars = Bars(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())
    bars.add_task("", total=None)
    bars.start()
    return bars


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """A service manager's request to stop, or a closed terminal, acts like Ctrl-C."""
    terminals = list(filter(os.isatty, (1, 2)))

    def hang_up(*_: object) -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # both the shell and the system send one
        for each in terminals:
            if not os.isatty(each):  # it is gone, and writing to it would fail
                os.dup2(os.open(os.devnull, os.O_WRONLY), each)
        raise KeyboardInterrupt

    before = {signal.SIGTERM: signal.signal(signal.SIGTERM, signal.default_int_handler)}
    if os.name == "posix" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as by nohup
        before[signal.SIGHUP] = signal.signal(signal.SIGHUP, hang_up)
    try:
        yield
    finally:
        for number, handler in before.items():
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, handler)
