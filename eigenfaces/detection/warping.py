"""Shift, scale and turn pictures, never stretching them. Detection and alignment both warp by this.

A point (x, y) is the complex number x + iy, with pixel centres at whole numbers, so such a move is
one multiplication and one sum. OpenCV is imported only when pixels are moved.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Grey: TypeAlias = "NDArray[np.uint8]"
Points: TypeAlias = "NDArray[np.complexfloating]"

HALF_PIXEL = 0.5 + 0.5j  # from a pixel's corner to its centre


@dataclass(frozen=True)
class Placement:
    """Where a frame lies in a picture: its point p is the picture's `centre + step * p`.

    Points of the frame are measured in its pixels from its middle.
    """

    centre: complex
    step: complex

    @classmethod
    def matching(cls, template: Points, points: Points) -> Placement:
        """The least-squares fit of points of the frame to points of the picture."""
        centred = template - template.mean()
        step = complex(np.vdot(centred, points) / np.vdot(centred, centred))
        return cls(complex(points.mean() - step * template.mean()), step)

    def in_picture(self, points: Any) -> Any:
        """Where a point of the frame, or an array of them, lies in the picture."""
        return self.centre + self.step * points

    def moved(self, shift: complex = 0, factor: complex = 1) -> Placement:
        """Shift the frame by some of its own pixels, then scale or turn it."""
        return Placement(self.in_picture(shift), self.step * factor)


def middle(shape: tuple[int, ...]) -> complex:
    """The middle of a picture of this (height, width)."""
    return complex(shape[1], shape[0]) / 2 - HALF_PIXEL


def resized(grey: Grey, zoom: float, *, rough: bool = False) -> Grey:
    """The picture `zoom` times as large, and at least a pixel each way.

    Shrinking averages pixels. `rough` only interpolates, far quicker, while that skips none.
    """
    import cv2

    zoom_y, zoom_x = (max(zoom, 1 / side) for side in grey.shape)
    method = cv2.INTER_AREA if zoom < (0.5 if rough else 1) else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(grey, None, fx=zoom_x, fy=zoom_y, interpolation=method), np.uint8)


def cut_out(grey: Grey, placements: Sequence[Placement], shape: tuple[int, int]) -> Grey:
    """The frames at placements near one another, (n_frames, height, width). Edges are repeated."""
    import cv2

    # Interpolation alone would skip pixels of a large face, so shrink its surroundings first.
    centre, size = placements[0].centre, abs(placements[0].step)
    reach = size * max(shape)
    left = int(min(max(centre.real - reach, 0), grey.shape[1] - 1))
    top = int(min(max(centre.imag - reach, 0), grey.shape[0] - 1))
    patch = grey[top : top + int(2 * reach) + 2, left : left + int(2 * reach) + 2]
    shrink = min(max(size, 1), *patch.shape)
    patch = resized(patch, 1 / shrink)
    frames = np.empty((len(placements), *shape), np.uint8)
    for index, placement in enumerate(placements):
        step = placement.step / shrink
        corner = (placement.in_picture(-middle(shape)) - complex(left, top) + HALF_PIXEL) / shrink
        corner -= HALF_PIXEL
        frames[index] = cv2.warpAffine(
            patch,
            np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]),
            shape[::-1],
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
    return frames
