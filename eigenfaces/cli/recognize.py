"""`eigenfaces recognize`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eigenfaces.cli import console, options
from eigenfaces.cli.plot import is_beside
from eigenfaces.errors import EigenfacesError
from eigenfaces.runtime.wording import distance

if TYPE_CHECKING:
    from eigenfaces.model.batch import PhotoResult
    from eigenfaces.model.recognizer import Recognizer


@click.command()
@options.photos
@options.model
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
@click.option(
    "--thorough",
    is_flag=True,
    help="Keep searching after a face is found: for small or turned faces in a crowd. Slower.",
)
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
    top: int,
    threshold: float | None,
    far: float | None,
    detector: str,
    thorough: bool,
    annotate: Path | None,
    explain: Path | None,
    replace: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Say who is in each photo."""
    options.at_most_one(json=as_json, csv=as_csv)
    options.at_most_one(threshold=threshold is not None, far=far)
    import eigenfaces
    from eigenfaces.model.batch import recognize_all
    from eigenfaces.runtime.threads import one_blas_thread

    model = eigenfaces.load(model_path)
    paths = options.images_in(photos)
    if not model.names:
        console.notice(f"nobody is enrolled in {model_path}; add someone with `eigenfaces enroll`")
    answers = recognize_all(
        model, paths, top=top, threshold=threshold, far=far, detector=detector, thorough=thorough
    )
    failures: list[object] = []
    draw = _Drawer(model, model_path, annotate, explain, replace)

    def results() -> Iterator["PhotoResult"]:
        with console.progress_bar() as progress:
            for done, result in enumerate(answers, start=1):
                if problem := result.error or draw(result):
                    console.error(problem)
                    failures.append(problem)
                if result.tried and (as_json or as_csv):
                    console.notice(f"no face was found in {result.path} ({result.tried})")
                progress("Recognising", done, len(paths))
                yield result

    with one_blas_thread():
        if as_json:
            for result in results():
                console.print_json(result.to_dict())
        elif as_csv:
            _print_csv(results(), min(top, len(model.names)))
        else:
            _print_table(results())
    if failures:
        raise SystemExit(1)


@dataclass
class _Drawer:
    """Writes the pictures that were asked for, and returns what went wrong, if anything did."""

    model: "Recognizer"
    model_path: Path
    annotate: Path | None
    explain: Path | None
    replace: bool
    _stems: set[str] = field(default_factory=set)

    def __call__(self, result: "PhotoResult") -> str | None:
        if not (self.annotate or self.explain):
            return None
        from eigenfaces import plots
        from eigenfaces.plots.files import name_stem

        stem = name_stem(result.path).casefold()
        replace = self.replace and stem not in self._stems  # never a picture of this same run
        self._stems.add(stem)
        answer, written = (result.path, result.matches), []
        try:
            if self.annotate:
                written.append(plots.save_annotated(*answer, self.annotate, replace=replace))
            if self.explain:
                like = self.model_path if is_beside(self.explain, self.model_path) else None
                written += plots.save_explanations(
                    self.model, *answer, self.explain, replace=replace, like=like
                )
        except EigenfacesError as error:
            return str(error)
        for path in written:
            console.notice(f"wrote {path}")
        return None


def _print_table(results: Iterable["PhotoResult"]) -> None:
    rows, any_probable = [], False
    for result in results:
        if not result.matches:
            status = "error" if result.error else "no face found"
            rows.append([str(result.path), status, "", "", "", "", result.tried or ""])
        for number, match in enumerate(result.matches, start=1):
            any_probable |= match.probably is not None
            x, y, width, height = match.box
            nearest = (f"{c.name} {distance(c.distance)}" for c in match.candidates)
            rows.append(
                [
                    str(result.path),
                    "known" if match.name else match.verdict,
                    match.name or "",
                    distance(match.distance),
                    distance(match.threshold),
                    f"{number}: {width}x{height} at {x},{y}",
                    ", ".join(nearest),
                ]
            )
    headings = ["Photo", "Status", "Name", ">Distance", ">Threshold", "Face", "Nearest"]
    console.print_table(headings, rows)
    if any_probable:
        console.notice('"probably" is a hint, not a name: up to 1 stranger in 10 looks as alike')


def _print_csv(results: Iterable["PhotoResult"], top: int) -> None:
    sides = ["x", "y", "width", "height"]
    places = [f"{kind}_{n}" for n in range(1, top + 1) for kind in ("candidate", "distance")]
    headings = ["path", "status", "name", "distance", "threshold", *sides, *places, "error"]
    headings += ["stranger_rate", "probably"]
    console.print_csv(headings)
    for result in results:
        rows = []
        for match in result.matches:
            nearest = [cell for each in match.candidates for cell in (each.name, each.distance)]
            cells = zip([*sides, *places], [*match.box, *nearest], strict=True)
            rows.append(match.to_dict() | dict(cells))
        for row in rows or [{"status": "error" if result.error else "no_face"}]:
            row |= {"path": str(result.path), "error": result.error and str(result.error)}
            console.print_csv(map(row.get, headings))
