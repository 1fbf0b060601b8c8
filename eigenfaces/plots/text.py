"""Users' text in a figure: never markup, and in fonts that have its letters."""

from functools import cache
from typing import Any

from matplotlib import font_manager, ft2font
from matplotlib.text import Text

from eigenfaces.plots.direction import is_right_to_left, without_shaping
from eigenfaces.plots.fonts import default_font, shorten, split_by_font

_CAN_SHAPE = hasattr(ft2font, "__libraqm_version__")  # from matplotlib 3.11
_SMALLEST = 0.7  # of its size, that text shrinks to before it is cut short


def write(artist: Text, text: str, *, width: float | None = None) -> Text:
    """Make a title, label or legend entry show one line of text exactly as it is.

    >>> write(axes.set_title(""), name, width=2.0)

    Parameters
    ----------
    width : float, optional
        In inches. Longer text is made smaller, and then loses its middle.
    """
    artist.set(**literal(text))
    if width is None or (excess := _inches(artist) / width) <= 1:
        return artist
    artist.set_fontsize(float(artist.get_fontsize()) * max(0.98 / excess, _SMALLEST))
    length = len(text)
    while length > 3 and (excess := _inches(artist) / width) > 1:
        length = max(min(int(length / excess), length - 1), 3)
        artist.set(**literal(shorten(text, length)))
    return artist


def literal(text: str) -> dict[str, Any]:
    """The properties of a matplotlib `Text`, its "text" among them, that show `text` as it is."""
    runs = split_by_font(text)
    shown = "".join(run.text for run in runs)
    others = [run.font for run in runs if run.font != default_font()]
    # Each letter comes from the first font that has it. The default has only part of Arabic.
    fonts = [*others, default_font()] if is_right_to_left(shown) else [default_font(), *others]
    return {
        "text": shown if _CAN_SHAPE else without_shaping(shown, "matplotlib 3.11 or later"),
        "fontfamily": [_family(font) for font in dict.fromkeys(fonts)],
        "parse_math": False,
        "usetex": False,
    }


def _inches(artist: Text) -> float:
    return artist.get_window_extent().width / artist.figure.dpi


@cache
def _family(path: str) -> str:
    """The name by which matplotlib finds a font file."""
    manager = font_manager.fontManager
    if all(font.fname != path for font in manager.ttflist):
        manager.addfont(path)
    return ft2font.FT2Font(path).family_name
