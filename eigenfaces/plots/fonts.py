"""Find installed fonts that have the letters of a text."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from eigenfaces.errors import notify
from eigenfaces.io.names import printable

_STYLED = re.compile("bold|italic|oblique|light|thin|black|medium|condensed|mono", re.IGNORECASE)
_PLACEHOLDERS = re.compile("last ?resort|blank|notdef", re.IGNORECASE)  # a box for every letter
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]")


class Run(NamedTuple):
    """A stretch of text, and the file of a font that has all of it."""

    text: str
    font: str


@cache
def default_font() -> str:
    """DejaVu Sans, which comes with matplotlib. Finding it does not import matplotlib."""
    package = find_spec("matplotlib")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("drawing needs matplotlib; install it", name="matplotlib")
    return str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf")


@cache
def installed_fonts() -> tuple[str, ...]:
    """The system's font files, upright sans-serif ones first."""
    # Not matplotlib's cached list, which misses a font installed on our own advice.
    from matplotlib.font_manager import findSystemFonts

    def plainness(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name
        return bool(_STYLED.search(name)), "sans" not in name.lower(), path

    usable = (path for path in findSystemFonts() if not _PLACEHOLDERS.search(Path(path).name))
    return tuple(sorted(usable, key=plainness))


def split_by_font(text: str) -> list[Run]:
    """Split text into runs, in reading order. What no font has is escaped, with a notice."""
    words = re.findall(r" |[!-~]+|[^ -~]+", unicodedata.normalize("NFC", printable(text)))
    # As few fonts as will do, because letters of different fonts neither match nor join.
    shared = _font_for("".join(word for word in words if not word.isascii()))
    runs: list[Run] = []
    for word in words:
        font = default_font() if word.isascii() else shared or _font_for(word)
        runs += [Run(word, font)] if font else map(_letter_or_escape, word)
    grouped = groupby(runs, key=lambda run: run.font)
    return [Run("".join(run.text for run in group), font) for font, group in grouped]


def shorten(text: str, length: int) -> str:
    """Cut the middle out of a long text: similar names tend to differ at their ends."""
    if len(text) <= length:
        return text
    tail = max(length // 3, 1)
    return f"{text[: length - tail - 1]}…{text[-tail:]}"


def _letter_or_escape(letter: str) -> Run:
    if font := _font_for(letter):
        return Run(letter, font)
    _report_missing_font()
    return Run(letter.encode("unicode_escape").decode("ascii"), default_font())


@cache
def _report_missing_font() -> None:
    notify(
        "no installed font has all the letters of some names, so pictures show those as escapes "
        "such as \\u5f20; install a font for their script, such as Noto Sans"
    )


@lru_cache(maxsize=4096)
def _font_for(word: str) -> str | None:
    needed = set(map(ord, _INVISIBLE.sub("", word)))
    if word.isascii() or needed <= _letters_of(default_font()):
        return default_font()
    return next((font for font in installed_fonts() if needed <= _letters_of(font)), None)


@cache
def _letters_of(path: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()
    # Fonts of bitmaps, as for colour emoji, cannot be drawn at the size we need.
    return frozenset(font.get_charmap() if font.scalable and not font.num_fixed_sizes else ())
