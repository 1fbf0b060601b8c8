"""Is an aligned picture a face at all?

Distance from face space cannot say: a blank picture lies closer to it than a face in odd light. So
a logistic classifier with one hidden layer looks at the picture's edges. It learned from the
population, and from drawn patterns, so no gallery makes it stricter or laxer.
"""

import numpy as np

from eigenfaces.detection.crops import shows_face
from eigenfaces.detection.filters import normalise_light, stretch
from eigenfaces.features.edges import THUMBNAIL, edge_map
from eigenfaces.features.population import learned
from eigenfaces.runtime.threads import in_threads

_BATCH = 32
_ROUNDING = 2.5  # grey levels: rounding alone bends a smooth slope by up to 2


def are_faces(images: np.ndarray) -> np.ndarray:
    """Whether each uint8 picture of (n_samples, height, width) shows a face.

    The classifier expects a face to fill its frame. In what it refuses, one is sought at any size.
    """
    passed = fill_their_frames(images)
    passed[~passed] = in_threads(shows_face, list(images[~passed]))
    return passed


def fill_their_frames(images: np.ndarray) -> np.ndarray:
    """Whether the classifier alone takes each picture for a face."""
    if not len(images):
        return np.zeros(0, bool)
    return face_probabilities(images, learned("face_test")) > learned("face_floor")


def face_probabilities(images: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` is (N_EDGES + 2, n_hidden): hidden weights, their biases, output weights."""
    hidden, (biases, output) = weights[:-2], weights[-2:]

    def of_batch(batch: np.ndarray) -> np.ndarray:
        thumbnails = stretch(batch, THUMBNAIL)
        odds = np.maximum(edges_of(thumbnails) @ hidden + biases, 0) @ output
        # Illumination normalisation would magnify a bare wall's rounding into any edges at all.
        have_detail = np.abs(np.diff(thumbnails, n=2, axis=1)).max(axis=(1, 2)) > _ROUNDING
        return have_detail * (1 + np.tanh(odds / 2)) / 2

    return np.concatenate(
        in_threads(of_batch, np.split(images, range(_BATCH, len(images), _BATCH)))
    )


def edges_of(images: np.ndarray) -> np.ndarray:
    """What the classifier sees of pictures (n_samples, height, width), a row for each."""
    return edge_map(normalise_light(stretch(images, THUMBNAIL), 1.6))
