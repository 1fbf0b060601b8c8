"""Frames from a video, as a player shows them, each at its own time."""

import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.video.reformatter import Colorspace, VideoReformatter

from eigenfaces.errors import ImageError, notify
from eigenfaces.video.decoding import Clock, Decoder, main_track, open_file
from eigenfaces.video.footage import USUAL_RATE, Frame

_UNCOUNTED = 2**30  # the frames that an AVI declares if it was written to a pipe
_WARM_UP = 0.1  # seconds; sound that leads the picture by less is only its encoder starting
# ITU-T H.273's matrices that swscale converts. YCgCo, BT.2020-CL and ICtCp are among the rest.
_CONVERTIBLE = {0, 1, 2, 3, 4, 5, 6, 7, 9}


class Video:
    """`Footage` from anything that FFmpeg has opened, which messages call `name`.

    Attributes
    ----------
    origin : float
        The timestamp at which it starts to play. Frames' times count from there.
    live : bool
        Whether it has neither a length nor a size, as a recording would.
    """

    def __init__(
        self, file: InputContainer, name: str, timeout: float | None = None, has_size: bool = False
    ) -> None:
        self.file, self._name, self._has_size = file, name, has_size or (file.size or 0) > 0
        try:
            self._begin(timeout)
        except BaseException:
            self.close()
            raise

    def frames(self) -> Iterator[Frame]:
        clock, period = Clock(self.file, self.origin), float(1 / self.rate)
        shown, length = self._first, period
        start = clock.start_of(self._decoder.stamp(shown), period)
        for following in self._rest:  # a frame is shown until the next one starts
            end = clock.start_of(self._decoder.stamp(following), period)
            yield Frame(self._pixels(shown), start, end)
            shown, start, length = following, end, end - start
        end = start + (self._decoder.last_length or length)
        yield Frame(self._pixels(shown), start, end)
        if self._decoder.torn or self._falls_short(max(length, period)):
            raise ImageError(
                f"{self._name} ends too soon, after {end:.1f} seconds, so it seems to be cut off "
                "or damaged; copy it again"
            )
        if self._decoder.damaged:
            raise ImageError(f"{self._name} is damaged, and frames were skipped; copy it again")

    def close(self) -> None:
        self.file.close()

    def _begin(self, timeout: float | None) -> None:
        """Decode the first frame, which shows that the video plays, when, and which way up."""
        if (stream := main_track(self.file.streams.video)) is None:
            raise _unplayable(self._name)
        self._stream, self._decoder = stream, Decoder(self.file, stream, timeout)
        self.seconds = self._declared_length()
        # An HLS playlist's size is that of its text.
        self.live = not self.seconds and (not self._has_size or self.file.format.name == "hls")
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = 2 if self.live else 0  # each holds back a frame
        self._rest = iter(self._decoder)
        if (first := next(self._rest, None)) is None:
            raise _unplayable(self._name)
        self._first = first
        self._display, self._reformatter = _display_matrix(first), VideoReformatter()
        if first.colorspace not in _CONVERTIBLE:
            notify(f"FFmpeg cannot convert the colours of {self._name}, so it is read in grey")
        rate = stream.guessed_rate or USUAL_RATE
        self.rate = Fraction(rate.numerator, rate.denominator)
        stamp, opening = self._decoder.stamp(first) or 0.0, self.file.start_time
        start = stamp if opening is None or self.live else opening / av.time_base
        self.origin = start if stamp - start > _WARM_UP else stamp

    def _pixels(self, frame: av.VideoFrame) -> np.ndarray:
        """In RGB, with square pixels, turned and mirrored as the file asks."""
        width = max(round(frame.width * (self._stream.sample_aspect_ratio or 1)), 1)
        try:
            if frame.colorspace not in _CONVERTIBLE:  # the first plane is the luma in them all
                frame.colorspace = 2  # "unspecified"
                frame = frame.reformat(format="gray", src_color_range=frame.color_range)
            pixels = self._reformatter.reformat(
                frame,
                width,
                format="rgb24",
                src_color_range=frame.color_range,
                dst_colorspace=Colorspace.ITU601,  # without one, PyAV 14 ignores the frame's own
            ).to_ndarray()
        except av.FFmpegError as error:
            raise ImageError(
                f"FFmpeg cannot turn the pixels of {self._name} into RGB; convert it to MP4"
            ) from error
        (a, b), (c, d) = self._display
        rightwards, downwards = a, d
        if abs(b) > abs(a):  # a quarter turn
            pixels, rightwards, downwards = pixels.swapaxes(0, 1), c, b
        backwards = tuple(axis for axis, way in enumerate((downwards, rightwards)) if way < 0)
        return np.ascontiguousarray(np.flip(pixels, backwards))

    def _declared_length(self) -> float | None:
        file, stream = self.file, self._stream
        if Flags.no_timestamps in Flags(file.format.flags) or stream.frames >= _UNCOUNTED:
            return None  # FFmpeg would guess it from the file's size
        if "mp4" in file.format.name and not stream.frames and not self._has_size:
            return None  # it comes in fragments, and FFmpeg would give the length of the first
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        return file.duration / av.time_base if file.duration else None

    def _falls_short(self, frame_length: float) -> bool:
        """Whether it held clearly less than it declares."""
        if not self.seconds:
            return False
        if self.file.format.name == "avi":  # FFmpeg shortens it by the share of missing bytes
            return (self._stream.duration or 0) < self._stream.frames
        slack = max(min(0.05 * self.seconds, 1), 2 * frame_length)
        reach = self._decoder.reach
        # Some formats count their length from their first timestamp, and others from zero.
        return reach < self.origin + self.seconds - slack and abs(reach - self.seconds) > slack


class VideoFile(Video):
    """A `Video` from a local file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            if not path.is_file():
                # It may be a mistyped address, with a password.
                where = "that path" if re.search(r":.*[@=]|\?|password", str(path)) else path
                raise ImageError(
                    f"there is no video file at {where}; give a file, a camera's number, such as "
                    "0, or an address that starts with rtsp:// or http://"
                )
            file = open_file(path)
        except PermissionError as error:
            raise ImageError(f"cannot read {path}: permission denied; check who owns it") from error
        except av.FFmpegError as error:
            raise _unplayable(str(path)) from error
        super().__init__(file, str(path))

    def _falls_short(self, frame_length: float) -> bool:
        if self.file.format.name == "gif":  # it declares no length, but has a closing mark
            near_end = max(self.path.stat().st_size - 1000, 0)
            return b"\0;" not in np.fromfile(self.path, np.uint8, offset=near_end).tobytes()
        return super()._falls_short(frame_length)


def _unplayable(name: str) -> ImageError:
    return ImageError(
        f"{name} cannot be played: it is cut off, or not a video that FFmpeg decodes; "
        "copy it again, or convert it to MP4"
    )


def _display_matrix(frame: av.VideoFrame) -> np.ndarray:
    """[[a, b], [c, d]], by which the stored pixel (x, y) is shown at (ax + cy, bx + dy)."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    return np.frombuffer(bytes(stored), np.int32).reshape(3, 3)[:2, :2] if stored else np.eye(2)
