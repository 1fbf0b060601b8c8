"""The population's photos, and the many ways in which one of them may be aligned and lit."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from eigenfaces.detection.detectors import get_detector
from eigenfaces.detection.results import main_face
from eigenfaces.detection.template import template_for
from eigenfaces.detection.warping import Placement, cut_out, middle
from eigenfaces.features.gabor import SHAPE
from eigenfaces.features.pose import movements
from eigenfaces.io.collections import find_images
from eigenfaces.io.images import read_image
from eigenfaces.runtime.threads import in_threads

_DOWN, _ACROSS = np.indices(SHAPE) - (np.array(SHAPE)[:, np.newaxis, np.newaxis] - 1) / 2


@dataclass(frozen=True)
class Photo:
    """A grey photo, and its face's five landmarks unless the detector missed it."""

    grey: np.ndarray
    points: np.ndarray | None

    def as_crop(self, random: Generator) -> np.ndarray:
        """The whole photo as a ready-made crop, squeezed or trimmed to shape."""
        trim = random.choice([0, round(0.09 * self.grey.shape[1])])
        kept = self.grey[:, trim : self.grey.shape[1] - trim]
        return cv2.resize(kept, SHAPE[::-1], interpolation=cv2.INTER_AREA)

    def aligned(self, random: Generator, looseness: float) -> tuple[np.ndarray, np.ndarray]:
        """The face, and its landmarks from the frame's middle.

        At looseness 0 it is aligned as a detector would, and at 1 as the makers of crops do:
        nearer or further, off centre, and around the head more than the face.
        """
        assert self.points is not None
        place = Placement.matching(template_for(SHAPE), self.points)
        points = (self.points - place.centre) / place.step
        turn = np.clip((points[2] - points.mean()).real, -10, 10)
        scale = random.uniform(-0.42, 0.3) if random.random() < 0.4 else random.normal(0.1, 0.1)
        shift = complex(*random.normal(0, (5.5, 6))) / np.exp(scale)
        shift += random.random() * (-2.5 * turn if scale > 0 else 40j * (1 - np.exp(scale)))
        place = place.moved(
            looseness * shift, np.exp(looseness * complex(scale, random.normal(0, 0.08)))
        )
        image = cut_out(self.grey, [place], SHAPE)[0]
        return image, (self.points - place.centre) / place.step

    def degraded(self, random: Generator) -> "Photo":
        """The photo shrunk by up to half, and compressed again."""
        assert self.points is not None
        zoom, quality = random.uniform(0.5, 1), int(random.integers(50, 96))
        small = cv2.resize(self.grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        points = (self.points - middle(self.grey.shape)) * zoom + middle(small.shape)
        return Photo(np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)), points)


def find_landmarks(folder: Path) -> dict[str, np.ndarray]:
    """YuNet's landmarks in each photo, or NaN, by its path in the folder, which keeps them."""
    if not (kept := folder / "landmarks.npz").exists():
        paths, detector = (
            find_images(folder / "congress") + find_images(folder / "fairface"),
            get_detector("yunet"),
        )

        def find(path: Path) -> np.ndarray:
            grey = read_image(path).grey
            face = main_face(detector.detect(grey), grey.shape)
            return face.points if face else np.full(5, np.nan, complex)

        names = [path.relative_to(folder).as_posix() for path in paths]
        np.savez(kept, names=names, points=in_threads(find, paths))
    with np.load(kept) as file:
        return dict(zip(file["names"].tolist(), file["points"], strict=True))


def read_photos(folder: Path, kind: str, most: int | None = None) -> list[Photo]:
    """The first photos of "fairface" or "congress"."""
    own = [each for each in find_landmarks(folder).items() if each[0].startswith(kind)][:most]
    return [
        Photo(read_image(folder / name).grey, points if np.isfinite(points).all() else None)
        for name, points in own
    ]


def spoiled(image: np.ndarray, points: np.ndarray, random: Generator) -> np.ndarray:
    """The aligned face, perhaps in a hard side light, partly covered, or out of focus."""
    face = image.astype(np.float32)
    if random.random() < 0.35:
        size = abs(points[1] - points[0]) / 37
        x, y = (_ACROSS - points[2].real) / size, (_DOWN - points[2].imag) / size + 16
        down, across = np.gradient(20 * size * movements(x, y)[3])
        slant, side = random.uniform(0.5, 1.7), random.uniform(0, 2 * np.pi)
        facing = np.cos(slant) + np.sin(slant) * (across * np.cos(side) + 0.7 * down * np.sin(side))
        face *= np.clip(facing / np.sqrt(1 + across**2 + down**2), 0, 1) + random.uniform(
            0.02, 0.15
        )
        face += random.normal(0, random.uniform(0, 1.5), SHAPE)
    if random.random() < 0.08:
        centre = int(46 + points[2].real + random.normal(0, 8)), int(random.uniform(15, 105))
        radii = int(random.uniform(20, 40)), int(random.uniform(8, 25))
        cv2.ellipse(face, centre, radii, 0, 0, 360, (random.uniform(0, 255),), -1)
    if random.random() < 0.3:
        cv2.GaussianBlur(face, (0, 0), random.uniform(0.5, 1.8), face)
    return face.clip(0, 255).astype(np.uint8)
