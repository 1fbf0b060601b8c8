"""What a video file, a stream and a camera have in common: frames, each with its time."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import numpy as np

USUAL_RATE = Fraction(25)  # frames a second, for footage that does not say


@dataclass(frozen=True, eq=False)
class Frame:
    """One upright picture: uint8 RGB of shape (height, width, 3), shown from start to end."""

    pixels: np.ndarray
    start: float
    end: float


class Footage(Protocol):
    """An open video.

    Attributes
    ----------
    rate : Fraction
        The frames a second that it claims. Only the frames' own times can be trusted.
    seconds : float, or None if its length is not known
    """

    rate: Fraction
    seconds: float | None

    def frames(self) -> Iterator[Frame | None]:
        """Yield the frames in order, and None every so often while the picture is lost.

        If the video is broken, raise ImageError after the last.
        """

    def close(self) -> None:
        """Let go of the source."""
