"""Let in only whoever started the server.

Any user of the computer can connect to loopback, so each request must show the token. And any page
open in the user's browser can send requests there, and by pointing its own host name there it could
read the answers too. The browser's headers give both away.
"""

import re
from secrets import compare_digest

from flask import Response, after_this_request, current_app, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

# Any port will do, so that the page works through an SSH tunnel.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",  # a removed face must not live on in the browser's cache
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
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


def require_token() -> None:
    """Stop a request without the token. The page's address holds it, and a cookie from then on."""
    token = current_app.config["TOKEN"]
    # A browser keeps one set of cookies for all ports, and a second server must not replace ours.
    cookie = f"eigenfaces-{request.host.rpartition(':')[2]}"

    def is_right(shown: str | None) -> bool:
        return compare_digest((shown or "").encode(errors="replace"), token.encode())

    def keep(response: Response) -> Response:
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response

    bearer = request.authorization.token if request.authorization else None
    if request.path == "/" and is_right(request.args.get("token")):
        after_this_request(keep)
    elif not (is_right(bearer) or is_right(request.cookies.get(cookie))):
        raise Unauthorized(
            "the token is missing or out of date; open the address that `eigenfaces serve` "
            "printed, or from a script send its token as `Authorization: Bearer TOKEN`",
            www_authenticate=WWWAuthenticate("bearer"),
        )


def add_safety_headers(response: Response) -> Response:
    """Tell the browser to run only our scripts, and to share and store nothing."""
    response.headers.update(_HEADERS)
    return response
