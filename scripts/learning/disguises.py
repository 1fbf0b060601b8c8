"""Keep a disguise from lending its name: the last step in learning the face space.

    python scripts/learn.py disguises FOLDER

It measures the bands of plain faces, and blinds both maps to what different people still share
when they wear one disguise. That is a projection, so doing it twice is doing it once.
"""

from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import numpy as np
import scipy.linalg
from numpy.random import Generator

from eigenfaces.features.bands import N_BANDS, Bands
from eigenfaces.features.descriptors import describe, describe_by_kind
from eigenfaces.features.face_space import FILE, face_space
from eigenfaces.features.gabor import SHAPE
from learning.photos import read_photos
from learning.wardrobe import KINDS

SEED = 0
N_PHOTOS = 2500  # of each source
N_DISGUISES, N_WEARERS = 3000, 4
# These were chosen on LFW: more directions cost plain photos their names.
IDENTITY_DIRECTIONS, TEXTURE_DIRECTIONS = 24, 60
# Of each band's spread: at the hair, the eyes, and below. The population's own glasses widen the
# eyes', though that is where a disguise weighs most.
LENIENCE = np.repeat([1.1, 0.75, 1.15], [4, 4, 6])
RIDGE = 0.4  # of each kind of feature's mean variance

_KINDS = describe_by_kind(np.zeros((1, *SHAPE), np.uint8)).values()


def learn(folder: Path) -> None:
    """Start from the maps that ship."""
    space = face_space()
    write_face_space(folder, space.mean, space.axes.T, space.texture)


def write_face_space(
    folder: Path, mean: np.ndarray, identity: np.ndarray, texture: np.ndarray
) -> None:
    """Finish the two maps, which are rows (n_components, n_features), and write the file."""
    random = np.random.default_rng(SEED)
    photos = (each for at in ("fairface", "congress") for each in read_photos(folder, at, N_PHOTOS))
    faces = np.array([each.aligned(random, 0)[0] for each in photos if each.points is not None])
    plain = describe(faces).T - mean
    bands = _measure_bands(plain)
    plain = bands.damped(plain)
    shifts = []
    for number in range(N_DISGUISES):
        wearers, worn = _one_disguise(number, faces, random)
        shifts.append(np.mean(bands.damped(describe(worn).T - mean) - plain[wearers], axis=0))
    covariance = _covariance(plain)
    identity = _blinded(identity, covariance, np.array(shifts), IDENTITY_DIRECTIONS)
    texture = _blinded(texture, covariance, np.array(shifts), TEXTURE_DIRECTIONS)
    steps = np.abs(texture).max(axis=1) / 127
    np.savez(
        FILE,
        mean=mean,
        identity=identity,
        texture=np.rint(texture / steps[:, np.newaxis]).astype(np.int8),
        texture_steps=steps,
        stamp=sha256(identity.tobytes()).hexdigest()[:12],
        **asdict(bands),
    )
    print(f"{FILE}: {FILE.stat().st_size / 1e6:.1f} MB, with {len(faces):,} faces disguised")


def _measure_bands(plain: np.ndarray) -> Bands:
    """Every kind of feature covers about the same part of the face, in rows of its own."""
    heights = [(np.indices(each.shape)[-2].ravel() + 0.5) / each.shape[-2] for each in _KINDS]
    which = (N_BANDS * np.concatenate(heights)).astype(np.int8)
    precisions = 1 / (np.square(plain).mean(axis=0) + 1e-12) / np.bincount(which)[which]
    unmeasured = Bands(which, precisions.astype(np.float32), np.empty(0))
    usual, high = np.quantile(unmeasured.log_distances(plain), [0.5, 0.9], axis=0)
    return Bands(which, unmeasured.precisions, np.array([usual, usual + LENIENCE * (high - usual)]))


def _one_disguise(
    number: int, faces: np.ndarray, random: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Who wears it, and their faces in it."""
    wear = KINDS[number % len(KINDS)](random)
    wearers = random.choice(len(faces), N_WEARERS, replace=False)
    return wearers, np.array([wear(face, random) for face in faces[wearers]])


def _covariance(plain: np.ndarray) -> np.ndarray:
    covariance = np.cov(plain.T, dtype=np.float32)
    by_kind = np.split(covariance.diagonal(), np.cumsum([each.size for each in _KINDS])[:-1])
    ridge = RIDGE * np.concatenate([np.full(len(each), each.mean()) for each in by_kind])
    covariance[np.diag_indices(len(ridge))] += ridge
    return covariance


def _blinded(
    rows: np.ndarray, covariance: np.ndarray, shifts: np.ndarray, count: int
) -> np.ndarray:
    """Nuisance attribute projection, where plain faces vary alike in every direction.

    There it takes from them least.
    """
    own = slice(rows.shape[1])
    root = scipy.linalg.cholesky(covariance[own, own], lower=True)
    white = scipy.linalg.solve_triangular(root, shifts[:, own].T, lower=True)
    leading = len(shifts) - count, len(shifts) - 1
    squares, mixes = scipy.linalg.eigh(white.T @ white, subset_by_index=leading)
    directions = white @ mixes / np.sqrt(squares)
    amounts = scipy.linalg.solve_triangular(root, directions, lower=True, trans="T")
    return (rows - rows @ (root @ directions) @ amounts.T).astype(np.float32)
