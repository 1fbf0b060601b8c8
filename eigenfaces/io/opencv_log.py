"""Keep OpenCV's own logging from users."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import cv2


@contextmanager
def opencv_silenced() -> Iterator[None]:
    """Keep OpenCV and FFmpeg from logging faults that we report in our own words."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # the only way in; -8 is "quiet"
    log = getattr(cv2.utils, "logging", cv2)
    level = log.getLogLevel()
    log.setLogLevel(0)
    try:
        yield
    finally:
        log.setLogLevel(level)
