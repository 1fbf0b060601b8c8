"""Follow faces from frame to frame, and identify each only as often as it needs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import cv2
import numpy as np

from eigenfaces.detection.aligner import PICTURE_SIDE, box_in_original
from eigenfaces.detection.results import Detection, distinct_faces
from eigenfaces.detection.yunet import YuNet
from eigenfaces.io.boxes import Box
from eigenfaces.io.images import Picture
from eigenfaces.matching.results import Match
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.video.footage import Frame
from eigenfaces.video.orientation import Level
from eigenfaces.video.results import Appearance, Sighting
from eigenfaces.video.voting import (
    UNKNOWN,
    Identity,
    Vote,
    appearances_of,
    joined,
    latest_guess,
    latest_identity,
)

_SEARCH_INTERVAL = (
    0.095  # seconds after a search in which faces are looked for only where they were
)
_MAX_AGE = 0.5  # seconds for which a lost face is waited for
_MATCH_INTERVAL = 0.5  # seconds between identifications of a face, at most
_ALIKE = 0.9  # a face correlates with itself a frame later by more, unless it moves fast
_UNLIKE = 0.8  # and with another face by less, nearly always
_HISTORY = 1500  # votes that a track keeps at least; twice as many, and the older are summed up
_THUMBNAIL, _SLACK = 32, 4  # pixels: a face's side when compared, and how far it may be shifted


@dataclass(eq=False)
class Track:
    """One face: where and how it was last seen, its last match, and its votes.

    `earlier` sums up the votes that were let go, so that a face may stay for days.
    """

    number: int
    found: Detection
    grey: np.ndarray
    match: Match
    since: float  # when the matches began to agree
    due: float = 0  # when to identify it again
    votes: list[Vote] = field(default_factory=list)
    earlier: list[Appearance] = field(default_factory=list)
    identity: Identity = UNKNOWN
    sighting: Sighting | None = None  # in the latest frame

    def appearances(self) -> list[Appearance]:
        """Who it has been, and when."""
        return joined(self.earlier, appearances_of(self.votes))

    def add(self, vote: Vote) -> None:
        """Count the vote of the latest frame."""
        self.votes.append(vote)
        self.identity = latest_identity(self.votes, self.identity)
        if len(self.votes) > 2 * _HISTORY and not self.votes[-_HISTORY].cut:
            old, kept = self.votes[:-_HISTORY], self.votes[-_HISTORY:]
            self.earlier, self.votes = joined(self.earlier, appearances_of(old)), kept

    def take(self, match: Match, time: float, cut: bool) -> None:
        """Check a new answer at once, so that one bad frame gets one vote, then ever less often."""
        if cut or match.name != self.match.name:
            self.since = time
        self.match, self.due = match, time + min(3 * (time - self.since), _MATCH_INTERVAL)


class Tracker:
    """Takes a video's frames in order, and keeps who appeared in them.

    `threshold`, `far` and `detector` are as for `Recognizer.recognize`. Faces narrower than
    `min_face` pixels are ignored. The frames have been turned by `rotate` degrees.

    Attributes
    ----------
    tracks : list of Track
        The faces in view, and those that are still waited for.
    frames : int
        How many it has taken.
    """

    def __init__(
        self,
        model: Recognizer,
        threshold: float | None,
        far: float | None,
        detector: str,
        min_face: int,
        rotate: int = 0,
    ) -> None:
        self._match = partial(model.match, top=1, threshold=threshold, far=far)
        self._match([])  # refuses bad options even if no face comes
        self._model, self._detector, self._min_face = model, detector, min_face
        self._aligner, self._level = model.aligner(detector), Level(rotate)
        self.tracks: list[Track] = []
        self.frames = 0
        self._found: list[Detection] = []  # in the last frame
        self._searched = 0.0
        self._numbers = count()
        # By track, so that Ctrl-C in mid-update can neither lose an appearance nor repeat one.
        self._settled: dict[int, list[Appearance]] = {}

    def update(self, frame: Frame) -> list[Sighting]:
        """Find, follow and name the faces of the next frame."""
        picture = _picture(frame.pixels)
        every = self._detect(picture, frame.start)
        found = self._found = [f for f in every if f.box[2] * picture.scale >= self._min_face]
        followed = dict(_associate([each.box for each in found], self.tracks))
        sightings = []
        for track in self.tracks:
            track.sighting = None
        for index, detection in enumerate(found):
            track = self._follow(followed.get(index), frame, picture, detection)
            guess = latest_guess(track.votes, track.identity)
            track.sighting = Sighting(*track.identity, box_in_original(picture, detection), guess)
            sightings.append(track.sighting)
        self.expire(frame.end)
        self.frames += 1
        return sightings

    def expire(self, time: float = math.inf) -> None:
        """End the tracks that have been lost for too long by this time: by default, all."""
        for track in [t for t in self.tracks if time - t.votes[-1].end > _MAX_AGE]:
            self._settled[track.number] = track.appearances()
            self.tracks.remove(track)

    def appearances(self) -> list[Appearance]:
        """Everyone so far, in the order in which they came."""
        by_track = self._settled | {t.number: t.appearances() for t in self.tracks}
        every = [each for number in sorted(by_track) for each in by_track[number]]
        return sorted(every, key=lambda each: each.first_frame)

    def _follow(
        self, track: Track | None, frame: Frame, picture: Picture, found: Detection
    ) -> Track:
        cut = False
        if track is None:
            match = self._identify(picture, found)
            track = Track(next(self._numbers), found, picture.grey, match, frame.start)
        else:
            correlation = _correlation(track.grey, track.found.box, picture.grey, found.box)
            if correlation < _ALIKE or frame.start >= track.due:
                match = self._identify(picture, found)
                gap = frame.start - track.votes[-1].end
                cut = self._is_cut(track.match, match, correlation, gap)
                track.take(match, frame.start, cut)
            track.found, track.grey = found, picture.grey
        track.add(_vote(self.frames, frame, track.match, cut))
        if track not in self.tracks:  # only now, so that Ctrl-C never finds one without a vote
            self.tracks.append(track)
        return track

    def _uses_whole(self, picture: Picture) -> bool:
        """Unlike a photo, a frame is taken for a crop by its size alone, so that all are alike."""
        return self._detector == "none" or picture.shape == self._model.alignment.crop_shape

    def _detect(self, picture: Picture, time: float) -> list[Detection]:
        if self._uses_whole(picture):
            height, width = picture.grey.shape
            return [Detection((0, 0, width, height), np.zeros((5, 2)), 1)]
        detector = self._aligner.detector
        if self._found and time < self._searched + _SEARCH_INTERVAL and isinstance(detector, YuNet):
            followed = [detector.follow(picture.grey, face) for face in self._found]
            kept = distinct_faces(face for face in followed if face)
            if len(kept) == len(followed):
                return kept
        self._searched = time
        found = detector.detect(picture.grey)
        self._level.check(detector, picture.grey, found, time)
        return found

    def _identify(self, picture: Picture, found: Detection) -> Match:
        whole = self._uses_whole(picture)
        faces = self._aligner.faces(picture) if whole else [self._aligner.align(picture, found)]
        return self._match(faces)[0]

    def _is_cut(self, before: Match, after: Match, correlation: float, gap: float) -> bool:
        """Over a gap of lost or dropped frames, the same face may have changed its look too."""
        if correlation >= _ALIKE:
            return False
        if before.name and after.name:
            return before.name != after.name
        if (
            correlation < _UNLIKE and gap < _SEARCH_INTERVAL
        ):  # badly aligned faces may verify as one
            return True
        return not self._model.verify(before.face, after.face, detector="none").same


def _vote(number: int, frame: Frame, match: Match, cut: bool) -> Vote:
    when, identity = (number, frame.start, frame.end), (match.status, match.name)
    near = match.name or match.probably
    return Vote(*when, identity, match.distance, match.stranger_rate, near, cut)


def _picture(pixels: np.ndarray) -> Picture:
    grey: np.ndarray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if (zoom := PICTURE_SIDE / max(grey.shape)) < 1:
        grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return Picture(grey, (pixels.shape[0], pixels.shape[1]))


def _associate(boxes: Sequence[Box], tracks: Sequence[Track]) -> Iterator[tuple[int, Track]]:
    """Give boxes to the tracks within a face's width of them, nearest first."""
    moves = sorted(
        (_displacement(track.found.box, box), index, number)
        for index, box in enumerate(boxes)
        for number, track in enumerate(tracks)
    )
    free_boxes, free_tracks = set(range(len(boxes))), set(range(len(tracks)))
    for move, index, number in moves:
        if move < 1 and index in free_boxes and number in free_tracks:
            free_boxes.remove(index)
            free_tracks.remove(number)
            yield index, tracks[number]


def _displacement(old: Box, new: Box) -> float:
    """How far a box has shifted, in widths, plus how much it has grown or shrunk."""
    return math.dist(_centre(old), _centre(new)) / old[2] + abs(math.log(new[2] / old[2]))


def _centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def _correlation(before: np.ndarray, old: Box, after: np.ndarray, new: Box) -> float:
    """Correlate a face in two frames, at the best of small shifts, since boxes tremble."""
    template = _thumbnail(before, _centre(old), old[2:], _THUMBNAIL)
    surroundings = _thumbnail(after, _centre(new), old[2:], _THUMBNAIL + 2 * _SLACK)
    return float(cv2.matchTemplate(surroundings, template, cv2.TM_CCOEFF_NORMED).max())


def _thumbnail(
    grey: np.ndarray, centre: tuple[float, float], face: tuple[float, float], side: int
) -> np.ndarray:
    size = [max(round(length * side / _THUMBNAIL), 1) for length in face]
    patch = cv2.getRectSubPix(grey, size, centre)
    return cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA)
