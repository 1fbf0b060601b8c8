"""What a model answers, and the one rule that turns a distance into a status."""

import math
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from eigenfaces.io.boxes import PixelBox

Status: TypeAlias = Literal["known", "unknown", "not_a_face"]
Decision: TypeAlias = Literal["enrolled", "rejected", "dismissed"]
PROBABLE_RATE = 0.1


def decide(distance: float, threshold: float, is_face: bool) -> Status:
    """Recognition, verification, evaluation, video and the page all end here."""
    if not is_face:
        return "not_a_face"
    return "known" if distance < threshold else "unknown"


def is_probable(status: Status, stranger_rate: float | None) -> bool:
    """Whether a face that is not accepted still comes closer than most strangers do."""
    return status == "unknown" and stranger_rate is not None and stranger_rate <= PROBABLE_RATE


@dataclass(frozen=True)
class Candidate:
    """An enrolled person, the distance to them, and their nearest face's gallery index."""

    name: str
    distance: float
    index: int


@dataclass(frozen=True)
class Match:
    """The answer for one face.

    Attributes
    ----------
    status : {"known", "unknown", "not_a_face"}
        "known" if it looks like a face and `distance < threshold`.
    name : str, or None unless the face is known
    distance : float
        To the nearest person. Lower is closer. Infinite if nobody is enrolled.
    threshold : float
        The one that applied to this face.
    box : (x, y, width, height) in the upright photo
    candidates : tuple of Candidate
        Distinct people, nearest first, whatever the status. But an enrolled face's own person is
        first, and those in `is_not` are last.
    face : uint8 array of shape (height, width)
        The aligned face that was matched.
    stranger_rate : float or None
        The share of strangers expected to come at least this close. None if uncalibrated.
    probably : str or None
        The nearest name, if the face is unknown but at most a tenth of strangers come so close.
    decision : {"enrolled", "rejected", "dismissed"} or None
        A user's word, if that settled the answer: this very face is enrolled as the first
        candidate, or rejected as them, or dismissed as nobody. The threshold is moved to agree.
    is_not : tuple of str
        Whom the face was rejected as.
    key : str
        What the face is known again by, if it came from a photo.
    """

    status: Status
    name: str | None
    distance: float
    threshold: float
    box: PixelBox
    candidates: tuple[Candidate, ...]
    face: np.ndarray = field(repr=False, compare=False)
    stranger_rate: float | None = None
    probably: str | None = None
    decision: Decision | None = None
    is_not: tuple[str, ...] = ()
    key: str = field(default="", repr=False, compare=False)

    @property
    def verdict(self) -> str:
        """The answer in plain words."""
        return verdict(self.status, self.name, self.probably)

    @property
    def users_word(self) -> str:
        """What a user has said of this very face, in plain words, or "" if nothing."""
        if self.decision == "enrolled":
            return "this very face is enrolled"
        if self.decision == "dismissed":
            return "you dismissed this face as nobody"
        return f"you rejected this face as {' and '.join(self.is_not)}" if self.is_not else ""

    @property
    def ruled_out(self) -> bool:
        """Whether a user has said that this face is not its first candidate."""
        return self.decision in ("rejected", "dismissed")

    @property
    def search_order(self) -> float:
        """A search lists faces by distance, but those that are ruled out last."""
        return sys.float_info.max if self.ruled_out else self.distance

    def to_dict(self) -> dict[str, Any]:
        """The match as the command line prints it in JSON."""
        return {
            "box": list(self.box),
            "status": self.status,
            "name": self.name,
            "distance": finite_or_none(self.distance),
            "threshold": finite_or_none(self.threshold),
            "candidates": [{"name": c.name, "distance": c.distance} for c in self.candidates],
            "stranger_rate": self.stranger_rate,
            "probably": self.probably,
            "decision": self.decision,
            "is_not": list(self.is_not),
        }


@dataclass(frozen=True)
class Verification:
    """Whether two photos show one person: they do if both are faces and `distance < threshold`.

    `probably` says that they are not accepted, but at most a tenth of strangers come so close.
    """

    same: bool
    distance: float
    threshold: float
    stranger_rate: float | None = None
    probably: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The answer as the command line prints it in JSON."""
        return asdict(self) | {"threshold": finite_or_none(self.threshold)}


@dataclass(frozen=True, eq=False)
class Explanation:
    """The pictures behind a match, each of shape (height, width).

    Attributes
    ----------
    match : Match
        Its `face` is the probe.
    reconstruction : float64 array
        The probe as the eigenfaces rebuild it, about 0..255.
    residual : float64 array
        The probe less its reconstruction.
    neighbours : tuple of uint8 arrays
        The nearest face of each candidate.
    """

    match: Match
    reconstruction: np.ndarray
    residual: np.ndarray
    neighbours: tuple[np.ndarray, ...]

    @property
    def distance_from_space(self) -> float:
        """The length of the residual."""
        return float(np.linalg.norm(self.residual))


@dataclass(frozen=True)
class Doubt:
    """Why a photo may not belong, as a sentence, and whom it resembles, if anyone."""

    sentence: str
    looks_like: str | None = None


@dataclass(frozen=True)
class EnrolledPhoto:
    """One face of the gallery.

    Attributes
    ----------
    id : str
        Short, and the same whatever else changes in the gallery.
    name : str
    path : Path
        Where it came from. The model does not need the file.
    doubt : str or None
        Why it may not belong under this name, as a sentence.
    index : int
        Its place in `model.faces`, which a change may shift.
    looks_like : str or None
        Whom a doubted photo resembles.
    """

    id: str
    name: str
    path: Path
    doubt: str | None
    index: int
    looks_like: str | None = None

    def to_dict(self) -> dict[str, str | None]:
        """The entry as the command line prints it in JSON."""
        return {"id": self.id, "name": self.name, "path": str(self.path), "doubt": self.doubt}


def verdict(status: Status, name: str | None, probably: str | None) -> str:
    """An answer in plain words: "Ada", "probably Ada", "unknown" or "not a face"."""
    return name or (f"probably {probably}" if probably else status.replace("_", " "))


def finite_or_none(value: float | None) -> float | None:
    """Strict JSON has no infinity, so "no limit" is null."""
    return value if value is not None and math.isfinite(value) else None
