"""The shipped face space: two linear maps of a face's descriptors. See docs/population.md.

The *identity* part was fitted to imitate a recognition network, and barely sees camera or pose.
The *texture* part is a whitened PCA of the Gabor magnitudes, and holds up in harsh light.
Both are blind to what one disguise makes different people share.
"""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from eigenfaces.features.bands import Bands
from eigenfaces.features.descriptors import describe
from eigenfaces.features.extractors import Extractor
from eigenfaces.features.population import learned
from eigenfaces.subspace.projection import LinearMap, unit_columns

FILE = Path(__file__).with_name("face_space.npz")
N_IDENTITY = 80  # the teacher's descriptors span no more
IDENTITY_WEIGHT = 0.85  # beside the texture's 1: more suits everyday photos, and less harsh light

DESCRIPTORS = Extractor(describe, lambda: f"face space {learned('stamp', FILE)}", aligns=True)


@dataclass(frozen=True, eq=False)
class FaceSpace(LinearMap):
    """The identity part, followed by the `texture` part of the leading features.

    Each is brought to a fixed length, so that a face's weights are a unit vector.
    """

    texture: np.ndarray
    bands: Bands

    @property
    def size(self) -> int:
        """How many weights a face has."""
        return N_IDENTITY + len(self.texture)

    def apply(self, features: np.ndarray, dtype: DTypeLike = np.float32) -> np.ndarray:
        """Map features (n_features, n_samples) to weights (n_components, n_samples)."""
        rows = self.bands.damped(np.subtract(features.T, self.mean, dtype=np.float32))
        identity = unit_columns((rows @ self.axes).T)
        texture = unit_columns((rows[:, : self.texture.shape[1]] @ self.texture.T).T)
        return unit_columns(np.vstack([IDENTITY_WEIGHT * identity, texture]))


@cache
def face_space(skip: int = 0) -> FaceSpace:
    """The face space, without the first `skip` components of its texture part."""
    mean, identity, texture, steps = (
        learned(name, FILE) for name in ("mean", "identity", "texture", "texture_steps")
    )
    kept = slice(min(skip, len(texture) - 1), None)
    axes = np.multiply(texture[kept], steps[kept, np.newaxis], dtype=np.float32)
    bands = Bands(*(learned(each.name, FILE) for each in fields(Bands)))
    return FaceSpace(mean, identity.T, axes, bands)


def identity_rows(images: np.ndarray) -> np.ndarray:
    """The identity part of uint8 faces, as unit rows (n_samples, N_IDENTITY)."""
    return unit_columns(DESCRIPTORS.project(images, face_space(0))[:N_IDENTITY]).T
