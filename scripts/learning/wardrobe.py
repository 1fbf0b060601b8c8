"""Drawn disguises. Each is made by lot, and can then be put on any number of aligned faces."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from eigenfaces.features.gabor import SHAPE

Disguise = Callable[[np.ndarray, Generator], np.ndarray]

# From between the eyes, in the aligned face's pixels. The eyes are at x = -19 and 19.
_Y, _X = np.indices(SHAPE) - np.array([50, 45.5]).reshape(2, 1, 1)


def sunglasses(random: Generator) -> Disguise:
    """Two lenses or one band, with or without a bridge and arms."""
    width, height, drop = random.uniform((10, 6, -3), (22, 17, 5))
    apart = random.uniform(17, 23)
    if random.random() < 0.15:
        width, apart = random.uniform(30, 50), 0
    cover = _blob((np.abs(_X) - apart) / width, (_Y - drop) / height, random)
    bar = np.abs(_Y - drop + random.uniform(0, 0.7) * height) < random.uniform(0.7, 3)
    cover |= bar & (np.abs(_X) < random.choice([0, 19, 19, 46]))
    grey = random.uniform(0, 60 if random.random() < 0.85 else 255)
    return _worn(cover * min(random.uniform(0.7, 2), 1), grey)


def mask(random: Generator) -> Disguise:
    """Or a scarf, from the nose or the lip down, with or without straps."""
    top, width, height = random.uniform((5, 24, 17), (28, 54, 38))
    peak = random.choice([0, random.uniform(0, 0.4)]) * np.abs(_X) * (top + height > _Y)
    cover = _blob(np.abs(_X) / width, (_Y - top - height - peak) / height, random)
    if random.random() < 0.3:
        strap = _Y - top - 8 + random.uniform(0.2, 1.2) * (np.abs(_X) - width + 8)
        cover |= (np.abs(strap) < 1.2) & (np.abs(_X) > width - 10)
    return _worn(cover, _cloth(random.uniform(random.choice([0, 0, 160]), 255), random))


def hat(random: Generator) -> Disguise:
    """Down to the hair or to the eyes, straight or curved, with or without a brim."""
    edge = random.uniform(-32, -6) + random.choice([0, 1, 1]) * random.normal(0, 9) * (_X / 46) ** 2
    brim = edge - random.uniform(3, 20) < _Y
    cover = (edge > _Y) & (brim | (np.abs(_X) < random.uniform(32, 70)))
    grey = _cloth(random.uniform(0, random.choice([80, 255])), random)
    return _worn(cover, grey + brim * random.choice([0, random.normal(0, 40)]))


def blur(random: Generator) -> Disguise:
    """Soft, out of focus, shaken, or enlarged from a few pixels."""
    size, kind = random.uniform(1.5, 9), random.integers(5)
    y, x = (np.indices((41, 41)) - 20) / size
    along = (x + 1j * y) * np.exp(1j * random.uniform(0, np.pi))
    soft, disc = np.exp(-(x**2 + y**2) / 2), np.hypot(x, y) < 1.5
    streak = (np.abs(along.real) < 1.5) & (np.abs(along.imag) < 1 / size)
    kernel = (soft, soft, disc, streak, soft)[kind].astype(np.float32)
    enlarging = int(random.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR]))

    def wear(face: np.ndarray, random: Generator) -> np.ndarray:
        if kind < 4:
            return cv2.filter2D(face, -1, kernel / kernel.sum())
        zoom = random.uniform(0.6, 0.75) / size
        small = cv2.resize(face, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        return cv2.resize(small, SHAPE[::-1], interpolation=enlarging)

    return wear


def _blob(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    """About the unit circle: round or square, and more or less slanted and dented."""
    power, unevenness = random.choice([2, 2, 3, 12]), random.choice([0, 0.05, 0.12])
    y = y + random.normal(0, 2 * unevenness) * x
    waves = np.arange(2, 6)
    phases = np.arctan2(y, x)[..., np.newaxis] * waves + random.uniform(0, 2 * np.pi, len(waves))
    radius = 1 + np.cos(phases) @ random.normal(0, 2 * unevenness / waves)
    return (np.abs(x) ** power + np.abs(y) ** power) ** (1 / power) < radius


def _cloth(grey: float, random: Generator) -> np.ndarray:
    """Plain, pleated, striped or checked."""
    across, down, slant = random.uniform((0.2, 0.3, -1), (1, 1.3, 1))
    pleats = np.sin(down * _Y) ** 3
    patterns = pleats, np.sign(np.sin(down * _Y + slant * _X)), pleats * np.cos(across * _X)
    return grey + patterns[random.integers(3)] * random.choice([0, 0, 0, 10, 30, 90])


def _worn(opacity: np.ndarray, grey: np.ndarray | float) -> Disguise:
    """It sits a little differently on everyone."""
    layers = np.dstack([opacity, opacity * np.clip(grey, 0, 255)]).astype(np.float32)

    def wear(face: np.ndarray, random: Generator) -> np.ndarray:
        move = cv2.getRotationMatrix2D((45.5, 50), random.normal(0, 2), random.normal(1, 0.03))
        move = move + np.outer(random.normal(0, 1, 2), (0, 0, 1))
        moved = cv2.warpAffine(layers, move, SHAPE[::-1], borderMode=cv2.BORDER_REPLICATE)
        return np.rint(face * (1 - moved[..., 0]) + moved[..., 1]).astype(np.uint8)

    return wear


KINDS = sunglasses, mask, hat, blur, blur  # only blur leaves no band of the face as it was
