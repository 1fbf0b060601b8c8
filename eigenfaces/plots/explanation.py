"""Why a face got its answer."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from eigenfaces.matching.results import Explanation, Match
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.plots.colours import BLUE, FAINT, INK, MUTED, ORANGE, PURPLE
from eigenfaces.plots.files import AnyPath, write_for_photo
from eigenfaces.plots.style import HEADER, MARGIN, Sheet, about_zero, fitted, look, render
from eigenfaces.runtime.wording import count, how_many_strangers

_WIDTH = 11.0
_MOST_CANDIDATES = 5
_GAP = 0.15
_LINE = 0.27
_COLUMN = 1.75  # inches for each of the probe, its reconstruction and the residual


def save_explanations(
    model: Recognizer,
    photo_path: AnyPath,
    matches: Sequence[Match],
    folder: AnyPath,
    *,
    replace: bool = False,
    like: Path | None = None,
) -> list[Path]:
    """Write an `explanation_figure` for each face of a photo, and return the files in order.

    Each is NAME-explained.png, or NAME-face1-explained.png and so on if there are several faces,
    with a number if that is taken, unless `replace`. With `like`, each is as private as that file.

    Raises
    ------
    EigenfacesError
        If the folder cannot be written to.
    """
    written = []
    for number, match in enumerate(matches, start=1):
        ending = f"face{number}-explained.png" if len(matches) > 1 else "explained.png"
        content = render(explanation_figure(model, match))
        written.append(
            write_for_photo(folder, photo_path, ending, content, replace=replace, like=like)
        )
    return written


@look()
def explanation_figure(model: Recognizer, match: Match) -> Figure:
    """Draw a face's verdict, its reconstruction and residual, and up to five nearest people."""
    explanation = model.explain(match)
    rows = min(len(match.candidates), _MOST_CANDIDATES)
    title, reason, *more = _verdict(match)
    top = HEADER + 0.45 + _LINE * len(more)
    body = max(fitted(model.shape, _COLUMN, 2.4)[1], 0.72 * rows, 1.2)
    sheet = Sheet.titled(_WIDTH, top + body + 0.8, title, reason)
    if match.probably is not None:
        sheet.texts[0].set_color(PURPLE)
    for line in more:
        sheet.label(MARGIN, 0.88 + _LINE, line, width=_WIDTH - 2 * MARGIN, color=MUTED)
    _draw_rebuilding(sheet, model, explanation, top, body)
    if rows:
        _draw_nearest(sheet, model, explanation, rows, top, body)
    return sheet


def _verdict(match: Match) -> list[str]:
    """A title, the reason for it, and how easily a stranger could come as close, if known."""
    if match.status == "not_a_face":
        return ["Not a face", "The picture does not look like a face, so no distance earns a name."]
    if not match.candidates:
        return ["Unknown: nobody is enrolled", "There is nobody to compare this face with."]
    digits = _number_format(match)
    nearest = f"The nearest enrolled person is at a distance of {match.distance:{digits}}"
    limit = f"this face's threshold of {match.threshold:{digits}}"
    if match.name is not None:
        title = f"Recognised as {match.name}"
        reason = f"under {limit}" if math.isfinite(match.threshold) else "and there is no threshold"
    else:
        title, reason = "Unknown: nobody enrolled is near enough", f"which is not under {limit}"
    if match.ruled_out:
        title = "Unknown"
    if match.probably is not None:
        title = f"Probably {match.probably}, but not sure enough to give the name"
    lines = [title, f"{nearest}, {reason}."]
    if match.decision:
        lines[1] = f"{match.users_word[0].upper()}{match.users_word[1:]}, whatever the distance."
    elif match.stranger_rate is not None:
        strangers = how_many_strangers(match.stranger_rate).capitalize()
        lines.append(f"{strangers} would come this close to someone who is enrolled.")
    return lines


def _draw_rebuilding(
    sheet: Sheet, model: Recognizer, explanation: Explanation, top: float, body: float
) -> None:
    size = _COLUMN, max(fitted(model.shape, _COLUMN, 2.4)[1], 0.3)
    residual, grey = explanation.residual, (0, 255)
    x, y, width, height = explanation.match.box
    rebuilt_from = f"from {count(model.space.n_components, 'eigenface')}"
    length = f"length {explanation.distance_from_space:,.0f}"
    # A floor on the scale keeps the round-off of a perfect reconstruction from looking like noise.
    reach = max(about_zero(residual)[1], 32)
    panels = [
        ("Probe", f"{width}×{height} px at ({x}, {y})", explanation.match.face, grey),
        ("Reconstruction", rebuilt_from, explanation.reconstruction, grey),
        ("Residual", length, residual, (-reach, reach)),
    ]
    for column, (heading, caption, pixels, limits) in enumerate(panels):
        left = MARGIN + column * (_COLUMN + _GAP)
        middle = left + _COLUMN / 2
        sheet.label(middle, top - 0.14, heading, ha="center")
        sheet.picture(left, top, size, pixels, limits)
        below = top + size[1] + 0.26
        sheet.label(middle, below, caption, width=_COLUMN, ha="center", size=11, color=MUTED)
    if not model.uses_eigenfaces:
        words = f"The eigenfaces are only drawn: {model.settings.recipe} matches without them."
        sheet.label(MARGIN, below + _LINE, words, width=3 * _COLUMN, size=11, color=MUTED)


def _draw_nearest(
    sheet: Sheet, model: Recognizer, explanation: Explanation, rows: int, top: float, body: float
) -> None:
    match, left = explanation.match, MARGIN + 3 * (_COLUMN + _GAP) + 0.25
    row = body / rows
    thumbnail = fitted(model.shape, 0.9, row - 0.06)
    start = left + thumbnail[0] + 0.12
    width = _WIDTH - MARGIN - start
    sheet.label(left, top - 0.14, "Nearest")
    candidates, limited = match.candidates[:rows], math.isfinite(match.threshold)
    reach = 1.22 * max(candidates[-1].distance, match.threshold if limited else 0) or 1.0
    axes = sheet.chart(start, top, width, body)
    axes.set(xlim=(0, reach), ylim=(body, 0), yticks=[])
    axes.grid(False)
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5)
    axes.tick_params(labelsize=10)
    measure = f"{model.settings.metric.capitalize()} distance"
    if not model.matches_eigenfaces:  # it is not measured between the reconstructions
        measure += f", {model.settings.recipe} recipe"
    axes.set_xlabel(measure, size=11, color=MUTED)
    digits = _number_format(match)
    verdict = BLUE if match.status == "known" else FAINT if match.probably is None else PURPLE
    clear = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    for place, candidate in enumerate(candidates):
        middle = (place + 0.5) * row
        face = explanation.neighbours[place]
        sheet.picture(left, top + middle - thumbnail[1] / 2, thumbnail, face)
        sheet.label(start, top + middle - 0.07, candidate.name, width=width, bbox=clear)
        axes.barh(middle + 0.13, candidate.distance, 0.17, color=FAINT if place else verdict)
        end = candidate.distance + 0.015 * reach, middle + 0.135
        number = format(candidate.distance, digits)
        axes.text(*end, number, va="center", size=11, color=INK, bbox=clear)
    if limited and not match.decision:
        axes.axvline(match.threshold, color=ORANGE, linewidth=1.5, linestyle=(0, (4, 2)))
        x = min(max(start + width * match.threshold / reach, left + 1.7), _WIDTH - 1.1)
        words = f"threshold {match.threshold:{digits}}"
        sheet.label(x, top - 0.14, words, width=1.6, ha="center", size=11, color=ORANGE)


def _number_format(match: Match) -> str:
    """Three digits of the threshold, or as many as it takes to tell the distance from it."""
    distance, threshold = match.distance, match.threshold
    scale = threshold if 0 < threshold < math.inf else match.candidates[-1].distance or 1
    fewest = min(max(2 - math.floor(math.log10(scale)), 0), 6)
    formats = [f",.{decimals}f" for decimals in range(fewest, fewest + 5)]
    return next((f for f in formats if format(distance, f) != format(threshold, f)), formats[0])
