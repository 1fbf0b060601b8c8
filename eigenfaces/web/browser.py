"""Open the page without showing its token to the computer's other users."""

import html
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def opened_in_browser(url: str) -> Iterator[None]:
    """Anyone can read a command line, so the browser gets a private file that leads to `url`."""
    with TemporaryDirectory(prefix="eigenfaces-") as private:
        file, address = Path(private, "open.html"), html.escape(url)
        file.touch(0o600)
        file.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">'
            f'<title>eigenfaces</title><a href="{address}">Open the page</a>',
            encoding="utf-8",
        )
        # Some browsers keep the call waiting until they are closed.
        threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()
        yield
