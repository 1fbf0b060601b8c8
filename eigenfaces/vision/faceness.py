"""Is a framed picture a face at all?

Distance from face space cannot say: a blank picture lies closer to it than a face in odd light.
The pattern of light and dark that eyes, nose and mouth make can, whatever the light.
"""

from dataclasses import dataclass

import numpy as np

from eigenfaces.vision.filters import normalise_light, stretch

SKETCH_SHAPE = 28, 23
_FLOOR = 0.2
_BATCH = 128


@dataclass(frozen=True, eq=False)
class Faceness:
    """The sketch of a typical face, and how like it a picture has to be.

    Attributes
    ----------
    template : float32 array of shape (644,), of unit length
    floor : float
        The correlation with the template that a face exceeds.
    """

    template: np.ndarray
    floor: float

    @classmethod
    def of(cls, images: np.ndarray) -> "Faceness":
        """Learn from uint8 faces of shape (n_samples, height, width)."""
        sketches = _sketch(images)
        mean = sketches.mean(axis=0)
        template = mean / max(float(np.linalg.norm(mean)), 1e-6)
        # A loosely framed collection sets its own, lower standard.
        loosest = float(np.quantile(sketches @ template, 0.05))
        return cls(template, float(np.clip(0.6 * loosest, 0.01, _FLOOR)))

    def likeness(self, images: np.ndarray) -> np.ndarray:
        """Correlate faces of shape (n_samples, height, width) with the template: -1..1."""
        return _sketch(images) @ self.template

    def accepts(self, images: np.ndarray) -> np.ndarray:
        """Whether each picture is like enough to a face."""
        return self.likeness(images) > self.floor


def _sketch(images: np.ndarray) -> np.ndarray:
    """Evenly lit thumbnails as rows, of unit length for a face and shorter for blanks and noise."""
    rows = np.empty((len(images), SKETCH_SHAPE[0] * SKETCH_SHAPE[1]), np.float32)
    for start in range(0, len(images), _BATCH):
        batch = images[start : start + _BATCH].astype(np.float32)
        small = stretch(batch, SKETCH_SHAPE)
        detail = normalise_light(small, sigma=2.5).reshape(len(batch), -1)
        detail -= detail.mean(axis=1, keepdims=True)
        detail /= np.maximum(np.linalg.norm(detail, axis=1, keepdims=True), 1)
        # Shrinking averages noise away, while a face keeps most of its variance.
        kept = small.var(axis=(1, 2)) / (batch[:, ::3, ::3].var(axis=(1, 2)) + 1e-3)
        rows[start : start + _BATCH] = detail * np.minimum(3 * kept, 1)[:, np.newaxis]
    return rows
