"""The direction of text, and a stand-in for libraries that cannot shape it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from typing import TypeVar

from eigenfaces.errors import notify

_Piece = TypeVar("_Piece")
# Arabic and its neighbours, the scripts of India, Tibetan, Myanmar, Khmer and Mongolian.
_NEEDS_SHAPING = re.compile("[\u0600-\u0dff\u0f00-\u109f\u1780-\u18af]")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_LEFTWARD = {"R": True, "AL": True, "L": False}


def is_right_to_left(text: str) -> bool:
    """Whether the first letter that has a direction runs from right to left."""
    kinds = map(unicodedata.bidirectional, text)
    return next((_LEFTWARD[kind] for kind in kinds if kind in _LEFTWARD), False)


def without_shaping(text: str, cure: str) -> str:
    """Return text in the order in which a library that only goes rightwards must draw it."""
    if _NEEDS_SHAPING.search(text):
        _report_unshaped(cure)
    return "".join(
        letter.translate(_MIRRORED) if leftward else letter
        for letter, leftward in left_to_right(_with_marks(text), str)
    )


def left_to_right(
    pieces: Sequence[_Piece], text_of: Callable[[_Piece], str]
) -> list[tuple[_Piece, bool]]:
    """Put the pieces of a line in the order seen, each with whether it runs leftwards.

    This is the part of Unicode's bidirectional algorithm that a name needs: numbers run rightwards,
    and punctuation follows its neighbours if they agree, or else the line.
    """
    texts = [text_of(piece) for piece in pieces]
    line = is_right_to_left("".join(texts))
    own = [_own_direction(text) for text in texts]
    directed = []
    for index, piece in enumerate(pieces):
        before = next((way for way in own[index::-1] if way is not None), line)
        after = next((way for way in own[index:] if way is not None), line)
        directed.append((piece, before if before == after else line))
    groups = [list(group)[:: -1 if way else 1] for way, group in groupby(directed, lambda d: d[1])]
    return [each for group in groups[:: -1 if line else 1] for each in group]


def _own_direction(text: str) -> bool | None:
    return is_right_to_left(text) if any(map(str.isalnum, text)) else None


def _with_marks(text: str) -> list[str]:
    """Each letter together with the accents that follow it."""
    letters: list[str] = []
    for character in text:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character
        else:
            letters.append(character)
    return letters


@cache
def _report_unshaped(cure: str) -> None:
    notify(f"the letters of some names are drawn unjoined; to join them, install {cure}")
