"""Naming an archive's faces: how many names are wrong, and what the index saves."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import eigenfaces
from benchmarks.accuracy import data_folder
from benchmarks.common import duration, print_table, verdict
from benchmarks.processes import EIGENFACES, setting, time_and_memory
from eigenfaces.archive import discoveries
from eigenfaces.archive.judging import judge
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.faces.matrix import Faces
from eigenfaces.faces.photos import Scanned
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo, find_images, list_photos

N_DRAWS, EVERY = 10, 10**6
MOST_WRONG, LEAST_TAGGED = 0.02, {EVERY: 0.72, 100: 0.85}
OTHER_CONSTANTS = {"RIDGE": (2, 20), "SURE": (0.0005, 0.01), "PRIOR_STRANGERS": (30, 300)}
HEADER = "Names wrong", "Family tagged", "Wrong names in a draw", "Expected"


@dataclass(frozen=True)
class Archive:
    """A model, and photos that it was not trained on. A stranger's photo has no name."""

    model: eigenfaces.Recognizer
    photos: list[Scanned]

    def counts(self, **rule: Any) -> np.ndarray:
        """Right names, wrong names, family faces, and the wrong names that were expected.

        A photo's label is about its main face, so any name on a bystander counts as wrong.
        """
        judgement, right, wrong = judge(self.model, self.photos, **rule), 0, 0
        for given, (_, matches) in zip(self.photos, judgement.photos, strict=True):
            for face, match in zip(given.faces, matches, strict=True):
                is_right = match.name == given.photo.name and face is _main_face(given)
                right, wrong = right + is_right, wrong + (bool(match.name) and not is_right)
        wanted = [rule["person"]] if "person" in rule else self.model.names
        n_family = sum(each.photo.name in wanted for each in self.photos)
        return np.array([right, wrong, n_family, judgement.expected_wrong])


def run() -> None:
    """Measure and print."""
    data = data_folder()
    family = _scanned(list_photos(data / "lfw/enrol") + list_photos(data / "lfw/probe"))
    others = _scanned(list(map(Photo, find_images([data / "lfw/strangers", data / "lfw/crowd"]))))
    targets(family, others)
    choosing(family, others)
    drifting(family)
    other_archives(family, others, _scanned(list_photos(data / "caltech")))
    moving(data / "lfw/crowd")
    moving(data / "caltech")
    scale(data, Path(setting("EIGENFACES_FAIRFACE", "the folder of FairFace's 40,000 photos")))


def targets(family: list[Scanned], others: list[Scanned]) -> None:
    """Twenty people with five photos each. Half 1 had no say in the constants."""
    rows = []
    for n_strangers, least in LEAST_TAGGED.items():
        for half in 0, 1:
            archives = list(_draws(_half(family, half), 20, 5, others, n_strangers))
            counts = [each.counts() for each in archives]
            wrong, tagged = _shares(counts)
            alone = _shown([each.counts(far=0.01) for each in archives])[:2]
            met = verdict(wrong <= MOST_WRONG and tagged >= least)
            rows.append([min(n_strangers, len(others)), half, *_shown(counts), met, *alone])
    header = "Strangers' photos", "Half", *HEADER, "", "Wrong at --far 0.01", "Tagged"
    print_table(f"`tag`, over {N_DRAWS} draws", header, rows)


def choosing(family: list[Scanned], others: list[Scanned]) -> None:
    """On half 0, one constant at a time."""
    archives, rows = list(_draws(_half(family, 0), 20, 5, others)), []
    for name, values in OTHER_CONSTANTS.items():
        for value in values:
            with patch.object(discoveries, name, value):
                shown = _shown([each.counts() for each in archives])
            rows.append([name, getattr(discoveries, name), value, *shown])
    print_table("With other constants, on half 0", ("Constant", "Is", "Tried", *HEADER), rows)


def drifting(family: list[Scanned]) -> None:
    """On half 0, how far one more person lifts the rates of faces that only a batch can name."""
    rows = []
    for n_people in 3, 5, 10, 20:
        factors = []
        for archive in _draws(_half(family, 0), n_people + 1, 5):
            faces = [_main_face(each) for each in archive.photos if each.faces]
            fewer = archive.model.remove(archive.model.names[-1])
            factors += [
                after.stranger_rate / before.stranger_rate
                for before, after in zip(
                    fewer.match(faces), archive.model.match(faces), strict=True
                )
                if before.probably and before.stranger_rate and after.stranger_rate
            ]
        rows.append([n_people, len(factors), *np.quantile(factors, [0.5, 0.9]).round(2)])
    header = "People before", "Faces", "Median factor", "Ninth decile"
    print_table(f"A stranger rate's rise, where DRIFT is {discoveries.DRIFT}", header, rows)


def other_archives(family: list[Scanned], others: list[Scanned], caltech: list[Scanned]) -> None:
    """Those that could mislead an estimate made from the archive itself."""
    family = _half(family, 1)
    usual = list(_draws(family, 20, 5, others, 500))
    archives = {
        "Nobody of the family, among all strangers": (
            Archive(each.model, others) for each in usual
        ),
        "20 people, 500 strangers": usual,
        "The same, and 11 strangers with 20 photos each": _draws(
            family, 20, 5, others, 500, regulars=True
        ),
        "The same people under classic": _draws(family, 20, 5, others, 500, recipe="classic"),
        "3 people with 3 photos, 500 strangers": _draws(family, 3, 3, others, 500),
        "Caltech: 6 people with 3 photos, and the other 7": _draws(caltech, 6, 3, regulars=True),
    }
    rows = [[name, *_shown([x.counts() for x in each])] for name, each in archives.items()]
    searches = [each.counts(person=name) for each in usual[:3] for name in each.model.names[:5]]
    rows.append(["`find`, for one of the 20", *_shown(searches)])
    print_table("Other archives", ("Archive", *HEADER), rows)


def moving(folder: Path) -> None:
    """Scan a copy of a folder with an index: at first, again, renamed, and on another disk."""
    with tempfile.TemporaryDirectory() as temporary:
        here, index = Path(shutil.copytree(folder, Path(temporary, "a"))), Path(temporary, "index")

        def seconds(photos: Path) -> float:
            started = time.process_time()
            _scanned(list(map(Photo, find_images(photos))), index)
            return time.process_time() - started

        first, again = seconds(here), seconds(here)
        renamed = seconds(here := here.rename(here.with_name("b")))
        copied = seconds(Path(shutil.copytree(here, here.with_name("c"))))
    row = (
        *map(duration, (first, again, renamed, copied)),
        verdict(10 * max(renamed, copied) < first),
    )
    header = "First", "Again", "Renamed", "Copied", "A tenth at most"
    print_table(f"CPU time to scan {folder.name} with an index", header, [row])


def scale(data: Path, photos: Path) -> None:
    """`tag` as a whole process, in a large archive of strangers: twice, with one index."""
    with tempfile.TemporaryDirectory() as folder:
        eigenfaces.train(data / "lfw/enrol").save(model := Path(folder, "model.npz"))
        options = "--dry-run", "--model", model, "--index", Path(folder, "index")
        runs = {
            x: time_and_memory(*EIGENFACES, "tag", photos, *options) for x in ("First", "Again")
        }
    rows = [(x, duration(seconds), f"{peak / 1e6:,.0f} MB") for x, (seconds, peak) in runs.items()]
    print_table(f"`tag` in {len(find_images(photos)):,} photos", ("Run", "Time", "Memory"), rows)


def _scanned(photos: list[Photo], index: Path | None = None) -> list[Scanned]:
    return list(scan(photos, eigenfaces.empty_model().aligner("yunet"), index, weigh=True))


def _main_face(found: Scanned) -> AlignedFace:
    return max(found.faces, key=lambda face: face.prominence)


def _half(photos: list[Scanned], which: int) -> list[Scanned]:
    names = sorted({each.photo.name for each in photos})[which::2]
    return [each for each in photos if each.photo.name in names]


def _draws(
    family: list[Scanned],
    n_people: int,
    n_photos: int,
    others: Sequence[Scanned] = (),
    n_strangers: int = EVERY,
    *,
    regulars: bool = False,
    recipe: str = "robust",
) -> Iterator[Archive]:
    """With `regulars`, the people who are not drawn are in the archive too."""
    random, names = np.random.default_rng(0), sorted({each.photo.name for each in family})
    alignment = eigenfaces.empty_model().alignment
    for _ in range(N_DRAWS):
        people = random.choice(names, n_people, replace=False).tolist()
        shuffled = [family[at] for at in random.permutation(len(family))]
        own = ([x for x in shuffled if x.faces and x.photo.name == name] for name in people)
        enrolled = list(chain.from_iterable(each[:n_photos] for each in own))
        matrix = np.array([_main_face(each).image.ravel() for each in enrolled]).T
        labels, paths = [x.photo.name for x in enrolled], [x.photo.path for x in enrolled]
        model = eigenfaces.train(Faces(matrix, labels, paths, alignment), recipe=recipe)
        rest = [x for x in family if x not in enrolled and (regulars or x.photo.name in people)]
        drawn = random.permutation(len(others))[:n_strangers].tolist()
        yield Archive(model, rest + [others[x] for x in drawn])


def _shares(counts: list[np.ndarray]) -> tuple[float, float]:
    right, wrong, n_family, _ = np.sum(counts, axis=0)
    return wrong / max(right + wrong, 1), right / max(n_family, 1)


def _shown(counts: list[np.ndarray]) -> list[str]:
    _, wrong, _, expected = np.mean(counts, axis=0)
    return [*(f"{share:.1%}" for share in _shares(counts)), f"{wrong:.1f}", f"{expected:.1f}"]
