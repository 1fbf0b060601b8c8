"""What OpenCV's video classes need from their callers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from eigenfaces.errors import ImageError


@contextmanager
def quietly() -> Iterator[None]:
    """Keep OpenCV and FFmpeg from logging faults that we report in our own words."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # the only way in; -8 is "quiet"
    log = getattr(cv2.utils, "logging", cv2)
    level = log.getLogLevel()
    log.setLogLevel(0)
    try:
        yield
    finally:
        log.setLogLevel(level)


def ffmpeg_name(path: Path) -> str:
    """A path in UTF-8, and absolute so that FFmpeg cannot take a colon in it for a protocol."""
    try:
        return os.fsencode(path.absolute()).decode("utf-8")
    except UnicodeError as error:
        raise ImageError(f"the path {path} is not valid UTF-8 text; rename it") from error
