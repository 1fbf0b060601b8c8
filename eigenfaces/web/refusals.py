"""Errors as JSON, each with its status."""

from typing import Any, TypeAlias

from flask import Response, make_response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from eigenfaces.errors import EigenfacesError, InputError

Answer: TypeAlias = tuple[dict[str, Any], int]

UPLOAD_LIMIT = 100_000_000  # bytes in a request: room for a 200-megapixel JPEG
MOST_PHOTOS = 1000


def refusal(error: EigenfacesError) -> Answer:
    """The request is at fault (400), or the state of the model is (409)."""
    return {"error": str(error)}, 400 if isinstance(error, InputError) else 409


def too_large(error: RequestEntityTooLarge) -> Answer:
    """Say what the limits are."""
    limits = f"{UPLOAD_LIMIT // 10**6} MB and {MOST_PHOTOS:,} photos"
    return {"error": f"a request may hold at most {limits}; send fewer or smaller ones"}, 413


def http_error(error: HTTPException) -> Response:
    """In place of Werkzeug's HTML page, but for someone who asked for the page itself."""
    if request.path == "/":
        return make_response(error.get_response())
    answer = make_response({"error": error.description}, error.code or 500)
    answer.headers.extend(each for each in error.get_headers() if each[0] != "Content-Type")
    return answer
