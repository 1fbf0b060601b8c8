"""Frames from a network stream or standard input, read on a thread so that none pile up."""

import math
import re
import threading
import time
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

from eigenfaces.errors import ImageError, Notice, notify
from eigenfaces.video.connection import Pipe, Server
from eigenfaces.video.file import Video
from eigenfaces.video.footage import Frame

STANDARD_INPUT = "-"
_RETRY = 1.0  # seconds between attempts to reconnect
_REMEMBERED = 3000  # frames of HLS; more than the three segments with which a connection starts
# Live frames come in bursts, so one may wait its turn, but for only this share of the time that
# it is shown. Any backlog therefore shrinks. The first ones may wait a little more.
_PACE, _HEAD_START = 0.7, 0.5

# A frame, news, None while the picture is lost, or the end: StopIteration or an error to raise.
_Item: TypeAlias = Frame | Notice | Exception | None


def is_stream(source: object) -> bool:
    """Whether a source is standard input, or the address of a stream."""
    return isinstance(source, str) and bool(re.match(r"(?i)(rtsp|http)s?://|-\Z", source))


class Stream:
    """`Footage` that arrives by itself.

    A recording is read whole, as a file is. A live stream drops the frames that come while the
    caller is busy, and is reconnected when it ends or is silent for `timeout` seconds.
    """

    def __init__(self, source: str, timeout: float, insecure: bool = False) -> None:
        self._source = Pipe() if source == STANDARD_INPUT else Server(source, timeout, insecure)
        self._waiting: deque[_Item] = deque()
        self._played: deque[tuple[float, int]] = deque(maxlen=_REMEMBERED)
        self._told: set[str] = set()  # since the picture was lost
        self._changed, self._closed = threading.Condition(), threading.Event()
        self._began = self._reached = 0.0  # by the clock, and on the frames' own time
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            self._first = self._take()
        except BaseException:
            self.close()
            raise

    def frames(self) -> Iterator[Frame | None]:
        item = self._first
        while not isinstance(item, StopIteration):
            if isinstance(item, Notice):
                notify(str(item), command=item.command)
            else:
                yield item
            item = self._take()

    def close(self) -> None:
        self._closed.set()
        with self._changed:
            self._changed.notify_all()
        self._reader.join(1)  # a read cannot be interrupted; if it lasts, the thread ends after it

    def _take(self) -> Frame | Notice | StopIteration | None:
        with self._changed:
            while not self._waiting:
                self._changed.wait(0.5)  # Windows delivers no Ctrl-C to an endless wait
                if self._told and not self._waiting:
                    return None
            item = self._waiting.popleft()
            self._changed.notify_all()
        if isinstance(item, Frame | Notice | StopIteration | None):
            return item
        raise item

    def _put(self, item: _Item, deadline: float = 0) -> None:
        """Wait for the last frame to be taken, and past the deadline let a new one displace it."""
        patience = min(deadline - time.monotonic(), threading.TIMEOUT_MAX)
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting or self._closed.is_set(), patience)
            last = self._waiting[-1] if self._waiting else None
            if isinstance(item, Frame) and isinstance(last, Frame) and last.start:
                self._waiting.pop()
            self._waiting.append(item)
            self._changed.notify_all()

    def _read(self) -> None:
        try:
            while self._play():
                self._tell(f"{self._source.name} has stopped; trying to reconnect")
                if self._closed.wait(_RETRY):
                    break
            self._put(StopIteration())
        except Exception as error:
            self._put(error)

    def _play(self) -> bool:
        """Pass on one connection, and return whether another should follow."""
        again = bool(self._began)
        try:
            with self._source.connect() as video:
                again = video.live and isinstance(self._source, Server)
                with suppress(*[ImageError] if again else []):  # the cure is to reconnect
                    self._relay(video)
        except ImageError as error:
            if not again:
                raise
            if self._told:
                self._tell(str(error), error.command)
        return again

    def _tell(self, news: str, command: str | None = None) -> None:
        """Say each thing once while the picture is lost."""
        if news not in self._told:
            self._put(Notice(news, command=command))
            self._put(None)
            self._told.add(news)

    def _relay(self, video: Video) -> None:
        """Pass on one connection's frames, timed from the first frame of all."""
        self.rate, self.seconds, offset = video.rate, video.seconds, None
        form = video.file.format.name
        # A webcam's pictures carry no times.
        by_clock = form == "mpjpeg" or (form == "mjpeg" and isinstance(self._source, Server))
        for frame in video.frames():
            if self._closed.is_set():
                return
            if form == "hls" and video.live and self._is_repeat(frame, video.origin):
                continue
            now = time.monotonic()
            if first := offset is None:
                self._began = self._began or now
                previous = max(now - self._began, self._reached)
                offset = previous - frame.start
                deadline = now + _HEAD_START if video.live else math.inf
            if self._told:
                self._told.clear()
                self._put(Notice(f"{self._source.name} is back"))
            start = now - self._began if by_clock and not first else offset + frame.start
            deadline = max(deadline + _PACE * (start - previous), now)
            previous, self._reached = start, start + frame.end - frame.start
            self._put(Frame(frame.pixels, start, self._reached), deadline)

    def _is_repeat(self, frame: Frame, origin: float) -> bool:
        """Timestamps alone do not tell, as a server that restarts uses them again."""
        mark = round(origin + frame.start, 4), zlib.crc32(frame.pixels[::16].tobytes())
        if not (repeat := bool(self._told) and mark in self._played):
            self._played.append(mark)
        return repeat
