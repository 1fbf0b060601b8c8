"""What watching a video answers. Times are in seconds from its start, and frames count from 0."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from eigenfaces.io.boxes import PixelBox
from eigenfaces.matching.results import Status, finite_or_none, verdict

Ending: TypeAlias = Literal["finished", "interrupted", "failed"]


@dataclass(frozen=True)
class Sighting:
    """A face in one frame, named by the votes so far.

    Attributes
    ----------
    status : {"known", "unknown", "not_a_face"}
    name : str, or None unless the face is known
    box : (x, y, width, height) in the upright frame
    probably : str, or None unless the face is unknown and most votes come close to one person
    """

    status: Status
    name: str | None
    box: PixelBox
    probably: str | None = None

    @property
    def verdict(self) -> str:
        """In plain words, as `Match.verdict`."""
        return verdict(self.status, self.name, self.probably)


@dataclass(frozen=True)
class Appearance:
    """One person's unbroken stay in the picture.

    Attributes
    ----------
    status : {"known", "unknown", "not_a_face"}
    name : str, or None unless the face is known
    start, end : float
        When the first frame begins, and the last one ends.
    first_frame, last_frame : int
    distance : float
        The median of the votes that agree. Infinite if the model has nobody.
    stranger_rate : float, or None if the model is not calibrated
        The median of the same votes.
    probably : str, or None unless the face is unknown and most votes come close to one person
    """

    status: Status
    name: str | None
    start: float
    end: float
    first_frame: int
    last_frame: int
    distance: float
    stranger_rate: float | None = None
    probably: str | None = None

    @property
    def verdict(self) -> str:
        """In plain words, as `Match.verdict`."""
        return verdict(self.status, self.name, self.probably)

    def to_dict(self) -> dict[str, Any]:
        """The appearance as the command line prints it in JSON and CSV."""
        return asdict(self) | {"distance": finite_or_none(self.distance)}


@dataclass(frozen=True)
class Event:
    """The start or the end of a visit, told while the watching goes on.

    Attributes
    ----------
    event : {"arrive", "leave"}
    time : float
        When it happened. An arrival is told within two seconds, a departure after the cooldown.
    track : int
        Counts the arrivals from 1. A departure has the number of its arrival.
    status : {"known", "unknown"}
    name : str, or None unless the face is known
    box : (x, y, width, height) where the face was first seen, or last
    snapshot : str, or None unless snapshots are kept
        The path of the best picture so far.
    at : str
        The local time at which that frame was watched, in ISO 8601 with its offset from UTC.
    """

    event: Literal["arrive", "leave"]
    time: float
    track: int
    status: Status
    name: str | None
    box: PixelBox
    snapshot: str | None
    at: str

    def to_dict(self) -> dict[str, Any]:
        """The event as the command line prints it."""
        return asdict(self)


@dataclass(frozen=True)
class Viewing:
    """All that was seen, however the watching ended.

    Attributes
    ----------
    appearances : tuple of Appearance
        In the order in which they start.
    frames : int
    seconds : float
        How much of the video was watched. Frames that a live source dropped are not counted.
    ending : {"finished", "interrupted", "failed"}
    error : str, or None unless it failed
    """

    appearances: tuple[Appearance, ...]
    frames: int
    seconds: float
    ending: Ending
    error: str | None

    def to_dict(self) -> dict[str, Any]:
        """The viewing as the command line prints it in JSON."""
        return asdict(self) | {"appearances": [each.to_dict() for each in self.appearances]}
