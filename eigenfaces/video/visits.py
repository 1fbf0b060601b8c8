"""A visit is one person's call: all their appearances, until they stay away for long enough."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np
from PIL import Image

from eigenfaces.io.boxes import PixelBox
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.video.voting import Identity, Vote

_RECENT = 300  # frames; more than go by while a face is in doubt
_LOOKS = 4  # faces of a stay that are compared; a visit keeps up to twice as many
# The share of pairs of strangers that pass for one. It is stricter than `verify`, as the best of
# several pairs counts, and a caller who rings no bell is worse than one who rings twice.
_FALSE_MATCH_RATE = 0.003


@dataclass(eq=False)
class Look:
    """An aligned face, which is weighed only if it has to be compared."""

    face: np.ndarray
    weights: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """A face in one frame. Without snapshots, it has no picture."""

    vote: Vote
    at: datetime
    box: PixelBox
    look: Look
    picture: Image.Image | None
    quality: float


@dataclass(eq=False)
class Visit:
    """One whose arrival has been told."""

    number: int
    identity: Identity
    path: Path | None
    last: Sample
    best: Sample
    looks: list[Look] = field(default_factory=list)
    saved: bool = False
    _frames: deque[int] = field(default_factory=lambda: deque(maxlen=_RECENT))
    _spacing: float = 0.25  # seconds between looks, which grows so that they span the visit
    _due: float = 0

    @property
    def name(self) -> str | None:
        """Whose it is, if they are known."""
        return self.identity[1]

    def is_beside(self, samples: Sequence[Sample]) -> bool:
        """Whether its face was in any of the same frames, and so is someone else's."""
        return not {sample.vote.frame for sample in samples}.isdisjoint(self._frames)

    def extend(self, samples: Sequence[Sample]) -> None:
        """A picture that was itself recognised beats any that only borrows the name."""
        self.last = max(self.last, samples[-1], key=lambda sample: sample.vote.frame)
        self.best = max(
            self.best, *samples, key=lambda s: (s.vote.identity == self.identity, s.quality)
        )
        for sample in samples:
            self._frames.append(sample.vote.frame)
            if sample.vote.start >= self._due and sample.look not in self.looks:
                if len(self.looks) == 2 * _LOOKS:
                    self.looks, self._spacing = self.looks[::2], 2 * self._spacing
                self.looks.append(sample.look)
                self._due = sample.vote.start + self._spacing


def likest(model: Recognizer, visits: Sequence[Visit], samples: Sequence[Sample]) -> Visit | None:
    """The visit whose face this is, by verification, if any."""
    looks = list(dict.fromkeys(sample.look for sample in samples))
    looks = looks[:: -(-len(looks) // _LOOKS)]
    margins = {visit: _margin(model, visit.looks, looks) for visit in visits}
    return max(
        (each for each in visits if margins[each] > 0), key=margins.__getitem__, default=None
    )


def _margin(model: Recognizer, firsts: list[Look], seconds: list[Look]) -> float:
    """By how much the likest pair passes for one person."""
    for look in firsts + seconds:
        if look.weights is None:
            look.weights = model.weigh(look.face[np.newaxis])[model.recipe.verified, 0]
    pairs = np.array([(first.weights, second.weights) for first in firsts for second in seconds])
    distances, scores = model.gallery.compare(pairs[:, 0].T, pairs[:, 1].T)
    if impostors := model.calibration.pair_impostors:
        return float(scores.max() - impostors.score_at(_FALSE_MATCH_RATE))
    return float(model.calibration.verify_threshold - distances.min())
