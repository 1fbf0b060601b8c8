"""Fisher's discriminant: the directions in which classes differ most, against their own spread."""

import numpy as np

from eigenfaces.errors import InputError
from eigenfaces.subspace.gram import decompose


def fit_fisher(weights: np.ndarray, classes: np.ndarray, *, shrinkage: float = 0.2) -> np.ndarray:
    """Solve S_between v = ratio (S_within + ridge) v.

    Parameters
    ----------
    weights : float array of shape (n_components, n_samples)
        Samples in PCA coordinates.
    classes : array of shape (n_samples,)
        The class of each sample.
    shrinkage : float
        The ridge, as a share of S_within's mean eigenvalue. With so few samples, S_within is blind
        in many directions, and would trust them without limit.

    Returns
    -------
    float64 array of shape (n_components, n_classes - 1 at most)
        The directions, best first. With one sample a class there is no S_within, and what remains
        is PCA, partly whitened.
    """
    _, members, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    means = weights @ (np.eye(len(sizes))[members] / sizes)
    deviations = weights - means[:, members]
    means -= means.mean(axis=1, keepdims=True)
    within = deviations @ deviations.T
    spread, total = float(np.trace(within)), float(np.vdot(weights, weights))
    if np.vdot(means, means) <= 1e-12 * total:
        raise InputError("the people's faces are all the same; add photos that tell them apart")
    ridge = shrinkage * (spread if spread > 1e-6 * total else total) / len(within)
    within[np.diag_indices_from(within)] += ridge
    # The same trick as dual PCA: decompose the small classes x classes matrix, and lift.
    solved = np.linalg.solve(within, means)
    between = means.T @ solved
    ratios, mixtures = decompose((between + between.T) / 2)
    # Half-way to whitening, so that a few very distinct classes do not own every distance.
    return solved @ mixtures / (np.sqrt(ratios) * (ratios + 0.01 * ratios.mean()) ** 0.25)
