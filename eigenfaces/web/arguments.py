"""What a request asks for, in its form or its query. Each refusal says what was expected."""

import math
from urllib.parse import parse_qs

from flask import request

from eigenfaces.errors import InputError

_MOST_DEVIATIONS = 100
_MOST_FACES = 10_000
_NOT_UTF8 = "\N{REPLACEMENT CHARACTER}"


def each_given(key: str) -> list[str]:
    """The texts of a field, with each byte that is not UTF-8 as the replacement character."""
    # Werkzeug would hand such a byte of a plain form over as "%E9", which could be someone's name.
    is_plain = request.mimetype == "application/x-www-form-urlencoded"
    encoded = request.query_string + b"&" + (request.get_data() if is_plain else b"")
    values = parse_qs(encoded.decode(errors="replace"), keep_blank_values=True).get(key, [])
    return values if is_plain else values + request.form.getlist(key)


def given(key: str) -> str | None:
    """The text of a field that may be given once."""
    values = each_given(key)
    if len(values) > 1:
        raise InputError(f"the request gives {key} {len(values)} times; give it once")
    return values[0] if values else None


def required(key: str, lack: str) -> str:
    """The text of a field. `lack` says what a request without it fails to do."""
    if (text := given(key)) is None:
        raise InputError(f"the request {lack}; send a form with a field called {key}")
    return text


def name(key: str = "name") -> str:
    """A person who is enrolled."""
    return required(key, "names nobody")


def new_name(key: str = "name") -> str:
    """A name that may be stored."""
    if _NOT_UTF8 in (text := name(key)):
        raise InputError(f"the name {text} is not valid UTF-8 text; send it as UTF-8")
    return text


def photo_id() -> str:
    """A photo that is enrolled."""
    return required("id", "names no photo")


def photos(key: str = "photo") -> tuple[list[bytes], list[str]]:
    """The uploaded photos, and what to call each. Their file names are never used as paths."""
    uploads = request.files.getlist(key)
    if not uploads:
        raise InputError(f"the request has no photo; send a form with a file field called {key}")
    filenames = [each.filename or f"photo {n}" for n, each in enumerate(uploads, start=1)]
    return [upload.read() for upload in uploads], filenames


def photo(key: str = "photo") -> tuple[bytes, str]:
    """The only uploaded photo, and what to call it."""
    contents, filenames = photos(key)
    if len(contents) > 1:
        raise InputError(f"expected one photo, not {len(contents)}; send a request for each")
    return contents[0], filenames[0]


def face_id() -> str:
    """A face of the served folder."""
    return required("face", "names no face")


def face() -> int | None:
    """Which face of a photo is meant, from 1, as `recognize` lists them."""
    return whole_number("face", 1, _MOST_FACES)


def whole_number(key: str, lowest: int, highest: int) -> int | None:
    """A whole number from `lowest` to `highest` inclusive."""
    if (text := given(key)) is None:
        return None
    if not (lowest <= (number := _number(text)) <= highest and number.is_integer()):
        raise InputError(f"{key} must be a whole number from {lowest} to {highest}, not {text!r}")
    return int(number)


def flag(key: str) -> bool:
    """1 for yes; 0, or nothing, for no."""
    return bool(whole_number(key, 0, 1))


def share(key: str) -> float | None:
    """A number above 0 and at most 1."""
    if (text := given(key)) is None:
        return None
    if not 0 < (number := _number(text)) <= 1:
        raise InputError(f"{key} must be a share between 0 and 1, not {text!r}")
    return number


def deviations(key: str, most: int) -> list[float]:
    """Up to `most` numbers of standard deviations, parted by commas."""
    text = given(key)
    numbers = [_number(each) for each in text.split(",")] if text else []
    if len(numbers) > most or not all(abs(number) <= _MOST_DEVIATIONS for number in numbers):
        raise InputError(
            f"{key} must be at most {most} numbers from -{_MOST_DEVIATIONS} to "
            f"{_MOST_DEVIATIONS}, with commas between them, not {text!r}"
        )
    return numbers


def _number(text: str) -> float:
    """NaN, which lies in no range, for what is not a number."""
    try:
        return float(text)
    except ValueError:
        return math.nan
