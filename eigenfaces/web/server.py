"""Serve the application on loopback."""

import ctypes
import errno
import logging
import os
import platform
import re
import secrets
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from waitress import create_server

from eigenfaces.errors import InputError
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.web.app import create_app
from eigenfaces.web.collection import Collection
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.refusals import UPLOAD_LIMIT
from eigenfaces.web.workers import MOST_CHANGES, Workers

_HOST = "127.0.0.1"
_SPARE_THREADS = 8  # left for recognition, however many changes wait
_M_ARENA_MAX = -8  # from malloc.h


def serve(
    model_path: Path,
    port: int,
    folder: Path | None = None,
    index: Path | None = None,
    *,
    ready: Callable[[str], None],
) -> None:
    """Serve until Ctrl-C. `ready` is called with the page's URL once it can be opened.

    Raises
    ------
    ModelError
        If there is a file at `model_path`, and it is not a sound model.
    InputError
        If the port cannot be had, or `folder` is not one.
    """
    logging.getLogger("waitress").setLevel(logging.ERROR)  # it warns of every burst of thumbnails
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread hoards what it frees in an arena of its own, which doubles memory.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
    model, token = LiveModel(model_path), _token()
    if model.version():
        model.snapshot()
    with ExitStack() as stack:
        collection = stack.enter_context(closing(Collection(folder, index))) if folder else None
        workers, listener = (
            stack.enter_context(closing(Workers())),
            stack.enter_context(_listen(port)),
        )
        server = create_server(
            create_app(model, workers, token, collection),
            sockets=[listener],
            threads=MOST_CHANGES + _SPARE_THREADS,
            # Waitress takes in a whole request before the application can refuse it in words.
            max_request_body_size=2 * UPLOAD_LIMIT,
        )
        with one_blas_thread():  # requests already share the cores between them
            if collection:
                collection.follow(model.model_or_empty())
            # Not sooner: a Ctrl-C while threadpoolctl looks for libraries is swallowed by ctypes.
            ready(f"http://{_HOST}:{listener.getsockname()[1]}/?token={token}")
            server.run()


def _token() -> str:
    """A new one, unless a script that must know it has chosen one."""
    token = os.environ.get("EIGENFACES_TOKEN") or secrets.token_hex(24)
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,}", token):
        raise InputError(
            "EIGENFACES_TOKEN must be 16 or more letters, digits, hyphens or underscores; "
            "choose such a one at random, or unset it"
        )
    return token


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise InputError(
            f"port {port} {cause}; choose another, or 0 for any free one", command="--port N"
        ) from error
