"""What every result says of how it came about, and its raw scores as a file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces import __version__
from eigenfaces.detection.aligner import Alignment
from eigenfaces.errors import InputError, notify
from eigenfaces.evaluation.features import Samples
from eigenfaces.faces.matrix import Faces, Skipped
from eigenfaces.io.atomic import FileKind, starts_with
from eigenfaces.plots.files import FIGURE
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.wording import count

SCORES = FileKind(
    "a CSV file of scores",
    # CSV has no metadata, so its headings are its mark.
    starts_with(rb"(path,name,kind|first,second,same),fold,[^\n]*,seed,version[,\r\n]"),
    suffixes=(".csv",),
    error=InputError,
)
CONFUSION_CORNER = "who it was / nearest"
CONFUSION = FileKind(
    "a confusion matrix",
    lambda path: starts_with(f"{CONFUSION_CORNER},".encode())(path) or FIGURE.recognise(path),
    suffixes=(".csv", *FIGURE.suffixes),
    error=InputError,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What all results have.

    Attributes
    ----------
    settings : dict
        The options that were in force, under the names that the command line gives them.
    seed : int or None
        None if nothing was left to chance.
    skipped : tuple of Skipped
        Every photo that gave no face.
    warnings : tuple of str
        Why the figures may mislead. Each was also issued as a `Notice`.
    alignment : str
        Whether the faces were detected and aligned, or used whole, as a sentence.
    version : str
        Of eigenfaces.
    """

    settings: dict[str, Any] = field(repr=False)
    seed: int | None = field(repr=False)
    skipped: tuple[Skipped, ...] = field(repr=False)
    warnings: tuple[str, ...] = field(repr=False)
    alignment: str = field(repr=False)
    version: str = field(default=__version__, repr=False)

    def __post_init__(self) -> None:
        for warning in self.warnings:
            notify(warning)

    def to_dict(self) -> dict[str, Any]:
        """The result as the command line prints it in JSON. The figures of its repr come first."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr} | {
            "settings": dict(self.settings),
            "seed": self.seed,
            "version": self.version,
            "skipped": [each.to_dict() for each in self.skipped],
            "warnings": list(self.warnings),
            "alignment": self.alignment,
        }

    def _stamped(self, rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Rows that each say how they came about, so that tables of several runs can be joined."""
        stamp = self.settings | {"seed": self.seed, "version": self.version}
        return [{**row, **stamp, **row} for row in rows]


def model_options(method: Settings | str) -> dict[str, Any]:
    """A model's settings, as a result records them. Any other method has only a name."""
    if isinstance(method, str):
        return dict.fromkeys(model_options(Settings())) | {"recipe": method}
    return {
        key.removeprefix("n_"): value.item() if isinstance(value, np.generic) else value
        for key, value in asdict(method).items()
        if key != "follows_gallery"
    }


def alignment_options(alignment: Alignment | None) -> dict[str, Any]:
    """How faces were aligned, as a result records it."""
    size = alignment and f"{alignment.shape[1]}x{alignment.shape[0]}"
    return {"size": size, "detector": alignment and alignment.detector}


def describe_alignment(*parts: Samples | None) -> str:
    """Whether faces were detected and aligned or used whole, which can move a figure by far."""
    if not (faces := [part for part in parts if isinstance(part, Faces)]):
        return "The numbers were used as given, with no detection or alignment."
    found = [each for part in faces for each in part.detected]
    size = alignment_options(faces[0].alignment)["size"]
    if not any(found):
        return f"The pictures were used whole, at {size}."
    if all(found):
        return f"The faces were detected and aligned, at {size}."
    return (
        f"Of {count(len(found), 'face')} at {size}, {sum(found):,} detected and aligned, "
        f"and {found.count(False):,} used whole."
    )


def write_scores(
    path: str | os.PathLike[str], rows: list[dict[str, Any]], *, replace: bool
) -> None:
    """Write rows of raw numbers under their keys."""
    SCORES.write_csv(Path(path), [rows[0], *map(dict.values, rows)], replace=replace)
