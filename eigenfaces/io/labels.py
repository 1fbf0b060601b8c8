"""Labels, which say whose each sample is: which of several columns they are, and as what names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from eigenfaces.errors import InputError, notify
from eigenfaces.io.formats import has_image_suffix
from eigenfaces.io.names import clean_name, printable

# The headings that docs/inputs.md gives for the people's column, in their order of precedence.
_HEADINGS = (
    "(full|first|given|person|subject|label|class)?names?",
    "(person|subject)(s|id)?",
    "(label|class)(e?s|id)?",
)
_SURNAME = "(sur|last|family)name"
_WHOLE_FLOAT = re.compile(r"-?[0-9]+[.,]0+|-?[0-9]\.[0-9]+[eE]\+[0-9]{1,2}")  # as savetxt has it
_PLAIN_MARKS = str.maketrans("_’–", " '-")
_MISSING = re.compile(r"\s*|nan|NaN|NA|<NA>|[Nn]/[Aa]|NULL|null|#N/?[ADV]|#[A-Z/0]+[!?]")


def as_names(labels: Iterable[object]) -> list[str]:
    """Turn labels into names: 7 and 7.0 both become "7", while the text "007" stays as it is."""
    names = []
    for number, label in enumerate(labels, start=1):
        text = label.decode("utf-8", "surrogateescape") if isinstance(label, bytes) else str(label)
        if label is None or is_missing(text):
            raise InputError(f"label {number:,} is missing; give each face a label")
        if _WHOLE_FLOAT.fullmatch(text):
            text = f"{float(text.replace(',', '.')):.15g}"
        names.append(clean_name(text))
    return names


def report_near_names(names: Iterable[str]) -> None:
    """Names are exact, so Ada and ada, or a spreadsheet's 7 and 7.0, split a person in two."""
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        plain = unicodedata.normalize("NFKC", name).casefold().translate(_PLAIN_MARKS)
        first = seen.setdefault(" ".join(plain.split()).removesuffix(".0"), name)
        if first != name:
            notify(
                f'"{printable(first)}" and "{printable(name)}" are taken as two people; '
                "if they are one, spell them alike"
            )


def is_missing(cell: str) -> bool:
    """Whether a cell is blank, or is how a spreadsheet, R or pandas writes "no value"."""
    return _MISSING.fullmatch(cell) is not None


def heads_people(heading: str) -> bool:
    """Whether a heading is one of those for the people's column, such as "name" or "label"."""
    return bool(_headed([heading], "|".join([*_HEADINGS, _SURNAME])))


def names_files(cells: Sequence[object]) -> bool:
    """Whether a column names photos, rather than people."""
    return any(map(has_image_suffix, str(cells[0]).split()))


def people_columns(columns: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """The column that is headed as the people's, if any, and those that contradict it."""
    columns = {heading: cells for heading, cells in columns.items() if not names_files(cells)}
    headed, surnames = _headed(columns, *_HEADINGS, _SURNAME), _headed(columns, _SURNAME)
    if not headed:
        return {}
    best = headed[0]
    names = columns.pop(best)
    if surnames and _headed([best], _HEADINGS[0]):  # or Ada King and Ada Lee would be one
        names = list(map(_full_name, names, columns.pop(surnames[0])))
    rivals = _headed(columns, *_HEADINGS, ".*name")
    return {best: names} | {n: columns[n] for n in rivals if _contradicts(columns[n], names)}


def _headed(headings: Iterable[str], *patterns: str) -> list[str]:
    """Those that match, in the patterns' order, whatever their case and punctuation."""
    plain = {heading: re.sub(r"[\W_]", "", heading.casefold()) for heading in headings}
    found = (each for pattern in patterns for each in plain if re.fullmatch(pattern, plain[each]))
    return list(dict.fromkeys(found))


def _contradicts(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a column parts two people of one name, or groups names that all differ."""
    n_names = len(set(names))
    parts = len(set(zip(names, cells, strict=True))) > n_names
    return parts or len(names) == n_names > len(set(cells)) > 1


def _full_name(first: str, last: str) -> str:
    if missing := [part for part in (first, last) if part and is_missing(part)]:
        return missing[0]
    return first if first.endswith(f" {last}") else f"{first} {last}".strip()
