"""Learn eigenfaces/features/face_space.npz from the population and the teacher's descriptors."""

from collections import defaultdict
from collections.abc import Iterator
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import scipy.linalg
from threadpoolctl import threadpool_limits

from eigenfaces.features.descriptors import describe, describe_by_kind
from eigenfaces.features.face_space import N_IDENTITY
from eigenfaces.features.gabor import SHAPE
from eigenfaces.io.images import read_image
from learning.disguises import write_face_space
from learning.photos import Photo, find_landmarks
from learning.spoiling import SPOILERS

# These were chosen by identification on half of LFW's people, and by rank 1 on Yale B.
PORTRAIT_COPIES = 3  # only the portraits show the whole head
SPOILED_WEIGHT = 0.5  # of a spoiled copy, beside its plain photo's 1
RIDGE = 1.2e-4  # of each kind of feature's total variance
THUMBNAIL_RIDGE = 4e-4  # raw grey levels follow the light, and are trusted less
WHITENING = 0.45  # the power of each of the teacher's variances that is divided out
N_TEXTURE = 1000
NUISANCE_WEIGHT = 2  # of the covariance of what spoiling changes, beside that of plain photos
WHITENED = 400  # texture components, beyond which whitening fades out

_KINDS = describe_by_kind(np.zeros((1, *SHAPE), np.uint8))
_N_GABOR = _KINDS["gabor"].size
_Job = tuple[int, Path, np.ndarray]


def learn(folder: Path) -> None:
    """Fit both linear maps from sums over the photos, and write them."""
    with np.load(folder / "teacher.npz") as file:
        taught = dict(zip(file["names"].tolist(), file["descriptors"], strict=True))
    landmarks = find_landmarks(folder)
    names = [
        name
        for name, points in landmarks.items()
        if np.isfinite(points).all() and np.isfinite(taught[name]).all()
        for _ in range(PORTRAIT_COPIES if name.startswith("congress") else 1)
    ]
    targets = _whitened(np.array([taught[name] for name in names]))
    jobs = [(seed, folder / name, landmarks[name]) for seed, name in enumerate(names)]

    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((), np.float32))
    for part, plain, spoiled in _described(jobs):
        shift = sums.setdefault("shift", plain.mean(axis=0))  # keeps float32's digits
        plain, spoiled = plain - shift, spoiled - shift
        both, blend = (
            np.vstack([plain, SPOILED_WEIGHT**0.5 * spoiled]),
            plain + SPOILED_WEIGHT * spoiled,
        )
        gabor, change = plain[:, :_N_GABOR], (spoiled - plain)[:, :_N_GABOR]
        terms = {
            "features": blend.sum(axis=0) / (1 + SPOILED_WEIGHT),
            "squares": both.T @ both / (1 + SPOILED_WEIGHT),
            "cross": blend.T @ targets[part] / (1 + SPOILED_WEIGHT),
            "gabor": gabor.sum(axis=0),
            "gabor squares": gabor.T @ gabor,
            "nuisance": change.T @ change,
        }
        sums |= {name: sums[name] + term / len(jobs) for name, term in terms.items()}

    identity = _ridge_regression(_covariance(sums["squares"], sums["features"]), sums["cross"])
    texture = _whitened_pca(_covariance(sums["gabor squares"], sums["gabor"]), sums["nuisance"])
    print(f"From {len(set(names)):,} photos")
    write_face_space(folder, sums["shift"] + sums["features"], identity, texture)


def _whitened(descriptors: np.ndarray) -> np.ndarray:
    centred = descriptors - descriptors.mean(axis=0)
    left, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    return (left * lengths ** (1 - 2 * WHITENING))[:, :N_IDENTITY] * len(left) ** WHITENING


def _described(jobs: list[_Job]) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """The features of each photo, plain and spoiled, a few thousand rows at a time."""
    with Pool(initializer=threadpool_limits, initargs=(1,)) as pool:
        for start in range(0, len(jobs), 4096):
            part = slice(start, start + 4096)
            features = np.array(pool.map(_plain_and_spoiled, jobs[part], chunksize=64))
            print(f"{start + len(features):,} of {len(jobs):,}", flush=True)
            yield part, features[:, 0], features[:, 1]


def _plain_and_spoiled(job: _Job) -> np.ndarray:
    seed, path, points = job
    photo, random = Photo(read_image(path).grey, points), np.random.default_rng(seed)
    plain = photo.degraded(random) if path.parent.name == "congress" else photo
    faces = plain.aligned(random, 0)[0], SPOILERS[seed % len(SPOILERS)](photo, random)
    return describe(np.array(faces)).T


def _covariance(squares: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return squares.astype(np.float64) - np.outer(mean, mean)


def _ridge_regression(covariance: np.ndarray, cross: np.ndarray) -> np.ndarray:
    """The rows (N_IDENTITY, n_features) that best predict the targets."""
    ends = np.cumsum([each.size for each in _KINDS.values()])
    for kind, own in zip(_KINDS, np.split(np.arange(ends[-1]), ends[:-1]), strict=True):
        ridge = THUMBNAIL_RIDGE if "thumbnail" in kind else RIDGE
        covariance[own, own] += ridge * covariance[own, own].sum()
    solved = scipy.linalg.cho_solve(scipy.linalg.cho_factor(covariance), cross)
    return np.ascontiguousarray(solved.T, np.float32)


def _whitened_pca(covariance: np.ndarray, nuisance: np.ndarray) -> np.ndarray:
    """The leading components as rows, whitened against both people's and spoiling's variance."""
    variances, components = np.linalg.eigh(covariance)
    leading = components[:, -round(1.2 * N_TEXTURE) :]
    signal, noise = (leading.T @ each @ leading for each in (covariance, nuisance))
    total = signal + NUISANCE_WEIGHT * noise + variances[-WHITENED] * np.eye(len(signal))
    directions = scipy.linalg.eigh(signal, total)[1][:, ::-1][:, :N_TEXTURE]
    return np.ascontiguousarray((leading @ directions).T, np.float32)
