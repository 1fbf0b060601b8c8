"""Lists of pairs to verify: LFW's layouts, as text or CSV, and a table of path, path, same."""

import os
import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from eigenfaces.errors import InputError
from eigenfaces.io.collections import find_images
from eigenfaces.io.collections.lists import lists_a_photo, locate
from eigenfaces.io.names import printable
from eigenfaces.io.tables.rows import Table, read_table

_NUMBER = r"([0-9]{1,9})(?:\.0)?"  # pandas makes floats of a column with gaps
_LFW_COUNTS = re.compile(rf"(?:{_NUMBER} )?{_NUMBER}")
_LFW_PAIR = re.compile(rf"([^ ]+) {_NUMBER} (?:([^ ]+) )?{_NUMBER}")
_LFW_FOLDS = 10
_NUMBERED_PHOTO = re.compile(rf"(?:(.+)_)?{_NUMBER}")
_SAME = re.compile(r"(is[ _]?)?(same|match|genuine)([ _]?person)?|label|target", re.IGNORECASE)
_VERDICTS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "same"), True) | dict.fromkeys(
    ("0", "0.0", "-1", "false", "no", "n", "different"), False
)
_FORM = "write two paths and 1 or 0 on each line, as in ada/1.jpg,ada/2.jpg,1"


@dataclass(frozen=True)
class Pair:
    """Two photos, whether they show one person, and their fold, from 0."""

    first: Path
    second: Path
    same: bool
    fold: int = 0


def read_pairs(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> list[Pair]:
    """Read the pairs, in order. A missing photo stays, for whoever reads it to count."""
    path, folder = Path(path), Path(folder)
    if not os.path.isdir(folder):
        raise InputError(f"{printable(folder)} is not a folder; name the one that holds the photos")
    folders = [folder, path.parent]

    def is_pair(cells: list[str]) -> int:
        words = _words(cells)
        # The second search passes over a row number.
        is_lfw = _LFW_PAIR.fullmatch(words) or _LFW_PAIR.fullmatch(re.sub("^[0-9]+ ", "", words))
        return lists_a_photo(cells, folders) or bool(is_lfw)

    table = read_table(path, is_pair)
    if table.titles and not table.records:
        problem = f"neither this line nor any other is a pair; {_FORM}, or use LFW's layout"
        raise table.error(table.titles[0], problem)
    is_listed = table.records and lists_a_photo(table.records[0].cells, folders)
    pairs = _listed_pairs(table, folders) if is_listed else _lfw_pairs(table, folder)
    if len(pairs) < 2:
        raise InputError(f"{printable(path)} has fewer than two pairs; {_FORM}")
    if not any(os.path.isfile(pair.first) or os.path.isfile(pair.second) for pair in pairs):
        raise InputError(
            f"none of the photos in {printable(path)} was found, starting with "
            f"{printable(pairs[0].first)}; name the folder that holds them"
        )
    return pairs


def _listed_pairs(table: Table, folders: list[Path]) -> list[Pair]:
    """Two columns of paths and one that says "same", in any order. More need a header."""
    top = table.records[0].cells
    ranked = sorted(range(len(top)), key=lambda at: -bool(lists_a_photo([top[at]], folders)))
    paths, others = sorted(ranked[:2]), ranked[2:]
    said = [at for at in others if len(others) == 1 or _SAME.fullmatch(table.heading(at))]
    folds = [at for at in others if table.heading(at).lower() == "fold"]
    pairs = []
    fold_names: dict[tuple[str, ...], int] = {}
    for row in table.records:
        cells = dict(enumerate(table.cells(row)))
        fits = len(said) == 1 and len(cells) <= max(len(table.header), 3)
        if not (fits and all(cells.get(at) for at in paths + said + folds)):
            raise table.error(row, f"this is not a pair; {_FORM}, or use LFW's layout")
        if (same := _VERDICTS.get(cells[said[0]].lower())) is None:
            raise table.error(row, f"{cells[said[0]]} does not say if it is one person; {_FORM}")
        first, second = (locate(cells[at], folders) or folders[0] / cells[at] for at in paths)
        fold = fold_names.setdefault(tuple(cells[at] for at in folds), len(fold_names))
        pairs.append(Pair(first, second, same, fold))
    return pairs


def _lfw_pairs(table: Table, folder: Path) -> list[Pair]:
    """A genuine pair is "name i j", and an impostor pair "name i other j"."""
    photos = _numbered_photos(folder)

    def photo(name: str, number: str) -> Path:
        missing = folder / name / f"{name}_{int(number):04}.jpg"
        first, *others = photos.get((name, int(number)), [missing])
        if others:
            raise InputError(
                f"{printable(first)} and {printable(others[0])} could each be the photo that "
                f"{printable(table.path)} means; name a folder that holds only one of them"
            )
        return first

    people = {name for name, _ in photos if not name.isdigit()}
    spoilt = [row for row in table.titles if people & set(row.cells[:1])]  # and so not titles
    pairs = []
    for row in spoilt + table.records:
        if not (found := _LFW_PAIR.fullmatch(_words(table.cells(row)))):
            raise table.error(row, 'expected "name 1 2" or "name 1 other 2"; correct it')
        name, other = found[1], found[3] or found[1]
        pairs.append((photo(name, found[2]), photo(other, found[4]), name == other))
    size = _fold_size(table, [same for _, _, same in pairs])
    return [Pair(*pair, index // size) for index, pair in enumerate(pairs)]


def _fold_size(table: Table, same: list[bool]) -> int:
    """A fold is a run of genuine pairs and as many impostor pairs. A first line may count them."""
    for row in table.titles:
        if found := _LFW_COUNTS.fullmatch(_words(row.cells)):
            folds, size = int(found[1] or 1), 2 * int(found[2])
            if len(same) != folds * size:
                raise InputError(
                    f"{printable(table.path)} has {len(same):,} pairs where its first line "
                    f"promises {folds * size:,}; copy the file again, or correct that line"
                )
            return size
    runs = [len(list(run)) for _, run in groupby(same)]
    in_folds = len(runs) in range(2, 2 * _LFW_FOLDS + 1, 2) and min(runs) == max(runs) > 1
    return 2 * runs[0] if in_folds else len(same)


def _words(cells: list[str]) -> str:
    return " ".join(filter(None, cells))


def _numbered_photos(folder: Path) -> dict[tuple[str, int], list[Path]]:
    """Ada_0001.jpg and Ada/1.pgm alike, at any depth, as LFW's many editions differ."""
    photos: dict[tuple[str, int], list[Path]] = {}
    for path in find_images(folder):
        if found := _NUMBERED_PHOTO.fullmatch(path.stem):
            photos.setdefault((found[1] or path.parent.name, int(found[2])), []).append(path)
    return photos
