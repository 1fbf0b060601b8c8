"""From a picture to framed faces: the one path that training and recognition share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.io.images import Picture
from eigenfaces.vision.alignment import Placement, cut_out, fit_whole, template_for
from eigenfaces.vision.crops import looks_like_crop
from eigenfaces.vision.detection import Detection, Detector, get_detector, main_face

DETECTORS = ("auto", "none", "yunet", "cascade")
PICTURE_SIDE = 1600  # photos are shrunk to this as they are decoded
_SMALLEST_SIDE, _LARGEST_SIDE = 4, 1024


@dataclass(frozen=True)
class Framing:
    """How a model's faces were framed.

    Attributes
    ----------
    detector : {"none", "yunet", "cascade"}
        "none" means that they were ready-made crops, used whole.
    shape : (height, width) of a framed face
    crop_shape : (height, width) that the ready-made crops mostly had, or None for photos
    """

    detector: str
    shape: tuple[int, int]
    crop_shape: tuple[int, int] | None = None

    @property
    def from_crops(self) -> bool:
        """Whether the faces were used whole."""
        return self.detector == "none"


@dataclass(frozen=True, eq=False)
class FramedFace:
    """A face cut from a picture.

    Attributes
    ----------
    image : uint8 array of shape (height, width)
    box : (x, y, width, height) in the upright original picture
    """

    image: np.ndarray
    box: tuple[int, int, int, int]


class Framer:
    """Frames new pictures as a model's faces were framed.

    Parameters
    ----------
    framing : Framing
    detector : {"auto", "none", "yunet", "cascade"}
        "auto" follows `framing`. "none" uses every picture whole.
    mean_face : array of shape (height, width), optional
        Of ready-made crops, to show where their eyes and mouths lie.
    misfit : callable, optional
        Scores frames of shape (n_frames, height, width). Crops follow no rule that landmarks could
        repeat, so a face from a photo is moved about until its score is least.
    """

    def __init__(
        self,
        framing: Framing,
        detector: str = "auto",
        *,
        mean_face: np.ndarray | None = None,
        misfit: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        check_detector(detector)
        self.framing = framing
        self._choice = (
            "cascade" if (detector, framing.detector) == ("auto", "cascade") else detector
        )
        self._mean_face = mean_face
        self._misfit = misfit if framing.from_crops else None

    @property
    def detector(self) -> Detector:
        """What finds the faces in photos."""
        return get_detector(self._choice)

    def faces(self, picture: Picture) -> list[FramedFace]:
        """Every face in the picture, largest first."""
        if self.uses_whole(picture):
            return [self._whole(picture)]
        return [self.align(picture, found) for found in self.detector.detect(picture.grey)]

    def main_face(self, picture: Picture) -> FramedFace | None:
        """The face that the picture is about, by size and centrality, if it has any."""
        if self.uses_whole(picture):
            return self._whole(picture)
        found = main_face(self.detector.detect(picture.grey), picture.grey.shape)
        return self.align(picture, found) if found else None

    def uses_whole(self, picture: Picture) -> bool:
        """Whether the picture is taken as a ready-made crop."""
        if self._choice == "none":
            return True
        if not self.framing.from_crops:
            return False
        known_shape = picture.shape in (self.framing.shape, self.framing.crop_shape)
        return known_shape or looks_like_crop(picture.grey, picture.shape)

    def align(self, picture: Picture, found: Detection) -> FramedFace:
        """Frame one detected face by its landmarks."""
        placement = Placement.matching(self._template, found.landmarks)
        if self._misfit:
            placement = self._search(picture.grey, placement, self._misfit)
        image = cut_out(picture.grey, [placement], self.framing.shape)[0]
        return FramedFace(image, box_in_original(picture, found))

    def _whole(self, picture: Picture) -> FramedFace:
        height, width = picture.shape
        return FramedFace(fit_whole(picture.grey, self.framing.shape), (0, 0, width, height))

    def _search(
        self, grey: np.ndarray, best: Placement, misfit: Callable[[np.ndarray], np.ndarray]
    ) -> Placement:
        """Try shifts and scales, in ever finer steps, upright and as the landmarks lean."""
        width = self.framing.shape[1]
        starts = [best, Placement(best.centre, abs(best.step))]
        for reach in (0.06, 0.04, 0.02, 0.01):
            nearby = [
                start.moved(reach * width * complex(across, down), 1 + reach * scale)
                for start, across, down, scale in product(starts, *[(0, -1, 1)] * 3)
            ]
            best = nearby[int(np.argmin(misfit(cut_out(grey, nearby, self.framing.shape))))]
            starts = [best]
        return best

    @cached_property
    def _template(self) -> np.ndarray:
        """Where the landmarks lie in the model's faces, from their centre."""
        shape = self.framing.shape
        if not self.framing.from_crops:
            return template_for(shape)
        if self._mean_face is not None:
            enlarge = max(1, round(112 / shape[0]))
            height, width = shape[0] * enlarge, shape[1] * enlarge
            mean_face = np.clip(self._mean_face, 0, 255).astype(np.uint8)
            if found := self.detector.detect(fit_whole(mean_face, (height, width))):
                points = found[0].landmarks @ np.array([1, 1j])
                return (points - complex(width - 1, height - 1) / 2) / enlarge
        return template_for(shape, zoom=1)


def box_in_original(picture: Picture, found: Detection) -> tuple[int, int, int, int]:
    """A detection's (x, y, width, height) in whole pixels of the original, within its edges."""
    x, y, w, h = (value * picture.scale for value in found.box)
    height, width = picture.shape
    left, right = (min(max(round(edge), 0), width) for edge in (x, x + w))
    top, bottom = (min(max(round(edge), 0), height) for edge in (y, y + h))
    return left, top, right - left, bottom - top


def check_detector(name: str) -> None:
    """Refuse a name that is not in `DETECTORS`."""
    if name not in DETECTORS:
        raise InputError(f"detector must be one of {', '.join(DETECTORS)}, not {name!r}")


def check_shape(shape: tuple[int, int]) -> tuple[int, int]:
    """Return a (height, width) for framed faces as plain integers, or refuse it."""
    sides = np.asarray(shape)
    whole = sides.shape == (2,) and sides.dtype.kind in "iu"
    if not (whole and sides.min() >= _SMALLEST_SIDE and sides.max() <= _LARGEST_SIDE):
        raise InputError(
            f"a face's height and width must be whole numbers from {_SMALLEST_SIDE} to "
            f"{_LARGEST_SIDE}, not {shape!r}; 112 by 92 works well"
        )
    return int(sides[0]), int(sides[1])
