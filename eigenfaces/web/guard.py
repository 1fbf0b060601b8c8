"""Keep other sites away from the gallery.

Any page open in the user's browser can send requests to loopback, and by pointing its own host
name there it could read the answers too. The browser's headers give both away.
"""

import re

from flask import Response, request
from werkzeug.exceptions import Forbidden

# Any port will do, so that the page works through an SSH tunnel.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",  # a removed face must not live on in the browser's cache
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refuse_other_sites() -> None:
    """Stop a request that is addressed to another host, or that another site's page made."""
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):
        raise Forbidden("this server answers only as 127.0.0.1 or localhost; use that address")
    own_origin = f"http://{host}".lower()
    foreign = request.headers.get("Origin", own_origin).lower() != own_origin
    # Pictures are fetched without an Origin. A link to the page itself reveals nothing.
    embedded = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if foreign or (embedded and request.path != "/"):
        raise Forbidden("requests from other sites are refused; use this server's own page")


def add_safety_headers(response: Response) -> Response:
    """Tell the browser to run only our scripts, and to share and store nothing."""
    response.headers.update(_HEADERS)
    return response
