"""The two usual pictures of any PCA, of faces or not: the scree plot, and the scores."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter, MaxNLocator, PercentFormatter

from eigenfaces.plots.colours import BLUE, FAINT, MORE_SERIES, MUTED, SERIES
from eigenfaces.plots.style import HEADER, MARGIN, SLIDE, Sheet, look, write
from eigenfaces.runtime.wording import count, share_of_variance

MOST_DOTS = 30  # on a curve; more would run together

_MOST_NAMED = 30  # samples; more names would hide each other
_MARKERS = "os^Dv"
_LEGEND_WIDTH = 2.0  # inches


@look()
def scree_figure(
    shares: np.ndarray, n_kept: int, *, total: float | None = None, dropped: str = "dropped"
) -> Sheet:
    """Draw each component's share of the variance, with those that were dropped in grey.

    Given the `total` variance, it draws their eigenvalues instead, on a logarithmic scale.
    """
    kept = f"Kept: {count(n_kept, 'component')}, with {shares[:n_kept].sum():.1%} of the variance"
    sheet, axes = against_components("Eigenvalues" if total else "Scree plot", kept)
    numbers, values = np.arange(len(shares)) + 1, shares * (total or 1)
    axes.plot(numbers[:n_kept], values[:n_kept], color=BLUE, label="kept")
    if n_kept < len(shares):
        axes.plot(numbers[n_kept:], values[n_kept:], color=FAINT, label=dropped)
    for line in axes.lines:
        line.set(marker="o" if min(len(shares), 2 * n_kept) <= MOST_DOTS else "", clip_on=False)
    if len(axes.lines) > 1:
        axes.legend(loc="upper right")
    axes.set(xlim=(0.5, len(shares) + 0.5), xlabel="Component")
    if total:
        axes.set(yscale="log", ylabel="Eigenvalue")
        axes.yaxis.set_major_formatter(LogFormatter())
        axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
    else:
        axes.set(ylim=0, ylabel="Share of the variance")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return sheet


@look()
def scores_figure(
    scores: np.ndarray,
    shares: np.ndarray,
    names: Sequence[str] = (),
    *,
    groups: np.ndarray | None = None,
    group_names: Sequence[str] = (),
    colours: Sequence[str] = SERIES + MORE_SERIES,
    heading: tuple[str, str] | None = None,
    axis: str = "Component",
) -> Sheet:
    """Draw samples on the first two components.

    Parameters
    ----------
    scores : array of shape (n_samples, 1 or 2)
    shares : each component's share of the variance
    names : each sample's, which are written if they are few
    groups : int array of shape (n_samples,), optional
        Indices into `group_names`. The first get one of the `colours` each, and the rest are grey.
    heading : (title, subtitle), optional
    axis : what a component is called
    """
    heading = heading or ("Scores", f"{count(len(scores), 'sample')} on the first components")
    sheet, axes = _slide(*heading, legend=0 if groups is None else _LEGEND_WIDTH)
    x, y = np.pad(scores, ((0, 0), (0, 2 - scores.shape[1]))).T
    if groups is None:
        axes.plot(x, y, "o", color=BLUE, mew=0, alpha=0.75, markersize=7 if len(x) < 1000 else 2)
    else:
        _plot_groups(axes, x, y, groups, group_names, colours)
    if 0 < len(names) <= _MOST_NAMED:
        axes.margins(0.08)
        for name, place in zip(names, zip(x, y, strict=True), strict=True):
            label = axes.annotate("", place, (0, 6), textcoords="offset points", ha="center")
            label.set(color=MUTED, size=9)
            write(label, name, width=1.1)
    axes.set_xlabel(f"{axis} 1 ({share_of_variance(shares[0])} of the variance)")
    if len(shares) > 1:
        axes.set_ylabel(f"{axis} 2 ({share_of_variance(shares[1])})")
    else:
        axes.set(ylabel=f"There is no second {axis.lower()}", yticks=[])
    return sheet


def against_components(title: str, subtitle: str) -> tuple[Sheet, Axes]:
    """Start a chart whose x axis counts components."""
    sheet, axes = _slide(title, subtitle)
    axes.set_xlabel("Components")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    return sheet, axes


def _slide(title: str, subtitle: str, legend: float = 0) -> tuple[Sheet, Axes]:
    (width, height), left = SLIDE, 1.4
    sheet = Sheet.titled(width, height, title, subtitle)
    room = width - left - MARGIN - legend
    return sheet, sheet.chart(left, HEADER + 0.1, room, height - HEADER - 0.95)


def _plot_groups(
    axes: Axes,
    x: np.ndarray,
    y: np.ndarray,
    groups: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str],
) -> None:
    labels = list(names[: len(colours)])
    for group, colour, marker in zip(range(len(labels)), colours, cycle(_MARKERS)):
        own = groups == group
        size = 8 if own.sum() < 100 else 5
        axes.plot(x[own], y[own], marker, color=colour, markersize=size, mec="white", mew=0.6)
    if (others := groups >= len(labels)).any():
        dot = 5 if others.sum() < 1000 else 2.5
        axes.plot(x[others], y[others], "o", color=FAINT, markersize=dot, mew=0, zorder=1)
        labels.append(count(len(names) - len(labels), "other"))
    # The names are filled in afterwards, because a legend hides any that starts with "_".
    legend = axes.legend(
        axes.lines, ["name"] * len(labels), loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0
    )
    for entry, label in zip(legend.get_texts(), labels, strict=True):
        write(entry, label, width=1.7)
