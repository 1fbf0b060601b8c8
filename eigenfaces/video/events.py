"""Tell of each appearance as it begins and ends, and keep its best picture."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from eigenfaces.detection.headshots import headshot, save_headshot
from eigenfaces.io.boxes import PixelBox
from eigenfaces.io.names import portable
from eigenfaces.video.footage import Frame
from eigenfaces.video.results import Appearance, Event
from eigenfaces.video.tracking import Track
from eigenfaces.video.voting import SHORTEST, Vote, appearances_of

_DELAY = 1.0  # seconds of hindsight, in which someone who comes up to the camera gets their name
_MEMORY = 3.0  # seconds of votes that are weighed


@dataclass(frozen=True, eq=False)
class _Sample:
    """A face in one frame. Without snapshots, it has no picture."""

    vote: Vote
    box: PixelBox
    picture: Image.Image | None
    quality: float


@dataclass(eq=False)
class _Visit:
    """An appearance whose arrival has been told."""

    number: int
    arrival: Appearance
    path: Path | None
    last: _Sample
    best: _Sample

    def goes_on_as(self, appearance: Appearance) -> bool:
        """As in the voting, a name outlasts a cut, and holds while the face is probably theirs."""
        name, unbroken = self.arrival.name, appearance.first_frame <= self.last.vote.frame
        if name:
            return name == appearance.name or (unbroken and name == appearance.probably)
        return unbroken and appearance.status == self.arrival.status

    def extend(self, samples: Sequence[_Sample]) -> None:
        """A picture that was itself recognised beats any that only borrows the name."""
        identity = self.arrival.status, self.arrival.name
        self.last = samples[-1]
        self.best = max(self.best, *samples, key=lambda s: (s.vote.identity == identity, s.quality))


@dataclass(eq=False)
class _Watched:
    """A track's samples that no visit has claimed yet, and its visit, if one is under way."""

    samples: list[_Sample] = field(default_factory=list)
    visit: _Visit | None = None


class Announcer:
    """Turns tracks into events, and into a snapshot for each arrival if there is a `folder`."""

    def __init__(self, tell: Callable[[Event], object] | None, folder: Path | None) -> None:
        self._on_event, self._folder, self._numbers = tell, folder, count(1)
        self._watched: dict[Track, _Watched] = {}

    def update(self, tracks: Sequence[Track], frame: Frame) -> None:
        """Take the tracks as they are after a frame."""
        for track in [each for each in self._watched if each not in tracks]:
            self._end(track)
        for track in tracks:
            watched = self._watched.setdefault(track, _Watched())
            if track.sighting:
                box, picture, quality = track.sighting.box, None, 0.0
                if self._folder:
                    picture = headshot(Image.fromarray(frame.pixels), box)
                    quality = _quality(picture, track)
                watched.samples.append(_Sample(track.votes[-1], box, picture, quality))
                self._catch_up(track, watched, frame.end)

    def finish(self) -> None:
        """Everyone leaves, as the picture is gone."""
        for track in list(self._watched):
            self._end(track)

    def _end(self, track: Track) -> None:
        watched = self._watched.pop(track)
        self._catch_up(track, watched, math.inf)
        self._leave(watched)

    def _catch_up(self, track: Track, watched: _Watched, now: float) -> None:
        """Give samples to the appearances that are sure by now."""
        since = track.votes[-1].start - _MEMORY
        for each in appearances_of([vote for vote in track.votes if vote.start >= since]):
            samples = [s for s in watched.samples if s.vote.frame <= each.last_frame]
            length = round(each.end - each.start, 3)
            if not samples:
                continue
            if watched.visit and watched.visit.goes_on_as(each):
                watched.visit.extend(samples)
            elif length < _DELAY and now - each.end < _DELAY:
                return
            elif length >= SHORTEST:
                self._leave(watched)
                if each.status != "not_a_face":
                    self._arrive(watched, each, samples)
            del watched.samples[: len(samples)]

    def _arrive(self, watched: _Watched, appearance: Appearance, samples: list[_Sample]) -> None:
        number, path = next(self._numbers), None
        if self._folder:
            who = portable(appearance.name or "unknown")
            when = datetime.now().strftime("%Y%m%d-%H%M%S-%f")[:-3]
            path = self._folder / f"{when}_{number}_{who}.jpg"
        watched.visit = _Visit(number, appearance, path, samples[0], samples[0])
        watched.visit.extend(samples)
        self._tell("arrive", watched.visit, samples[0].vote.start, samples[0])

    def _leave(self, watched: _Watched) -> None:
        visit, watched.visit = watched.visit, None
        if visit:
            self._tell("leave", visit, visit.last.vote.end, visit.last)

    def _tell(
        self, what: Literal["arrive", "leave"], visit: _Visit, time: float, sample: _Sample
    ) -> None:
        if visit.path and visit.best.picture:
            save_headshot(visit.best.picture, visit.path)
        if self._on_event:
            who = visit.arrival.status, visit.arrival.name
            snapshot = str(visit.path) if visit.path else None
            self._on_event(Event(what, round(time, 3), visit.number, *who, sample.box, snapshot))


def _quality(picture: Image.Image, track: Track) -> float:
    """Sharpness, as the mean absolute Laplacian, times how frontal and how surely a face it is.

    Headshots are all of one size, so a small face is a blurred one.
    """
    grey = np.asarray(picture.convert("L").reduce(2))
    rows, columns = (slice(side * 3 // 8, side * 5 // 8) for side in grey.shape)
    sharpness = np.abs(cv2.Laplacian(grey[rows, columns], cv2.CV_32F)).mean()
    left, right, nose = track.found.points[:3]
    yaw = ((nose - left) / (right - left)).real - 0.5 if left != right else 0  # 0.5 is under an eye
    return float(sharpness * track.found.score / (1 + 8 * yaw**2))
