"""`eigenfaces watch`."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eigenfaces.cli import console, options
from eigenfaces.runtime.progress import silent
from eigenfaces.runtime.wording import count, distance

if TYPE_CHECKING:
    from eigenfaces.video import Event, Viewing

_INTERRUPTED = 130  # what shells report for Ctrl-C


@click.command()
@click.argument("source", metavar="SOURCE")
@options.model
@click.option(
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="Write a copy with boxes and names: .mp4, .mov, .mkv or .avi.",
)
@options.replace
@click.option("--events", is_flag=True, help="Print a JSON line as each person arrives or leaves.")
@click.option(
    "--snapshots",
    type=options.PATH,
    metavar="DIR",
    help="Keep the best picture of each appearance in this folder.",
)
@click.option(
    "--min-face",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Ignore faces under N pixels wide.",
)
@options.threshold
@options.far
@options.detector
@options.as_json
@options.as_csv
def watch(
    source: str,
    model_path: Path,
    output: Path | None,
    replace: bool,
    events: bool,
    snapshots: Path | None,
    min_face: int,
    threshold: float | None,
    far: float | None,
    detector: str,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Say who appears in a video, and when.

    SOURCE is a video file, a camera's number, such as 0, an rtsp:// or http:// address, or - for
    standard input. Ctrl-C stops, and keeps the results so far.
    """
    options.at_most_one(json=as_json, csv=as_csv)
    options.at_most_one(events=events, csv=as_csv)
    options.at_most_one(threshold=threshold is not None, far=far)
    from dataclasses import fields

    from eigenfaces import video
    from eigenfaces.model.api import load
    from eigenfaces.video.stream import is_stream

    model, camera = load(model_path), bool(re.fullmatch("[0-9]{1,9}", source))
    live = camera or is_stream(source)
    bar = nullcontext(silent) if live or events else console.progress_bar()
    with _stopping_on_sigterm(), bar as progress:
        viewing = video.watch(
            model,
            int(source) if camera else source,
            output=output,
            replace=replace,
            snapshots=snapshots,
            min_face=min_face,
            threshold=threshold,
            far=far,
            detector=detector,
            on_frame=_say_watching if live else None,
            on_event=_print_event if events else _announce if live else None,
            progress=progress,
        )
    if as_json:
        console.print_json(viewing.to_dict())
    elif as_csv:
        console.print_csv(column.name for column in fields(video.Appearance))
        for appearance in viewing.appearances:
            console.print_csv(appearance.to_dict().values())
    elif not events:
        _print_table(viewing)
    if viewing.error:
        console.error(viewing.error)
        raise SystemExit(1)
    if output and viewing.frames:
        console.notice(f"wrote {output}")
    if viewing.ending == "interrupted" and not live:  # when live, that is the way to finish
        console.notice(f"stopped at {_clock(viewing.seconds)}, before the end of {source}")
        raise SystemExit(_INTERRUPTED)


@contextmanager
def _stopping_on_sigterm() -> Iterator[None]:
    """A service manager's request to stop keeps the results, as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _say_watching(time: float, _: object) -> None:
    if not time:
        console.notice("watching; press Ctrl-C to finish")


def _print_event(event: "Event") -> None:
    console.print_json(event.to_dict())


def _announce(event: "Event") -> None:
    """The table comes only at the end, so say meanwhile who arrives."""
    if event.event == "arrive":
        console.notice(f"{_clock(event.time)} {event.name or 'an unknown face'}")


def _print_table(viewing: "Viewing") -> None:
    rows = [
        [
            _clock(each.start),
            _clock(each.end),
            "known" if each.name else each.verdict,
            each.name or "",
            distance(each.distance),
        ]
        for each in viewing.appearances
    ]
    if rows:
        console.print_table([">From", ">To", "Status", "Name", ">Distance"], rows)
    else:
        console.say(f"Nobody appears in {count(viewing.frames, 'frame')}")


def _clock(seconds: float) -> str:
    """0:07.20, or 1:02:07.20."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    larger = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{larger}:{hundredths / 100:05.2f}"
