"""Tell of each visit as it begins and ends, and keep its best picture."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from eigenfaces.detection.headshots import headshot, save_headshot
from eigenfaces.errors import EigenfacesError, notify
from eigenfaces.io.names import portable
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.video.footage import Frame
from eigenfaces.video.results import Appearance, Event
from eigenfaces.video.tracking import Track
from eigenfaces.video.visits import Look, Sample, Visit, likest
from eigenfaces.video.voting import SHORTEST, appearances_of

_STEADY = 1.0  # seconds after which a name is told
_PATIENCE = 2.0  # seconds for which an unknown face may yet get one
_BLUR = 0.35  # seconds; a shorter stay in another face's place is that face, badly seen
_MEMORY = 3.0  # seconds of votes that are weighed


@dataclass(eq=False)
class _Watched:
    """A track's samples that no visit has claimed yet, and the visit of the latest claimed one."""

    track: Track
    look: Look
    samples: list[Sample] = field(default_factory=list)
    visit: Visit | None = None
    claimed: int = -1  # that one's frame

    def stays(self) -> Iterator[tuple[Appearance, list[Sample]]]:
        """The unclaimed samples, by the appearance that they now seem to belong to."""
        votes, samples = self.track.votes, list(self.samples)
        since = min(votes[-1].start - _MEMORY, samples[0].vote.start) if samples else math.inf
        for each in appearances_of([vote for vote in votes if vote.start >= since]):
            if own := [s for s in samples if each.first_frame <= s.vote.frame <= each.last_frame]:
                yield each, own

    def claim(self, samples: list[Sample], visit: Visit | None) -> None:
        """Give samples to a visit, or to none."""
        self.samples = [each for each in self.samples if each not in samples]
        if samples[-1].vote.frame > self.claimed:
            self.visit, self.claimed = visit, samples[-1].vote.frame
        if visit:
            visit.extend(samples)

    def visit_before(self, sample: Sample) -> Visit | None:
        """The visit that has the sample just before this one, if that is the latest claimed."""
        is_next = sample is self.samples[0] and sample.vote.frame > self.claimed
        return self.visit if is_next else None

    def carries_on(self, stay: Appearance, first: Sample) -> bool:
        """Whether a stay is more of the last visit: by its name, or with no cut in between."""
        if not (visit := self.visit_before(first)):
            return False
        if stay.name:
            return stay.name == visit.name
        return stay.first_frame < first.vote.frame or not first.vote.cut


class Announcer:
    """Turns tracks into events, and into a snapshot for each visit if there is a `folder`.

    A visit ends when its person has been away for `cooldown` seconds.
    """

    def __init__(
        self,
        model: Recognizer,
        cooldown: float,
        tell: Callable[[Event], object] | None,
        folder: Path | None,
    ) -> None:
        self._model, self._cooldown, self._on_event, self._folder = model, cooldown, tell, folder
        self._numbers, self._can_save = count(1), True
        self._watched: dict[Track, _Watched] = {}
        self._visits: list[Visit] = []
        self._lead = 0.0  # of the frames' time over the clock

    def update(self, tracks: Sequence[Track], frame: Frame) -> None:
        """Take the tracks as they are after a frame."""
        self._lead = frame.end - time.monotonic()
        for track in tracks:
            if track.sighting:
                watched = self._watched.setdefault(track, _Watched(track, Look(track.match.face)))
                if watched.look.face is not track.match.face:
                    watched.look = Look(track.match.face)
                box, picture, quality = track.sighting.box, None, 0.0
                if self._folder:
                    picture = headshot(Image.fromarray(frame.pixels), box)
                    quality = _quality(picture, track)
                at = datetime.now().astimezone()
                watched.samples.append(
                    Sample(track.votes[-1], at, box, watched.look, picture, quality)
                )
        # What would be overdue after the next frame is told now.
        self._settle(frame.end + min(frame.end - frame.start, _STEADY / 2))
        self._dismiss(tracks, frame.end)

    def wait(self) -> None:
        """Let the clock's time pass, while there is no picture."""
        self._settle(now := time.monotonic() + self._lead)
        self._dismiss([], now)

    def finish(self) -> None:
        """Everyone leaves, as the watching is over."""
        self._settle(math.inf)
        for visit in list(self._visits):
            self._leave(visit)

    def _settle(self, now: float) -> None:
        """Give samples to visits, as far as it is sure by now whose they are."""
        waiting = []
        for watched in self._watched.values():
            for stay, samples in watched.stays():
                if watched.carries_on(stay, samples[0]):
                    watched.claim(samples, watched.visit)
                else:
                    waiting.append((watched, stay, samples))
        due = [each for each in waiting if now - each[2][0].vote.start > _PATIENCE]
        # Names go first, and at once if they may be those of a face that can wait no longer.
        hurried = [watched.track for watched, _, _ in due]
        for watched, stay, samples in waiting:
            at_once = any(track is watched.track or not track.sighting for track in hurried)
            if stay.name and _lasts(stay, SHORTEST if at_once else _STEADY):
                self._name(watched, stay, samples)
        for watched, stay, samples in due:
            if samples[0] in watched.samples:
                self._place(watched, stay, samples)

    def _name(self, watched: _Watched, stay: Appearance, samples: list[Sample]) -> None:
        """A name also goes to what came before it, back to the last cut."""
        first = watched.samples.index(samples[0])
        while first and not watched.samples[first].vote.cut:
            before = watched.samples[first - 1].vote
            if before.frame < watched.claimed or before.identity[1] not in (None, stay.name):
                break
            first -= 1
        samples = watched.samples[first : watched.samples.index(samples[-1]) + 1]
        stranger = watched.visit_before(samples[0])
        if stranger and not stranger.name and not samples[0].vote.cut:
            self._leave(stranger)  # they were named too late
        visit = next((each for each in self._open_to(samples) if each.name == stay.name), None)
        self._claim(watched, stay, samples, visit)

    def _place(self, watched: _Watched, stay: Appearance, samples: list[Sample]) -> None:
        """A face with no name belongs to the visit that it looks like, or else is a new caller."""
        votes = watched.track.votes
        alone = (stay.first_frame, stay.last_frame) == (votes[0].frame, votes[-1].frame)
        if stay.status == "not_a_face" or not _lasts(stay, SHORTEST if alone else _BLUR):
            return watched.claim(samples, None)
        visits = [each for each in self._open_to(samples) if not each.is_beside(samples)]
        return self._claim(watched, stay, samples, likest(self._model, visits, samples))

    def _open_to(self, samples: list[Sample]) -> list[Visit]:
        start = samples[0].vote.start
        return [each for each in self._visits if start - each.last.vote.end <= self._cooldown]

    def _claim(
        self, watched: _Watched, stay: Appearance, samples: list[Sample], visit: Visit | None
    ) -> None:
        if visit:
            return watched.claim(samples, visit)
        number, first, path = next(self._numbers), samples[0], None
        if self._folder:
            when = first.at.strftime("%Y%m%d-%H%M%S-%f")[:-3]
            path = self._folder / f"{when}_{number}_{portable(stay.name or 'unknown')}.jpg"
        self._visits.append(visit := Visit(number, (stay.status, stay.name), path, first, first))
        watched.claim(samples, visit)
        return self._tell("arrive", visit, first.vote.start, first)

    def _dismiss(self, tracks: Sequence[Track], now: float) -> None:
        """End the visits that no face, in view or still in doubt, can carry on."""
        self._watched = {t: w for t, w in self._watched.items() if t in tracks or w.samples}
        doubts = (each.samples[0].vote.start for each in self._watched.values() if each.samples)
        sure_until = min(doubts, default=now)
        followed = {each.visit for each in self._watched.values()}
        for visit in list(self._visits):
            if visit not in followed and sure_until - visit.last.vote.end > self._cooldown:
                self._leave(visit)

    def _leave(self, visit: Visit) -> None:
        self._visits.remove(visit)
        for watched in self._watched.values():
            if watched.visit is visit:
                watched.visit = None
        self._tell("leave", visit, visit.last.vote.end, visit.last)

    def _tell(
        self, what: Literal["arrive", "leave"], visit: Visit, when: float, sample: Sample
    ) -> None:
        snapshot, at = self._save(visit), sample.at.isoformat(timespec="milliseconds")
        if self._on_event:
            who = visit.number, *visit.identity
            self._on_event(Event(what, round(when, 3), *who, sample.box, snapshot, at))

    def _save(self, visit: Visit) -> str | None:
        """The snapshot's path, if there is one. A full disk must not silence the bell."""
        if not (visit.path and visit.best.picture):
            return None
        try:
            save_headshot(visit.best.picture, visit.path)
            self._can_save = visit.saved = True
        except EigenfacesError as error:
            if self._can_save:
                notify(f"{error}; meanwhile the watching goes on without snapshots")
            self._can_save = False
        return str(visit.path) if visit.saved else None


def _lasts(stay: Appearance, seconds: float) -> bool:
    return round(stay.end - stay.start, 3) >= seconds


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
