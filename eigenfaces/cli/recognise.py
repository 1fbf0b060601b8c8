"""Recognise: `recognize`, `verify` and `watch`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eigenfaces
from eigenfaces.cli import console, options
from eigenfaces.errors import EigenfacesError
from eigenfaces.io.boxes import in_words
from eigenfaces.runtime.progress import silent
from eigenfaces.runtime.wording import count, distance, how_many_strangers

if TYPE_CHECKING:
    from eigenfaces.matching.results import Match
    from eigenfaces.model.batch import Recognised
    from eigenfaces.model.recognizer import Recognizer
    from eigenfaces.plots.answers import AnswerPictures
    from eigenfaces.video import Event, Viewing

_INTERRUPTED = 130  # what shells report for Ctrl-C


@click.command()
@options.photos
@options.model
@options.recipe
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=3,
    show_default=True,
    metavar="K",
    help="List this many of the nearest people.",
)
@options.threshold
@options.far
@options.detector
@options.thorough
@click.option(
    "--annotate", type=options.PATH, metavar="DIR", help="Draw boxes and names on copies, here."
)
@click.option(
    "--explain", type=options.PATH, metavar="DIR", help="Draw why each face got its answer, here."
)
@click.option(
    "--replace", is_flag=True, help="Write over pictures of the same names from earlier runs."
)
@options.as_json
@options.as_csv
def recognize(
    photos: tuple[Path, ...],
    model_path: Path,
    recipe: str | None,
    annotate: Path | None,
    explain: Path | None,
    replace: bool,
    as_json: bool,
    as_csv: bool,
    **settings: Any,
) -> None:
    """Say who is in each photo."""
    options.at_most_one(json=as_json, csv=as_csv)
    options.at_most_one(threshold=settings["threshold"], far=settings["far"])
    from eigenfaces.model.batch import answer_as_dict, recognize_all
    from eigenfaces.plots.answers import AnswerPictures
    from eigenfaces.runtime.threads import one_blas_thread

    model = eigenfaces.load(model_path, recipe=recipe)
    heap = options.photos_in(photos)
    if not model.names:
        console.notice(f"nobody is enrolled in {model_path}; add someone with `eigenfaces enroll`")
    failures: list[object] = []
    pictures = AnswerPictures(model, model_path, annotate, explain, replace)

    def results() -> Iterator["Recognised"]:
        with console.progress_bar() as progress:
            for found, matches in recognize_all(
                model, heap, quiet=True, progress=progress, task="Recognising", **settings
            ):
                if problem := found.error or _draw(pictures, found.photo.path, matches):
                    console.error(problem)
                    failures.append(problem)
                if found.tried and (as_json or as_csv):
                    console.notice(f"no face was found in {found.photo.path} ({found.tried})")
                yield found, matches

    with one_blas_thread():
        if as_json:
            for found, matches in results():
                console.print_json(answer_as_dict(found, matches))
        elif as_csv:
            _print_matches_csv(results(), min(settings["top"], len(model.names)))
        else:
            _print_matches(results(), model, settings["threshold"], settings["far"])
    if failures:
        raise SystemExit(1)


def _draw(
    pictures: "AnswerPictures", photo: Path, matches: "list[Match]"
) -> EigenfacesError | None:
    """A picture that cannot be written must not cost the answer, so its error is returned."""
    try:
        for path in pictures.save(photo, matches):
            console.notice(f"wrote {path}")
    except EigenfacesError as error:
        return error
    return None


def _print_matches(
    results: Iterable["Recognised"], model: "Recognizer", threshold: float | None, far: float | None
) -> None:
    rows, any_probable = [], False
    by_distance = threshold is not None or model.calibration.impostors is None
    for found, matches in results:
        path = str(found.photo.path)
        if found.error:
            rows.append([path, "", "error", "the file could not be used", ""])
        elif not matches:
            rows.append([path, "", "no face found", found.tried or "", ""])
        for number, match in enumerate(matches, start=1):
            any_probable |= match.probably is not None
            place = f"{number}: {in_words(match.box)}" if len(matches) > 1 else ""
            candidates = () if match.status == "not_a_face" else match.candidates
            nearest = ", ".join(f"{each.name} {distance(each.distance)}" for each in candidates)
            rows.append([path, place, match.verdict, _why(match, model, by_distance), nearest])
    console.print_table(["Photo", "Face", "Answer", "Why", "Nearest, by distance"], rows)
    if any_probable:
        hint = '"probably" is a hint, not a name'
        if not by_distance:
            lead = "match" if model.gallery.has_one_threshold else "lead over the next people"
            share = how_many_strangers(far or model.settings.far)
            hint += f": that takes a {lead} which {share} get"
        console.notice(hint)


def _why(match: "Match", model: "Recognizer", by_distance: bool) -> str:
    """What settled the answer: the user's word, a fixed threshold, or the stranger rate."""
    if match.decision:
        return match.users_word
    if match.status == "not_a_face":
        return "it does not look like one"
    if not match.candidates:
        return "nobody is enrolled"
    if by_distance or match.stranger_rate is None:
        side = "under" if match.name else "not under"
        why = f"{side} the threshold of {distance(match.threshold)}"
        why = "there is no threshold" if match.threshold == float("inf") else why
    elif match.candidates[0].index in model.doubts:
        why = "the nearest enrolled photo is doubted"
    else:
        why = f"{how_many_strangers(match.stranger_rate)} match so well"
    return f"{match.users_word}; otherwise, {why}" if match.is_not else why


def _print_matches_csv(results: Iterable["Recognised"], top: int) -> None:
    sides = ["x", "y", "width", "height"]
    places = [f"{kind}_{n}" for n in range(1, top + 1) for kind in ("candidate", "distance")]
    headings = ["path", "status", "name", "distance", "threshold", *sides, *places, "error"]
    headings += ["stranger_rate", "probably"]
    console.print_csv(headings)
    for found, matches in results:
        rows = []
        for match in matches:
            nearest = [cell for each in match.candidates for cell in (each.name, each.distance)]
            cells = zip([*sides, *places], [*match.box, *nearest], strict=True)
            rows.append(match.to_dict() | dict(cells))
        for row in rows or [{"status": "error" if found.error else "no_face"}]:
            row |= {"path": str(found.photo.path), "error": found.error and str(found.error)}
            console.print_csv(map(row.get, headings))


@click.command()
@click.argument("first", type=options.PATH)
@click.argument("second", type=options.PATH)
@click.option(
    "--model",
    "model_path",
    type=options.PATH,
    metavar="FILE",
    help="Compare in this model's face space.  [default: the one that is shipped]",
)
@options.recipe
@options.threshold
@options.far
@options.detector
@options.as_json
def verify(
    first: Path,
    second: Path,
    model_path: Path | None,
    recipe: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Say whether two photos show the same person. It needs no model."""
    options.at_most_one(threshold=settings["threshold"], far=settings["far"])
    model = (
        eigenfaces.load(model_path, recipe=recipe) if model_path else eigenfaces.empty_model(recipe)
    )
    answer = model.verify(first, second, **settings)
    if as_json:
        console.print_json(answer.to_dict())
        return
    verdict = "The same person" if answer.same else "Not shown to be the same person"
    if answer.probably:
        verdict = "Probably the same person"
    elif not answer.same and answer.distance < answer.threshold:
        verdict = "Not two faces"
    console.say(
        f"{verdict}: distance {distance(answer.distance)}, threshold {distance(answer.threshold)}"
    )


@click.command()
@click.argument("source", metavar="SOURCE")
@options.model
@options.recipe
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
    help="Keep the best picture of each visit in this folder.",
)
@click.option(
    "--min-face",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Ignore faces under N pixels wide.",
)
@click.option(
    "--cooldown",
    type=click.FloatRange(min=0),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="Someone who is back within this time does not arrive again.",
)
@click.option(
    "--rotate",
    type=click.Choice([0, 90, 180, 270]),
    default=0,
    help="Turn the picture clockwise by this many degrees.",
)
@click.option("--insecure", is_flag=True, help="Accept any certificate from https or rtsps.")
@options.threshold
@options.far
@options.detector
@options.as_json
@options.as_csv
def watch(
    source: str,
    model_path: Path,
    recipe: str | None,
    output: Path | None,
    events: bool,
    as_json: bool,
    as_csv: bool,
    **settings: Any,
) -> None:
    """Say who appears in a video, and when.

    SOURCE is a video file, a camera's number, such as 0, an rtsp:// or http:// address, or - for
    standard input. Ctrl-C stops, and keeps the results so far.
    """
    options.at_most_one(json=as_json, csv=as_csv)
    options.at_most_one(events=events, csv=as_csv)
    options.at_most_one(threshold=settings["threshold"], far=settings["far"])
    from eigenfaces import video
    from eigenfaces.video.stream import is_stream

    model = eigenfaces.load(model_path, recipe=recipe)
    camera = bool(re.fullmatch("[0-9]{1,9}", source))
    live = camera or is_stream(source)
    bar = nullcontext(silent) if live or events else console.progress_bar()
    with console.stopping_on_signals(), bar as progress:
        viewing = video.watch(
            model,
            int(source) if camera else source,
            output=output,
            on_frame=_say_watching if live else None,
            on_event=_print_event if events else _announce if live else None,
            progress=progress,
            **settings,
        )
    if as_json:
        console.print_json(viewing.to_dict())
    elif as_csv:
        console.print_csv(column.name for column in fields(video.Appearance))
        for appearance in viewing.appearances:
            console.print_csv(appearance.to_dict().values())
    elif not events:
        _print_appearances(viewing)
    if viewing.error:
        console.error(viewing.error)
        raise SystemExit(1)
    if output and viewing.frames:
        console.notice(f"wrote {output}")
    if viewing.ending == "interrupted" and not live:  # when live, that is the way to finish
        console.notice(f"stopped at {_clock(viewing.seconds)}, before the end of {source}")
        raise SystemExit(_INTERRUPTED)


def _say_watching(time: float, _: object) -> None:
    if not time:
        console.notice("watching; press Ctrl-C to finish")


def _print_event(event: "Event") -> None:
    console.print_json(event.to_dict())


def _announce(event: "Event") -> None:
    """The table comes only at the end, so say meanwhile who arrives."""
    if event.event == "arrive":
        console.notice(f"{_clock(event.time)} {event.name or 'an unknown face'}")


def _print_appearances(viewing: "Viewing") -> None:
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
