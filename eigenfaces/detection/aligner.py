"""From a picture to aligned faces: the one path that training and recognition share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenfaces.detection.crop_style import CropStyle, upright_placement
from eigenfaces.detection.crops import looks_like_crop
from eigenfaces.detection.detectors import Detector, get_detector
from eigenfaces.detection.results import Detection, main_face, prominence
from eigenfaces.detection.search import search, what_is_tried
from eigenfaces.detection.template import fit_whole, template_for
from eigenfaces.detection.warping import Placement, cut_out
from eigenfaces.errors import InputError
from eigenfaces.io.boxes import PixelBox
from eigenfaces.io.images import Picture

DETECTORS = ("auto", "none", "yunet", "cascade")
PICTURE_SIDE = 1600  # photos are shrunk to this as they are decoded
_SMALLEST_SIDE, _LARGEST_SIDE = 4, 1024


@dataclass(frozen=True)
class Alignment:
    """How a model's faces were aligned.

    Attributes
    ----------
    detector : {"none", "yunet", "cascade"}
        "none" means that they were ready-made crops, used whole.
    shape : (height, width) of an aligned face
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
class AlignedFace:
    """A face cut from a picture.

    Attributes
    ----------
    image : uint8 array of shape (height, width)
    box : (x, y, width, height) in the upright original picture
    detected : bool
        Whether a detector found it, or the picture was taken as a ready-made crop.
    prominence : float
        Highest for the face that the picture is about.
    weights : float32 array of shape (n_components,), or None
        In the shipped face space, if a scan weighed it.
    key : str
        What the face is known again by, if a scan found it. See `faces.keys`.
    is_face : bool or None
        What the face classifier says, if a scan weighed it.
    """

    image: np.ndarray
    box: PixelBox
    detected: bool = False
    prominence: float = 0.0
    weights: np.ndarray | None = None
    key: str = ""
    is_face: bool | None = None


class Aligner:
    """Aligns new pictures as a model's faces were aligned.

    Parameters
    ----------
    alignment : Alignment
    detector : {"auto", "none", "yunet", "cascade"}
        "auto" follows `alignment`. "none" uses every picture whole.
    crops : callable, optional
        Fetches some of the model's ready-made crops, as uint8 (n_samples, height, width), so
        that a face from a photo can be aligned as they are.
    download : bool
        Whether "auto" may download YuNet.
    """

    def __init__(
        self,
        alignment: Alignment,
        detector: str = "auto",
        *,
        crops: Callable[[], np.ndarray] | None = None,
        download: bool = True,
    ) -> None:
        check_detector(detector)
        self.alignment = alignment
        self._choice = (
            "cascade" if (detector, alignment.detector) == ("auto", "cascade") else detector
        )
        self._crops = crops if alignment.from_crops else None
        self._download = download

    @property
    def detector(self) -> Detector:
        """What finds the faces in photos."""
        return get_detector(self._choice, download=self._download)

    def faces(
        self,
        picture: Picture,
        *,
        thorough: bool = False,
        main_only: bool = False,
        or_whole: bool = False,
    ) -> list[AlignedFace]:
        """Every face in the picture, largest first.

        Parameters
        ----------
        thorough : bool
            Search on after finding some.
        main_only : bool
            Align only the one that the picture is about, by size and centrality.
        or_whole : bool
            If none is found, and the picture seems a crop too tight to detect, use it whole.
        """
        if self.uses_whole(picture):
            return [self._whole(picture)]
        searched, found = search(self.detector, picture, thorough=thorough)
        if or_whole and not found and looks_like_crop(picture.grey, picture.shape):
            return [self._whole(picture)]
        if main_only and (main := main_face(found, searched.grey.shape)):
            found = [main]
        return [self.align(searched, face) for face in found]

    def stamp(self) -> str:
        """Names all that decides which faces are found in a picture, and how they are aligned."""
        from hashlib import sha256

        shape, crop_shape = self.alignment.shape, self.alignment.crop_shape
        name = "none" if self._choice == "none" else self.detector.name
        crops = sha256(self._crops().tobytes()).hexdigest() if self._crops else None
        return f"{name} {shape} {self.alignment.from_crops} {crop_shape} {crops}"

    def tried(self, picture: Picture, *, thorough: bool = False) -> str:
        """What was tried on a picture in which no face was found, in a few words."""
        return what_is_tried(self.detector, picture, thorough=thorough)

    def uses_whole(self, picture: Picture) -> bool:
        """Whether the picture is taken as a ready-made crop."""
        if self._choice == "none":
            return True
        if not self.alignment.from_crops:
            return False
        if picture.shape in (self.alignment.shape, self.alignment.crop_shape):
            return True
        return looks_like_crop(picture.grey, picture.shape, self.alignment.shape)

    def align(self, picture: Picture, found: Detection) -> AlignedFace:
        """Align one detected face by its landmarks."""
        shape, landmarks = self.alignment.shape, found.points
        if self._style:
            placement = self._style.place(picture.grey, landmarks)
        elif self.alignment.from_crops:
            placement = upright_placement(template_for(shape, zoom=1), landmarks)
        else:
            placement = Placement.matching(template_for(shape), landmarks)
        image = cut_out(picture.grey, [placement], shape)[0]
        box = box_in_original(picture, found)
        return AlignedFace(image, box, True, prominence(found, picture.grey.shape))

    def _whole(self, picture: Picture) -> AlignedFace:
        height, width = picture.shape
        image = fit_whole(picture.grey, self.alignment.shape)
        return AlignedFace(image, (0, 0, width, height))

    @cached_property
    def _style(self) -> CropStyle | None:
        return CropStyle(self._crops(), self.detector) if self._crops else None


def box_in_original(picture: Picture, found: Detection) -> PixelBox:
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
    """Return a (height, width) for aligned faces as plain integers, or refuse it."""
    sides = np.asarray(shape)
    whole = sides.shape == (2,) and sides.dtype.kind in "iu"
    if not (whole and sides.min() >= _SMALLEST_SIDE and sides.max() <= _LARGEST_SIDE):
        raise InputError(
            f"a face's height and width must be whole numbers from {_SMALLEST_SIDE} to "
            f"{_LARGEST_SIDE}, not {shape!r}; 112 by 92 works well"
        )
    return int(sides[0]), int(sides[1])
