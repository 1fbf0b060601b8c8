"""Watch a video from its first frame until it ends, breaks or is interrupted."""

import math
import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from numbers import Real
from pathlib import Path

from eigenfaces.errors import EigenfacesError, InputError
from eigenfaces.io.atomic import FileKind
from eigenfaces.io.opencv_log import opencv_silenced
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.video.camera import Camera
from eigenfaces.video.events import Announcer
from eigenfaces.video.file import VideoFile
from eigenfaces.video.footage import Footage, Frame
from eigenfaces.video.orientation import TURNS, rotated
from eigenfaces.video.results import Ending, Event, Sighting, Viewing
from eigenfaces.video.stream import STANDARD_INPUT, Stream, is_stream
from eigenfaces.video.tracking import Tracker
from eigenfaces.video.voting import SHORTEST
from eigenfaces.video.writer import VIDEO, annotated_video


def watch(
    model: Recognizer,
    source: str | os.PathLike[str] | int,
    *,
    output: str | os.PathLike[str] | None = None,
    replace: bool = False,
    snapshots: str | os.PathLike[str] | None = None,
    min_face: int = 0,
    rotate: int = 0,
    cooldown: float = 30,
    timeout: float = 10,
    insecure: bool = False,
    threshold: float | None = None,
    far: float | None = None,
    detector: str = "auto",
    on_frame: Callable[[float, list[Sighting]], object] | None = None,
    on_event: Callable[[Event], object] | None = None,
    progress: Progress = silent,
) -> Viewing:
    """Say who appears in a video, and when.

    Once a frame has been seen, a broken source or Ctrl-C raises nothing: the result holds what
    was seen until then, and says how it ended.

    Parameters
    ----------
    model : Recognizer
    source : a file's path, a camera's number, an RTSP or HTTP address, or "-" for standard input
    output : a path ending in .mp4, .mov, .mkv or .avi, optional
        Where to write a copy with boxes and names. Never the source.
    replace : bool
        Whether the copy may take the place of a file that is not an earlier copy.
    snapshots : a folder, optional
        Where to keep the best picture of each visit.
    min_face : int
        Faces under this many pixels wide are ignored.
    rotate : {0, 90, 180, 270}
        Degrees by which to turn the picture clockwise.
    cooldown : float
        The seconds of absence that a visit survives. It affects events and snapshots.
    timeout : float
        The seconds of silence after which a network stream counts as lost.
    insecure : bool
        Whether to accept any certificate from an https or rtsps server.
    threshold, far, detector
        As for `Recognizer.recognize`.
    on_frame, on_event : callable, optional
        Called with each frame's time and faces, and with each `Event`. Either may raise
        KeyboardInterrupt to stop.

    Raises
    ------
    ImageError
        If the source gives no frame at all.
    """
    if not (isinstance(min_face, Real) and float(min_face) >= 0):
        raise InputError(f"min_face must be a number of pixels, 0 or more, not {min_face!r}")
    if not (isinstance(timeout, Real) and 0 < float(timeout) < math.inf):
        raise InputError(f"timeout must be a number of seconds, above 0, not {timeout!r}")
    if not (isinstance(cooldown, Real) and float(cooldown) >= 0):
        raise InputError(f"cooldown must be a number of seconds, 0 or more, not {cooldown!r}")
    if rotate not in (0, *TURNS):
        raise InputError(f"rotate must be 0, 90, 180 or 270 degrees, not {rotate!r}")
    if output is not None:
        inputs = ["/dev/stdin" if source == STANDARD_INPUT else str(source)]
        VIDEO.check(Path(output), replace=replace, inputs=inputs)
    tracker = Tracker(model, threshold, far, detector, min_face, rotate)
    folder = None if snapshots is None else _private_folder(snapshots)
    announcer = Announcer(model, cooldown, on_event, folder)
    frames, seconds, error = 0, 0.0, None
    ending: Ending = "finished"
    try:
        with ExitStack() as stack:
            stack.enter_context(opencv_silenced())
            # One face is too little work to share, and idle BLAS threads would slow the detector.
            stack.enter_context(one_blas_thread())
            footage, writer = stack.enter_context(closing(_open(source, timeout, insecure))), None
            if output is not None:
                writer = stack.enter_context(annotated_video(Path(output), footage, replace))
            stack.callback(announcer.finish)
            for taken in footage.frames():
                if taken is None:  # nobody can be followed across the gap
                    tracker.expire()
                    announcer.wait()
                    continue
                frame = Frame(rotated(taken.pixels, rotate), taken.start, taken.end)
                sightings = tracker.update(frame)
                if writer:
                    writer.write(frame, sightings)
                frames, seconds = tracker.frames, round(frame.end, 3)
                if on_event or snapshots is not None:
                    announcer.update(tracker.tracks, frame)
                if on_frame:
                    on_frame(frame.start, sightings)
                progress("Watching", frames, _likely_total(frames, frame.end, footage.seconds))
    except KeyboardInterrupt:
        ending = "interrupted"
    except EigenfacesError as failure:
        if not frames:
            raise
        ending, error = "failed", str(failure)
    shortest = min(SHORTEST, seconds)
    lasting = (a for a in tracker.appearances() if round(a.end - a.start, 3) >= shortest)
    return Viewing(tuple(lasting), frames, seconds, ending, error)


def _open(source: str | os.PathLike[str] | int, timeout: float, insecure: bool) -> Footage:
    if is_stream(source):
        return Stream(str(source), timeout, insecure)
    if isinstance(source, str | os.PathLike):
        return VideoFile(Path(source))
    # From 100 up, OpenCV reads the hundreds as the choice of a driver.
    return Camera(whole_number(source, "source, unless it is a path,", 0, 99))


def _private_folder(path: str | os.PathLike[str]) -> Path:
    """Make it now, so that a wrong path is found before the first visitor."""
    with FileKind("a folder", error=InputError).reporting(folder := Path(path)):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def _likely_total(frames: int, seconds: float, length: float | None) -> int:
    """How many frames there are in all, going by those so far, or 0 if there is no telling."""
    return max(round(frames * length / seconds), frames) if length else 0
