"""Decode the picture or the sound of a file with PyAV, and tell what time each part belongs to."""

import math
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition, Stream

_Track = TypeVar("_Track", bound=Stream)
_VERSION = int(av.__version__.partition(".")[0])
# Before version 19, PyAV refuses a file whose title is not UTF-8, unless told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if _VERSION < 19 else {}
_LEAP = 10  # seconds; in a broadcast format, a longer gap is a clock that was set anew


def open_input(source: Any, protocols: str, options: dict[str, str], **how: Any) -> InputContainer:
    """Open a URL or a file object. A playlist may lead on to others, but only of `protocols`."""
    # The times that FFmpeg would make up for an AVI are out of order.
    options = options | {"protocol_whitelist": protocols, "fflags": "-genpts"}
    return av.open(source, "r", container_options=options, **how, **_ANY_TAGS)


def open_file(path: Path) -> InputContainer:
    """Open a local file, whatever FFmpeg would make of its name, and never the network."""
    return open_input(f"file:{path}", "file", {})


def main_track(tracks: Iterable[_Track]) -> _Track | None:
    """The track that a player chooses: the default one, then the largest, then the first."""

    def rank(track: Stream) -> tuple[bool, int]:
        area = getattr(track.codec_context, "width", 0) * getattr(track.codec_context, "height", 0)
        return bool(track.disposition & Disposition.default), area

    return max(filter(_is_playable, tracks), key=rank, default=None)


def _is_playable(track: Stream) -> bool:
    """FFmpeg also offers an album's cover as a video, and a text file as a scrolling terminal."""
    is_cover = track.disposition & Disposition.attached_pic
    return track.codec_context is not None and track.codec_context.name != "ansi" and not is_cover


class Decoder:
    """Decodes one stream of a file, and goes on past damage.

    It gives up if for `timeout` seconds only the other streams arrive.

    Attributes
    ----------
    damaged : bool
        Whether some of the stream has been lost.
    torn : bool
        Whether its latest packet was incomplete.
    reach : float
        The latest timestamp that the file's picture, sound or subtitles have come to.
    last_length : float
        For how long the stream's latest frame lasts, or 0 if the file does not say.
    """

    def __init__(self, file: InputContainer, stream: Stream, timeout: float | None = None) -> None:
        self._file, self._stream, self._timeout = file, stream, timeout or math.inf
        self.damaged = self.torn = False
        self.reach = self.last_length = 0.0
        self._latest = -math.inf

    def __iter__(self) -> Iterator[Any]:
        begun = False  # a recording may start with frames that build on ones it never had
        for packet in self._packets():
            begun = begun or packet is None or packet.is_keyframe
            try:
                yield from self._stream.decode(packet)  # type: ignore[attr-defined]
            except av.FFmpegError:
                self.damaged |= begun

    def stamp(self, frame: av.VideoFrame | av.AudioFrame) -> float | None:
        """When a decoded frame is due, in seconds on the file's own clock."""
        return _seconds(frame, self._stream.time_base)

    def _packets(self) -> Iterator[av.Packet | None]:
        """The stream's packets, and then the None that empties the decoder."""
        missed = None  # since when only the others arrive; a wait for any packet does not count
        try:
            for packet in self._file.demux():
                self._measure(packet)
                if packet.stream is self._stream and packet.size:  # an empty one repeats a frame
                    self.torn = packet.is_corrupt
                    yield packet
                    missed = None
                elif time.monotonic() - (missed := missed or time.monotonic()) > self._timeout:
                    break
        except av.FFmpegError:
            self.damaged = True
        yield None

    def _measure(self, packet: av.Packet) -> None:
        start = _seconds(packet, packet.time_base)
        if start is None or not packet.stream or packet.stream.type == "data":
            return  # a data stream's one timecode spans the whole file
        length = float((packet.duration or 0) * packet.time_base)
        self.reach = max(self.reach, start + length)
        if packet.stream is self._stream and start >= self._latest:
            self._latest, self.last_length = start, length


class Clock:
    """Turns a stream's timestamps into seconds since `origin`, which only ever go forward."""

    def __init__(self, file: InputContainer, origin: float) -> None:
        restarts = Flags.ts_discont in Flags(file.format.flags)
        self._origin, self._leap = origin, _LEAP if restarts else math.inf
        self._last, self._expected = -math.inf, 0.0

    def start_of(self, stamp: float | None, length: float) -> float:
        """A frame whose timestamp is missing or cannot be right follows on from the last."""
        start = self._expected if stamp is None else stamp - self._origin
        if not self._last < start < self._expected + self._leap:
            start = self._expected
        self._last, self._expected = start, start + length
        return start


def _seconds(part: Any, tick: Any) -> float | None:
    ticks = part.dts if part.pts is None else part.pts
    return None if ticks is None else float(ticks * tick)
