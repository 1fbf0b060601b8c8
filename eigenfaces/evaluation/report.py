"""An evaluation as one HTML page, with its style, charts and faces inside it."""

import os
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from eigenfaces.errors import InputError
from eigenfaces.evaluation import metrics, wording
from eigenfaces.evaluation.attempts import MOST_PICTURED, Attempts, least_thresholds, mistakes
from eigenfaces.io.atomic import MARK, FileKind, starts_with
from eigenfaces.io.encoding import data_url, encode
from eigenfaces.io.names import printable
from eigenfaces.plots import evaluation as plots
from eigenfaces.plots.style import render
from eigenfaces.runtime.wording import count, distance

REPORT = FileKind(
    "a report",
    starts_with(rb'.*<meta name="generator" content="%b">' % MARK.encode()),
    suffixes=(".html", ".htm"),
    error=InputError,
)
_BINS, _AXIS_COUNTS = 50, 14


def write_report(
    path: str | os.PathLike[str],
    template: str,
    figures: dict[str, Any],
    *,
    replace: bool,
    **evidence: Any,
) -> None:
    """Write the page whole or not at all. The template sees the JSON figures, and `evidence`."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = count, data_url, distance, png, printable, render, wording.percent
    templates.filters |= {
        each.__name__: each for each in (*formats, confused, histograms, rank1_by_axes, worst)
    }
    templates.filters["as_path"] = Path
    with REPORT.writing(Path(path), replace=replace) as file:
        page = templates.get_template(template).render(
            figures,
            protocol=wording.protocol(figures),
            headlines=wording.headlines(figures),
            plots=plots,
            mark=MARK,
            most_pictured=MOST_PICTURED,
            **evidence,
        )
        file.write(page.encode())


def confused(confusion: dict[str, dict[str, int]]) -> list[tuple[str, str, int]]:
    """Who was nearest to whom by mistake, and how often, the commonest first."""
    cells = [(name, *cell) for name, row in confusion.items() for cell in row.items()]
    return sorted((cell for cell in cells if cell[0] != cell[1]), key=lambda cell: -cell[2])


def histograms(attempts: Attempts) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Bin edges, and the counts of each kind of distance that could be measured."""
    genuine, non_mated = attempts.probes["genuine"], least_thresholds(attempts.strangers.ravel())
    reached = [0, *genuine, *non_mated, *(each.threshold for each in attempts.distances)]
    for block in (block[np.isfinite(block)] for block in attempts.impostors()):
        reached += [block.min(initial=0), block.max(initial=0)]
    finite = list(filter(np.isfinite, reached))
    edges = np.histogram_bin_edges(1.02 * np.array(finite), _BINS)
    impostor = (np.histogram(block, edges)[0] for block in attempts.impostors())
    return edges, {
        "Genuine": np.histogram(genuine, edges)[0],
        "Impostor": sum(impostor, np.zeros(_BINS, int)),
        "Stranger": np.histogram(non_mated, edges)[0],
    }


def rank1_by_axes(attempts: Attempts) -> tuple[np.ndarray, np.ndarray]:
    """Some numbers of leading axes, and rank-1 with each. Along only one, most cosines tie."""
    most = max(each.n_axes for each in attempts.distances)
    counts = np.unique(np.geomspace(2, most, _AXIS_COUNTS).round().astype(int))
    right = [sum(np.sum(metrics.ranks(*each) == 1) for each in attempts.blocks(n)) for n in counts]
    return counts, np.array(right) / len(attempts.probes)


def worst(rows: np.ndarray) -> list[np.void]:
    """The mistakes among the probes or the strangers, the gravest first, with each photo once."""
    n_photos, rows = rows.shape[-1], rows.ravel()
    firsts: dict[int, np.void] = {}
    for at in mistakes(rows):
        firsts.setdefault(at % n_photos, rows[at])
    return list(firsts.values())


def png(pixels: np.ndarray) -> bytes:
    """A face as a small picture file."""
    image = Image.fromarray(pixels)
    image.thumbnail((256, 256))
    return encode(image, "PNG")
