"""Spoiled copies of a photo. The face space is taught to see the same person in all of them."""

import cv2
import numpy as np
from numpy.random import Generator

from eigenfaces.detection.landmarks import fit_landmarks
from eigenfaces.detection.template import template_for
from eigenfaces.detection.warping import Placement
from eigenfaces.features.gabor import SHAPE
from eigenfaces.features.pose import movements
from learning.photos import Photo

_Y, _X = np.indices(SHAPE) - (np.array(SHAPE)[:, np.newaxis, np.newaxis] - 1) / 2


def badly_lit(photo: Photo, random: Generator) -> np.ndarray:
    """Under one hard light, with the shadows of the head and nose; at times cut at the eyes."""
    face, points = photo.aligned(random, 0.2)
    x, y = _X - points[2].real, _Y - points[2].imag + 16
    sockets = np.exp(-(((np.abs(_X) - 19) / 11) ** 2 + ((_Y + 6) / 7) ** 2) / 2)
    depth = 20 * (movements(x, y)[3] - 0.3 * sockets)
    slant, side = random.uniform(0.4, 1.6), random.uniform(0, 2 * np.pi)
    right, down = np.cos(side), 0.7 * np.sin(side)
    slope_y, slope_x = np.gradient(depth)
    facing = np.cos(slant) - np.sin(slant) * (slope_x * right + slope_y * down)
    light = np.clip(facing / np.sqrt(1 + slope_x**2 + slope_y**2), 0, 1)
    for step in range(3, 30, 3):  # whatever stands between a point and the lamp shades it
        nearer = np.roll(depth, (-round(step * down), -round(step * right)), (0, 1))
        light *= nearer < depth + step / np.tan(min(slant, 1.45)) + 0.5
    light = cv2.GaussianBlur(light, (0, 0), random.uniform(0.6, 2.5)) + random.uniform(0.03, 0.3)
    lit = _noisy(face * light * random.uniform(0.7, 1.5), random.uniform(0, 1.5), random)
    if random.random() < 0.25:
        width, top = int(random.uniform(29, 36)), int(random.uniform(26, 36))
        return np.asarray(cv2.resize(lit[top:105, 46 - width : 46 + width], SHAPE[::-1]))
    return lit


def badly_taken(photo: Photo, random: Generator) -> np.ndarray:
    """Small, soft or grainy, and aligned by the cascade or cut loosely by someone else."""
    photo = photo.degraded(random)
    assert photo.points is not None
    if random.random() < 0.5:
        template = template_for(SHAPE)
        place = Placement.matching(template, photo.points)
        window = place.moved(complex(*random.normal(0, 2.5, 2)), np.exp(random.normal(0, 0.05)))
        found = fit_landmarks(photo.grey, window.in_picture(template))[0]
        face = Photo(photo.grey, found).aligned(random, 0)[0]
    else:
        face = photo.aligned(random, 0.6)[0]
    soft = cv2.GaussianBlur(face, (0, 0), np.exp(random.uniform(-1, 1.3)))
    curved = 255 * (soft / 255) ** np.exp(random.normal(0, 0.3))
    return _noisy(curved, random.exponential(2), random)


def occluded(photo: Photo, random: Generator) -> np.ndarray:
    """Behind a hat, glasses, a mask or anything else."""
    face = photo.aligned(random, 0.1)[0]
    x, y = (np.array([46, 50]) + random.normal(0, 2, 2)).astype(int).tolist()
    grey, size, kind = random.uniform(0, 255), random.uniform(0.85, 1.2), random.integers(6)
    cover = np.zeros(SHAPE, np.uint8)
    if kind == 0:
        cover[: int(y - 15 * size)] = 1
    elif kind in (1, 2):  # sunglasses, or only a frame
        lens, thickness = (int(16 * size), int(11 * size)), -1 if kind == 1 else 2
        for side in (-19, 19):
            cv2.ellipse(cover, (x + side, y + 1), lens, 0, 0, 360, (1,), thickness)
        cv2.line(cover, (x - 4, y - 3), (x + 4, y - 3), (1,), 2)
        grey /= 4
    elif kind in (3, 4):
        top, half = y + random.uniform(6, 24), random.uniform(30, 48)
        cheek, jaw = top + random.uniform(0, 10), half * random.uniform(0.7, 1)
        outline = [(0, top), (half, cheek), (jaw, 98), (0, 116), (-jaw, 98), (-half, cheek)]
        cv2.fillPoly(cover, [np.add(outline, (x, 0)).astype(np.int32)], (1,))
    else:
        centre, radii = random.integers((10, 20), (82, 105)), random.integers(8, 32, 2)
        cv2.ellipse(
            cover, centre.tolist(), radii.tolist(), random.uniform(0, 180), 0, 360, (1,), -1
        )
    across, down = random.normal(0, (0.3, 0.6))
    folds = np.sin(across * _X + down * _Y) * random.exponential(20) * (kind > 2)
    return _noisy(np.where(cover, grey + folds, face), 0, random)


SPOILERS = badly_lit, badly_taken, occluded


def _noisy(face: np.ndarray, spread: float, random: Generator) -> np.ndarray:
    return (face + random.normal(0, spread, SHAPE)).clip(0, 255).round().astype(np.uint8)
