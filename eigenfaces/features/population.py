"""What faces in general look like, as scripts/learning/ learned it. See docs/population.md."""

from functools import cache
from pathlib import Path

import numpy as np

from eigenfaces.detection.filters import stretch
from eigenfaces.runtime.threads import reading_arrays
from eigenfaces.subspace.space import Subspace

FILE = Path(__file__).with_name("population.npz")


@cache
def learned(name: str, file: Path = FILE) -> np.ndarray:
    """One read-only array of a shipped file. Each is read only when it is first needed."""
    with reading_arrays, np.load(file) as arrays:
        array = arrays[name]
    array.flags.writeable = False
    return array


def population_eigenfaces(shape: tuple[int, ...]) -> Subspace:
    """The population's mean face and eigenfaces in pixels, for a model with too few of its own."""
    small, (height, width) = learned("eigenfaces"), shape
    columns = stretch(small, (height, width)).reshape(len(small), -1).T
    components, sizes = np.linalg.qr(columns[:, : len(columns) // 2])
    zoom, kept = columns.shape[0] / small[0].size, components.shape[1]
    return Subspace(
        stretch(learned("mean_face"), (height, width)).ravel(),
        components * np.copysign(1, sizes.diagonal()),
        zoom * learned("eigenvalues")[:kept],
        zoom * float(learned("pixel_variance")),
    )


def population_faces(shape: tuple[int, ...]) -> np.ndarray:
    """The mean face, moved both ways along each eigenface as far as gives the same variance."""
    space = population_eigenfaces(shape)
    steps = np.diag(np.sqrt(space.eigenvalues * space.n_components))
    faces = space.reconstruct(np.hstack([steps, -steps])).T.reshape(-1, *shape)
    return np.rint(faces.clip(0, 255)).astype(np.uint8)
