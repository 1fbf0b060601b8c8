"""What OpenCV's video classes need from their callers."""

import os
from pathlib import Path

from eigenfaces.errors import ImageError


def ffmpeg_name(path: Path) -> str:
    """A path in UTF-8, and absolute so that FFmpeg cannot take a colon in it for a protocol."""
    try:
        return os.fsencode(path.absolute()).decode("utf-8")
    except UnicodeError as error:
        raise ImageError(f"the path {path} is not valid UTF-8 text; rename it") from error
