"""The one path from aligned, named faces to a model: fit, cross-validate, audit, calibrate."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from eigenfaces.faces.matrix import Faces
from eigenfaces.features.extractors import pixels
from eigenfaces.features.face_classifier import are_faces, fill_their_frames
from eigenfaces.features.population import learned
from eigenfaces.matching.results import Doubt
from eigenfaces.recipes.projection import Projection
from eigenfaces.recipes.recipe import Settings, recipe_named
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.threads import one_blas_thread, side_by_side
from eigenfaces.training.audit import SMALLEST_JUDGED, audit, doubts_alone
from eigenfaces.training.sampling import SampleIndex
from eigenfaces.training.trials import CrossValidation

MOST_FITTED = 2000  # past this, the n^3 eigendecomposition outweighs what more faces teach
_FEW = 1000  # faces, whose products are too small to gain from BLAS's threads
_Result = TypeVar("_Result")


def fit_parts(
    faces: Faces,
    settings: Settings,
    progress: Progress,
    known: Mapping[Projection, Mapping[str, np.ndarray]],
    standing: Mapping[int, Doubt],
) -> dict[str, Any]:
    """The fields of a `TrainedModel` of faces that have ids.

    `known` holds the weights that are at hand for a projection, by id. It only spares work.
    The faces in `standing`, by index, are doubted whatever they look like.
    """
    recipe, index = recipe_named(settings.recipe), SampleIndex.of(faces)
    sample, shown = index.balanced(MOST_FITTED), pixels(settings.normalize)
    with one_blas_thread() if len(faces) <= _FEW else nullcontext():
        training = TrainingSet(faces.images[sample], index.people[sample])
        basis, multiplying = _timed(partial(training.basis, shown))
        pca = partial(training.pca, shown, settings.variance, settings.n_components)
        timed, passed = side_by_side(lambda: _timed(pca), partial(fill_their_frames, faces.images))
        eigenfaces, decomposing = timed
        projection = recipe.fit(training, settings)
        weights = _weigh(faces, projection, known.get(projection, {}), progress)
        training.weighed[projection] = weights[:, sample]

    # The classifier cannot judge tiny faces, or a kind of picture that it mostly fails.
    tests_faces = min(faces.shape) >= SMALLEST_JUDGED and (~passed).sum() <= len(faces) / 4 + 3
    passed[~passed] = are_faces(faces.images[~passed]) if tests_faces else True
    doubts = {**doubts_alone(faces, passed), **standing}
    with one_blas_thread():
        # Held out, faces in standing doubt would make their person's matches seem weak.
        tried = replace(
            index, distinct=index.distinct & ~np.isin(range(len(faces)), list(standing))
        )
        validation = CrossValidation(training, tried[sample], settings, progress)
        trusted = ~np.isin(sample, list(doubts))
        found, duplicates, evidence = audit(faces.select(sample), validation, trusted)
    doubts = {int(sample[at]): doubt for at, doubt in found.items()} | doubts

    omitted = tuple(sorted({*doubts, *np.flatnonzero(~index.distinct).tolist()}))
    variances = projection.axis_variances()
    gallery = recipe.matcher(weights, index.people, settings.metric, variances, omitted)
    return {
        "settings": settings,
        "alignment": faces.alignment,
        "names": tuple(faces.names),
        "space": eigenfaces,
        "projection": projection,
        "gallery": gallery,
        "calibration": evidence.calibrate(gallery, index.n_people, settings),
        "n_fitted": len(sample) if basis.varies else int(learned("n_pictured")),
        "stored_faces": replace(faces, skipped=()),
        "tests_faces": bool(tests_faces),
        "doubts": dict(sorted(doubts.items())),
        "duplicates": duplicates,
        "pca_seconds": multiplying + decomposing if basis.varies else None,
    }


def _timed(work: Callable[[], _Result]) -> tuple[_Result, float]:
    started = perf_counter()
    return work(), perf_counter() - started


def _weigh(
    faces: Faces, projection: Projection, known: Mapping[str, np.ndarray], progress: Progress
) -> np.ndarray:
    if known.keys().isdisjoint(faces.ids):
        return projection.weigh(faces.images, progress)
    new = iter(projection.weigh(faces.images[[x not in known for x in faces.ids]], progress).T)
    return np.array([known[each] if each in known else next(new) for each in faces.ids]).T
