"""The table of attempts: what a method made of each photo. Figures, CSV and report all read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eigenfaces.evaluation import metrics
from eigenfaces.evaluation.features import Samples
from eigenfaces.evaluation.methods import Answers, Distances, Method
from eigenfaces.faces.matrix import Skipped, number_people
from eigenfaces.matching.results import finite_or_none
from eigenfaces.runtime.progress import Progress

MOST_PICTURED = 9  # mistakes of each kind

# Each column's type, and its value for a photo that gave no face.
_COLUMNS: dict[str, tuple[type, Any]] = {
    "path": (object, None),
    "name": (object, None),  # whom the photo shows
    "kind": (object, None),  # "probe" (mated) or "stranger" (non-mated)
    "fold": (int, 0),  # from 1
    "status": (object, "no_face"),
    "named": (object, None),  # the name that was given
    "probably": (object, None),  # the one that was only suggested
    "nearest": (object, None),
    "distance": (float, np.inf),  # to the nearest person
    "threshold": (float, np.nan),
    "stranger_rate": (float, np.nan),
    "rank": (float, np.inf),  # of the right person, from 1
    "genuine": (float, np.inf),  # the distance to them, or NaN if they are not enrolled
    "pictures": (object, None),  # of a grave mistake: its face, the nearest, its person's nearest
}


@dataclass(frozen=True, eq=False)
class Attempts:
    """All the attempts of an evaluation. With given probes, there is one fold.

    Attributes
    ----------
    table : structured array
        A row for each probe, and for each stranger in each fold.
    distances : sequence of Distances
        Of each fold's probes. The same people are enrolled in all.
    """

    table: np.ndarray
    distances: Sequence[Distances]

    @classmethod
    def of(
        cls, method: Method, probes: Samples, strangers: Samples, progress: Progress, fold: int = 1
    ) -> "Attempts":
        """One fold's. A stranger's unreadable file says nothing of the method, and has no row."""
        mated, others = method.answer(probes, progress), method.answer(strangers, progress)
        rows = [
            _answered(probes, mated, "probe", fold),
            _answered(strangers, others, "stranger", fold),
            _faceless([x for x in strangers.skipped if not x.unreadable], "stranger", fold),
        ]
        return cls(np.concatenate(rows), [mated.distances])

    @classmethod
    def joined(cls, folds: Sequence["Attempts"], faceless: Sequence[Skipped]) -> "Attempts":
        """The folds' attempts, and then as misses the probes that gave no face."""
        # A file whose tags cannot be read has no name, and may show nobody.
        misses = _faceless([each for each in faceless if each.name], "probe", 0)
        misses["genuine"][number_people(misses["name"], folds[0].names) < 0] = np.nan
        tables = [*(fold.table for fold in folds), misses]
        return cls(np.concatenate(tables), [fold.distances[0] for fold in folds])

    @property
    def names(self) -> Sequence[str]:
        """Who is enrolled."""
        return self.distances[0].names

    @cached_property
    def probes(self) -> np.ndarray:
        """Their rows. One that gave no face is in fold 0."""
        return self.table[self.table["kind"] == "probe"]

    @cached_property
    def strangers(self) -> np.ndarray:
        """Their rows, of shape (n_folds, n_strangers)."""
        return self.table[self.table["kind"] == "stranger"].reshape(len(self.distances), -1)

    def probes_in(self, fold: int) -> np.ndarray:
        """The rows of one fold's probes."""
        return self.probes[self.probes["fold"] == fold]

    def blocks(self, *n_axes: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield some probes' distances to all people, and the column of each one's own person."""
        for fold, distances in enumerate(self.distances, start=1):
            truth = number_people(self.probes_in(fold)["name"], self.names)
            yield from ((block, truth[part]) for part, block in distances.blocks(*n_axes))

    def impostors(self) -> Iterator[np.ndarray]:
        """Yield, in blocks, the distance from each probe to each person whom it does not show."""
        return (metrics.impostor(*block) for block in self.blocks())

    def to_rows(self) -> list[dict[str, Any]]:
        """As plain values. What could not be measured is None."""
        columns = {key: self.table[key].tolist() for key in _COLUMNS if key != "pictures"}
        for key in ("distance", "threshold", "stranger_rate", "genuine"):
            columns[key] = list(map(finite_or_none, columns[key]))
        columns["path"] = list(map(str, columns["path"]))
        columns["rank"] = [int(rank) if rank < np.inf else None for rank in columns["rank"]]
        several = len(self.distances) > 1
        columns["fold"] = [fold if fold and several else None for fold in columns["fold"]]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def least_thresholds(rows: np.ndarray) -> np.ndarray:
    """Any threshold above this would give each photo a name."""
    return np.where(rows["status"] == "not_a_face", np.inf, rows["distance"])


def mistakes(rows: np.ndarray) -> list[int]:
    """The faces that went wrong, gravest first: wrong names, wrong neighbours, then refusals."""
    deserved = rows["name"].copy()
    deserved[rows["kind"] != "probe"] = None
    wrong = rows["named"] != deserved
    unnamed, least = ~rows["named"].astype(bool), least_thresholds(rows)
    refused = unnamed & (rows["nearest"] == rows["name"])
    order = np.lexsort((np.where(refused, -least, least), refused, unnamed))
    return order[(wrong & (rows["status"] != "no_face"))[order]].tolist()


def _answered(samples: Samples, answers: Answers, kind: str, fold: int) -> np.ndarray:
    rows = _rows(path=samples.paths, name=samples.labels, kind=kind, fold=fold, **answers.verdicts)
    if kind == "probe":
        truth = number_people(samples.labels, answers.distances.names)
        for part, block in answers.distances.blocks():
            rows["rank"][part] = metrics.ranks(block, truth[part])
            rows["genuine"][part] = metrics.genuine(block, truth[part])
        # Whom the method put first stays first.
        is_first, lower = rows["nearest"] == rows["name"], np.maximum(rows["rank"], 2)
        rows["rank"] = np.where(is_first, 1, lower)
    if answers.pictures:
        for at in mistakes(rows)[:MOST_PICTURED]:
            nearest, name, rank = rows[at][["nearest", "name", "rank"]]
            pictures = answers.pictures(at, [nearest, name] if 1 < rank < np.inf else [nearest])
            rows["pictures"][at] = tuple(map(np.copy, pictures))  # so that a fold's can be freed
    return rows


def _faceless(skipped: Sequence[Skipped], kind: str, fold: int) -> np.ndarray:
    paths, labels = [each.path for each in skipped], [each.name for each in skipped]
    return _rows(path=paths, name=labels, kind=kind, fold=fold)


def _rows(**columns: Any) -> np.ndarray:
    rows = np.empty(len(columns["path"]), [(key, kind) for key, (kind, _) in _COLUMNS.items()])
    for key, (_, default) in _COLUMNS.items():
        rows[key] = columns.get(key, default)
    return rows
