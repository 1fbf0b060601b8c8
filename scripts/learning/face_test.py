"""Learn to tell faces from other pictures."""

import cv2
import numpy as np
from numpy.random import Generator

from eigenfaces.detection.warping import Placement, cut_out
from eigenfaces.features.face_classifier import edges_of
from eigenfaces.features.gabor import SHAPE

_HIDDEN_UNITS = 96
_PASSES, _BATCH = 16, 128
_DECAY = 2e-4


def learn_face_test(faces: np.ndarray, random: Generator) -> np.ndarray:
    """The `weights` of `face_probabilities`, by logistic regression with one hidden layer."""
    others = np.array([_not_a_face(faces, random) for _ in range(len(faces))])
    both = faces, faces[:, :, ::-1], others, others[:, :, ::-1]
    edges = np.vstack([edges_of(part) for each in both for part in np.array_split(each, 100)])
    edges = np.column_stack([edges, np.ones(len(edges), np.float32)])
    is_face = np.arange(len(edges)) < 2 * len(faces)
    test = random.normal(0, 0.03, (edges.shape[1] + 1, _HIDDEN_UNITS)).astype(np.float32)
    momentum, energy = np.zeros_like(test), np.zeros_like(test)
    for rate in np.linspace(2e-3, 0, _PASSES * len(edges) // _BATCH):  # Adam, slowing to a stop
        chosen = random.integers(len(edges), size=_BATCH)
        # A fifth of the edges is hidden each time, so that no few of them decide.
        seen = edges[chosen] * (random.random((_BATCH, edges.shape[1]), np.float32) > 0.2) / 0.8
        found = np.maximum(seen @ test[:-1], 0)
        errors = ((1 + np.tanh(found @ test[-1] / 2)) / 2 - is_face[chosen]) / _BATCH
        slope = np.vstack([seen.T @ (np.outer(errors, test[-1]) * (found > 0)), errors @ found])
        slope += _DECAY * test
        momentum += 0.1 * (slope - momentum)
        energy += 0.01 * (slope**2 - energy)
        test -= rate * momentum / (np.sqrt(energy) + 1e-7)
    return np.where(np.abs(test) < 1e-6, 0, test).astype(np.float32)  # denormals are slow


def _not_a_face(faces: np.ndarray, random: Generator) -> np.ndarray:
    """A scrap of a photo, a texture, a regular pattern, or a heap of shapes."""
    kind = random.random()
    if kind < 0.25:
        centre = complex(random.uniform(20, 70), random.uniform(20, 90))
        step = random.uniform(0.2, 0.9) * np.exp(1j * random.uniform(0.9, 2 * np.pi - 0.9))
        return cut_out(faces[random.integers(len(faces))], [Placement(centre, step)], SHAPE)[0]
    picture = (_texture if kind < 0.4 else _pattern if kind < 0.55 else _shapes)(random)
    if random.random() < 0.3:
        picture = (picture + picture[:, ::-1]) / 2
    picture = cv2.GaussianBlur(picture, (0, 0), np.exp(random.uniform(-1.5, 1.2)))
    return picture.clip(0, 255).astype(np.uint8)


def _blotches(count: int, random: Generator) -> np.ndarray:
    return cv2.resize(
        random.normal(size=(count, count)), SHAPE[::-1], interpolation=cv2.INTER_CUBIC
    )


def _texture(random: Generator) -> np.ndarray:
    slope = random.uniform(-1, 1.5)
    waves = np.sum([_blotches(count, random) / count**slope for count in (3, 6, 12, 24, 48, 96)], 0)
    return 128 + random.uniform(0, 60) * np.tanh(waves / waves.std())


def _pattern(random: Generator) -> np.ndarray:
    y, x = np.indices(SHAPE) - random.normal(50, 15, (2, 1, 1))
    across, down = np.exp(random.uniform(-5, -0.7, 2))
    choices = np.sin(across * x + down * y), np.sin(across * x) * np.sin(down * y)
    waves = (*choices, np.cos(across * np.hypot(x, y)))[random.integers(3)]
    return 128 + random.uniform(-127, 127) * (np.sign(waves) if random.random() < 0.4 else waves)


def _shapes(random: Generator) -> np.ndarray:
    picture = np.full(SHAPE, random.uniform(0, 255))
    for _ in range(int(np.exp(random.uniform(-0.3, 5)))):
        kind, grey, size = (
            random.integers(4),
            (random.uniform(0, 255),),
            np.exp(random.uniform(1, 4)),
        )
        start, end = random.integers(-10, 110, (2, 2)).tolist()
        if kind == 0:
            radii, width = (
                (int(size), int(size * random.uniform(0.3, 1))),
                random.choice([-1, -1, 2]),
            )
            cv2.ellipse(picture, start, radii, random.uniform(0, 180), 0, 360, grey, int(width))
        elif kind == 1:
            corner = (start + random.uniform(2, 2 * size, 2)).astype(int).tolist()
            cv2.rectangle(picture, start, corner, grey, -1)
        elif kind == 2:
            cv2.line(picture, start, end, grey, int(random.integers(1, 6)))
        else:
            picture += 12 * _blotches(int(random.integers(2, 30)), random)
    return picture
