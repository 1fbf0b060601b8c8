"""People's names: kept exactly, ordered naturally and shown safely."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from itertools import count
from typing import Any

from eigenfaces.errors import InputError

# Controls, line separators, overrides of text direction, surrogates and non-characters.
# Joiners are absent on purpose: Persian, Indic scripts and emoji need them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SURROGATES = re.compile("[\ud800-\udfff]+")
# What some system refuses in a file's name, or what would hide the file from a scan.
_UNPORTABLE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. @#$]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_FILE_NAME = 180  # bytes, which leaves room within the 255 that file systems allow
_SORTED_LENGTH = 600  # Python may refuse to read a longer number


def clean_name(name: str) -> str:
    """Return a name as a model keeps it: unchanged, but for composing its accents (NFC).

    Raises
    ------
    InputError
        If the name is not text, is blank, or holds a NUL or bytes that are not UTF-8.
    """
    if not isinstance(name, str):
        raise InputError(f"a name must be text, not {type(name).__name__}; use str(name)")
    name = _restore_utf8(name)
    if not name.strip():
        raise InputError("a name is blank; give each person a name")
    if "\0" in name or _SURROGATES.search(name):
        raise InputError(f"the name {printable(name)} is not valid UTF-8 text; rename it")
    return unicodedata.normalize("NFC", name)


def printable(text: str | os.PathLike[str]) -> str:
    """Return a name or path with whatever could upset a terminal or figure escaped."""
    return _UNPRINTABLE.sub(_escape, _restore_utf8(os.fspath(text)))


def portable(name: str) -> str:
    """Return a name as every system allows it for a file or folder, or for a part of one."""
    short = (
        _restore_utf8(name).encode(errors="replace")[:_LONGEST_FILE_NAME].decode(errors="ignore")
    )
    return os.fsdecode(("_" * bool(_DEVICE.match(short)) + _UNPORTABLE.sub("_", short)).encode())


class FreeNames:
    """Gives out names for a folder's new entries, of which no file system takes two for one."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(_folded, taken))

    def take(self, stem: str, suffix: str = "") -> str:
        """IMG.jpg, or else IMG-2.jpg and so on."""
        name, numbers = stem + suffix, count(2)
        while _folded(name) in self._taken:
            name = f"{stem}-{next(numbers)}{suffix}"
        self._taken.add(_folded(name))
        return name


def natural_key(text: str | os.PathLike[str]) -> tuple[Any, str]:
    """Sort key that puts 2 before 10, whatever the case and however accents are stored."""
    text = os.fspath(text)
    folded = unicodedata.normalize("NFC", text[:_SORTED_LENGTH]).casefold()
    # natsort would split accents off and count with any script's digits. Bytes keep their order.
    opaque = folded.encode("utf-8", "surrogatepass").decode("ascii", "surrogateescape")
    return _natsort_key()(opaque), text


@cache
def _natsort_key() -> Callable[[str], Any]:
    from natsort import natsort_keygen

    return natsort_keygen()


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _restore_utf8(text: str) -> str:
    """Under an ASCII locale, Python hands over the bytes of a UTF-8 file name as surrogates."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text


def _escape(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode("ascii")
