"""Learn eigenfaces/features/population.npz: pose regressors, the face classifier, eigenfaces."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from eigenfaces.detection.filters import stretch
from eigenfaces.features.face_classifier import face_probabilities
from eigenfaces.features.population import FILE
from eigenfaces.subspace.pca import fit_pca
from learning.face_test import learn_face_test
from learning.photos import Photo, read_photos, spoiled
from learning.poses import learn_regressors

SEED = 0
N_SNAPSHOTS = 5000  # of FairFace: these small models need no more
N_EIGENFACES, EIGENFACE_SHAPE = 40, (56, 46)
FACES_REFUSED = 0.002  # the share of unseen crops, profiles among them, that may fail the face test
HELD_OUT = 8  # one photo in so many teaches nothing, and measures what the others taught


def learn(folder: Path) -> None:
    """Fit all three, and write them."""
    random = np.random.default_rng(SEED)
    snapshots, portraits = (
        read_photos(folder, "fairface", N_SNAPSHOTS),
        read_photos(folder, "congress"),
    )
    unseen = snapshots[::HELD_OUT]
    del snapshots[::HELD_OUT]
    found, portraits = (
        [each for each in some if each.points is not None] for some in (snapshots, portraits)
    )

    # Only the portraits show the whole head, so they are the ones that are aligned most often.
    images, points = loosely_aligned(5 * portraits + found, random)
    regressors = learn_regressors(images, points)
    crops = np.array([photo.as_crop(random) for photo in 2 * snapshots])
    face_test = learn_face_test(np.vstack([images, crops]), random)
    held = np.array([each.as_crop(random) for each in 2 * unseen])
    upright = np.array([photo.aligned(random, 0)[0] for photo in portraits[::2] + found[::4]])
    pixels = stretch(upright, EIGENFACE_SHAPE).reshape(len(upright), -1).T
    eigenfaces = fit_pca(pixels, n_components=N_EIGENFACES)
    np.savez(
        FILE,
        regressors=regressors,
        face_test=face_test,
        face_floor=np.quantile(face_probabilities(held, face_test), FACES_REFUSED),
        mean_face=eigenfaces.mean.reshape(EIGENFACE_SHAPE).astype(np.float32),
        eigenfaces=eigenfaces.components.T.reshape(-1, *EIGENFACE_SHAPE).astype(np.float16),
        eigenvalues=eigenfaces.eigenvalues,
        pixel_variance=eigenfaces.total_variance,
        n_pictured=len(upright),
    )
    print(f"{FILE}: {FILE.stat().st_size / 1e6:.1f} MB")


def loosely_aligned(photos: list[Photo], random: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each photo aligned and spoiled at random, and where its landmarks then lie."""
    aligned = [photo.aligned(random, float(random.choice([0.15, 1, 1]))) for photo in photos]
    images = [spoiled(image, points, random) for image, points in aligned]
    return np.array(images), np.array([points for _, points in aligned])
