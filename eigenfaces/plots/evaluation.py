"""The charts of a report, as SVG, and the confusion matrix."""

import io
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter, ScalarFormatter

from eigenfaces.plots.colours import BLUE, FAINT, INK, MUTED, ORANGE, SERIES
from eigenfaces.plots.style import HEADER, MARGIN, Sheet, look
from eigenfaces.runtime.wording import count

_DET_TICKS = np.array([0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95])
_MOST_NAMED = 60  # people, past whom a confusion matrix has no room for names and counts
_CELL = 0.2  # inches


@look()
def cmc_chart(rates: np.ndarray) -> bytes:
    """The share of probes within rank 1, 2, ..."""
    axes = _axes("Rank", "Probes with the right person by then")
    axes.plot(np.arange(1, len(rates) + 1), rates, marker="o", markersize=5, clip_on=False)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlim(0.5, len(rates) + 0.5)
    axes.set_xticks([1, *(tick for tick in axes.get_xticks() if 1 < tick <= len(rates))])
    show_shares(axes, max(rates[0] - max(0.15 * (1 - rates[0]), 0.01), 0))
    return _svg(axes)


@look()
def det_chart(fmr: np.ndarray, fnmr: np.ndarray, eer: float) -> bytes:
    """One error against the other, on the scale that makes bell curves straight."""
    axes = _axes("False matches (FMR)", "False non-matches (FNMR)")
    ends = _deviates(_DET_TICKS[[0, -1]])
    axes.plot(ends, ends, color=FAINT, linewidth=1, linestyle=":")
    axes.plot(*_thinned(_deviates(fmr), _deviates(fnmr)), clip_on=False, zorder=3)
    point = _deviates(np.array([eer]))[0]
    axes.plot(point, point, "o", color=SERIES[1], markersize=8, clip_on=False, zorder=4)
    axes.annotate("equal errors", (point, point), (9, 7), textcoords="offset points", color=MUTED)
    labels = [f"{100 * tick:g}%" for tick in _DET_TICKS]
    labels[0], labels[-1] = f"≤{labels[0]}", f"≥{labels[-1]}"
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(_deviates(_DET_TICKS), labels, fontsize=9.5)
    axes.set(xlim=ends, ylim=ends)
    return _svg(axes)


@look()
def roc_chart(fmr: np.ndarray, fnmr: np.ndarray) -> bytes:
    """The pairs of one person that are accepted, against those of two."""
    axes = _axes("Pairs of two people accepted (FMR)", "Pairs of one person accepted")
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=1, linestyle=":")
    axes.plot(*_thinned(fmr, 1 - fnmr), clip_on=False, zorder=3)
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    show_shares(axes, 0)
    return _svg(axes)


def pair_distances_chart(distances: np.ndarray, same: np.ndarray, threshold: float) -> bytes:
    """A histogram of the genuine pairs' distances, one of the impostors', and the threshold."""
    edges = np.histogram_bin_edges(list(filter(np.isfinite, [*distances, threshold])), 40)
    genuine = np.histogram(distances, edges, weights=same)[0]
    counts = {"One person": genuine, "Two people": np.histogram(distances, edges)[0] - genuine}
    return distances_chart(edges, counts, threshold)


@look()
def distances_chart(edges: np.ndarray, counts: dict[str, np.ndarray], threshold: float) -> bytes:
    """Histograms over the same bins, each scaled to its own total, and the threshold."""
    axes = _axes("Distance", "Share of each kind")
    for colour, (label, heights) in zip(SERIES, counts.items(), strict=False):
        if heights.any():
            shares = heights / heights.sum()
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.3, linewidth=0)
            axes.stairs(shares, edges, color=colour, linewidth=1.6, label=label)
    if np.isfinite(threshold):
        axes.axvline(threshold, color=INK, linewidth=1.4, linestyle="--", label="Threshold")
    axes.set_xlim(edges[0], edges[-1])
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.figure.legend(
        loc="outside upper center", ncols=4, fontsize=10.5, handlelength=1.4, columnspacing=1.2
    )
    return _svg(axes)


@look()
def components_chart(counts: np.ndarray, rates: np.ndarray) -> bytes:
    """The rank-1 rate with each number of leading components."""
    axes = _axes("Components kept", "Rank-1")
    axes.plot(counts, rates, marker="o", markersize=5, clip_on=False)
    axes.set_xscale("log")
    most = int(counts[-1])
    ticks = [step * 10**power for power in range(5) for step in (1, 2, 5)]
    axes.set_xticks([*(tick for tick in ticks if counts[0] <= tick < most / 1.4), most])
    axes.set_xlim(0.9 * counts[0], 1.1 * most)
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_locator(NullLocator())
    show_shares(axes, 0)
    return _svg(axes)


@look()
def confusion_figure(
    names: Sequence[str], rows: np.ndarray, columns: np.ndarray, counts: np.ndarray
) -> Figure:
    """The matrix, from its cells that are not zero. Each is shaded by its share of its row."""
    size, right = len(names), rows == columns
    named = size <= _MOST_NAMED
    side = max(_CELL * size, 5) if named else 8
    room = min(0.1 * max(map(len, names)), 1.5) if named else 0.5  # for the names
    left = MARGIN + 0.4 + room
    subtitle = (
        f"{counts[right].sum():,} of {count(counts.sum(), 'face')} lay nearest the right person"
    )
    sheet = Sheet.titled(left + side + MARGIN, HEADER + side + left, "Confusion matrix", subtitle)
    axes = sheet.chart(left, HEADER, side, side)
    axes.set(xlim=(0.5, size + 0.5), ylim=(size + 0.5, 0.5))
    axes.set(xlabel="Who was nearest", ylabel="Who it was")
    axes.spines[:].set_visible(True)
    axes.grid(False)

    shares = counts / np.bincount(rows, counts, size)[rows]
    colours = to_rgba_array([BLUE, ORANGE])[np.where(right, 0, 1)]
    colours[:, 3] = 0.25 + 0.75 * shares
    centres = np.column_stack([columns, rows]) + 1
    reach = max(0.5, size / 600)  # so that a cell among thousands can be seen
    corners = centres[:, np.newaxis] + reach * np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
    axes.add_collection(PolyCollection(list(corners), facecolors=colours, rasterized=not named))
    if not named:
        return sheet
    points = min(40 * side / size, 12)
    for (x, y), number, share in zip(centres, counts, shares, strict=True):
        colour, fitting = "white" if share > 0.6 else INK, min(1, 2.4 / len(str(number)))
        axes.text(x, y, str(number), ha="center", va="center", size=points * fitting, color=colour)
    places = np.arange(1, size + 1)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(places, [""] * size)
        axis.set_ticks(places[1:] - 0.5, minor=True)
    axes.grid(which="minor", linewidth=0.5)
    axes.tick_params(which="both", length=0)
    for place, name in zip(places, names, strict=True):
        inches, style = (place - 0.5) * side / size, {"size": points, "color": MUTED}
        sheet.label(
            left - 0.08, HEADER + inches, name, width=room, ha="right", va="center", **style
        )
        below = sheet.label(left + inches, HEADER + side + 0.08, name, width=room, **style)
        below.set(rotation=90, ha="center", va="top")
    axes.xaxis.labelpad = axes.yaxis.labelpad = 72 * (room + 0.1)
    return sheet


def _axes(across: str, up: str) -> Axes:
    return Figure(figsize=(6, 4.2), layout="constrained").add_subplot(xlabel=across, ylabel=up)


def show_shares(axes: Axes, lowest: float) -> None:
    """Mark the upright axis in per cent, from `lowest` to all."""
    axes.set_ylim(lowest, 1)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def _thinned(across: np.ndarray, up: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of a curve's points in each 200th of its length, and its last. It may have millions."""
    along = np.abs(across - across[0]) + np.abs(up - up[0])
    kept = [*np.unique(np.rint(200 * along / (along[-1] or 1)), return_index=True)[1], -1]
    return across[kept], up[kept]


def _deviates(rates: np.ndarray) -> np.ndarray:
    """Rates as normal deviates. Those off the chart, such as zero, lie along its edge."""
    deviate = NormalDist().inv_cdf
    return np.array([deviate(rate) for rate in np.clip(rates, _DET_TICKS[0], _DET_TICKS[-1])])


def _svg(axes: Axes) -> bytes:
    file, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()
