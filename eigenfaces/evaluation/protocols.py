"""Identification: on given probes, by cross-validation on one source, or from distances."""

from collections import Counter
from contextlib import nullcontext
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.errors import InputError, collecting_notices
from eigenfaces.evaluation import leaks
from eigenfaces.evaluation.classifiers import Classifier, OwnRecipe, is_classifier
from eigenfaces.evaluation.features import Samples
from eigenfaces.evaluation.records import (
    alignment_of,
    alignment_options,
    describe_alignment,
    model_options,
)
from eigenfaces.evaluation.results import Evaluation, summarise
from eigenfaces.evaluation.runs import Run, index_in, run_classifier, run_distances, run_model
from eigenfaces.evaluation.sources import (
    Aligners,
    aligner_like,
    as_recognised,
    check_source,
    load_samples,
    unaligned,
)
from eigenfaces.evaluation.splits import MOST_SPLITS, deal_photos
from eigenfaces.faces.loading import Source
from eigenfaces.faces.matrix import Faces, Skipped
from eigenfaces.io.labels import as_names
from eigenfaces.io.names import natural_key
from eigenfaces.io.pixel_data import Labels
from eigenfaces.model.api import train
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent

_Method: TypeAlias = Recognizer | Classifier
_LOADING_OPTIONS = {"labels", "pixel_order", "shape", "detector"}


def evaluate(
    source: Source | Faces | ArrayLike,
    *,
    recipe: Any = None,
    probes: Source | Faces | ArrayLike | None = None,
    strangers: Source | Faces | ArrayLike | None = None,
    probe_labels: Labels | None = None,
    folds: int = 5,
    seed: int = 0,
    progress: Progress = silent,
    **train_options: Any,
) -> Evaluation:
    """Train on a source, and measure the method on photos that it has not seen.

    Parameters
    ----------
    source : a folder, a list file, pixel data, or loaded faces
        Who is enrolled. A classifier also takes features, in an array or a file, as they are.
    recipe : str, or a scikit-learn classifier or pipeline, optional
    probes : as `source`, optional
        Other photos of the same people. Without them, the source is cross-validated.
    strangers : as `source`, optional
        Non-mated probes: photos of people who are not enrolled. A folder may have any layout.
    probe_labels : path, str or sequence, optional
        The names of probes that are a matrix, as `labels` has the source's.
    folds, seed : int
        How many parts cross-validation deals each person's photos into, and by which shuffle.
    **train_options
        As for `eigenfaces.train`.
    """
    whole_number(folds, "folds", 2, MOST_SPLITS)
    seed, own_method = whole_number(seed, "seed"), is_classifier(recipe)
    loading = {key: train_options.pop(key) for key in _LOADING_OPTIONS & set(train_options)}
    if own_method and (unused := set(train_options) - {"normalize"}):
        raise InputError(f"{min(unused)} is for recipes; set the classifier's own options")
    faces, unaligned_probes, unaligned_strangers = load_samples(
        source,
        probes,
        strangers,
        probe_labels,
        as_features=own_method,
        progress=progress,
        **loading,
    )

    def fit(enrolled: Any, progress: Progress) -> tuple[_Method, Aligners]:
        if own_method:
            return OwnRecipe(recipe, **train_options).fit(enrolled), partial(aligner_like, enrolled)
        model = train(enrolled, recipe=recipe, progress=progress, **train_options)
        return model, model.aligner

    if probes is not None:
        method, aligners = fit(faces, progress)
        tested = unaligned_probes(aligners), unaligned_strangers(aligners)
        return _test(method, *tested, progress, faces.skipped)

    parts = deal_photos(np.array(faces.labels), folds, seed)
    n_folds, runs, skipped = int(parts.max(initial=-1)) + 1, [], faces.skipped
    if not n_folds or len(faces) < 3:
        raise InputError(
            "cross-validation needs three faces, two of them of one person; "
            "add photos, or give other photos as probes"
        )
    for fold in range(n_folds):

        def show(task: str, done: int, total: int, fold: int = fold) -> None:
            progress(f"Fold {fold + 1} of {n_folds}: {task.lower()}", done, total)

        with collecting_notices() if fold else nullcontext():  # later folds would repeat them
            method, aligners = fit(faces.select(parts != fold), show)
        if not fold:
            non_mated = unaligned_strangers(aligners)
        held: Any = faces.select(parts == fold)
        if isinstance(method, Recognizer) and faces is not source and held.alignment.from_crops:
            held = as_recognised(held, method, loading.get("detector", "auto"))
        skipped += held.skipped
        runs.append(_run(method, held, non_mated, show))

    photos = Counter(faces.labels + [each.name for each in faces.skipped])
    return summarise(
        runs,
        [each for each in skipped if photos[each.name] > 1],
        non_mated.skipped,
        warnings=[
            *leaks.repeated_images(faces),
            *leaks.enrolled_strangers(set(faces.labels), non_mated.labels),
            *leaks.shared_images(faces, non_mated, "strangers"),
            *leaks.tied_scores(runs),
        ],
        model=None,
        settings=_settings(method),
        seed=seed,
        skipped=skipped + non_mated.skipped,
        alignment=describe_alignment(faces, non_mated),
    )


def evaluate_model(
    model: Recognizer,
    probes: Source | Faces,
    strangers: Source | Faces | None = None,
    *,
    detector: str = "auto",
    progress: Progress = silent,
) -> Evaluation:
    """Measure a trained model. Photos are as for `evaluate`, and `detector` as for `recognize`."""
    if not model.names:
        raise InputError("the model has nobody enrolled to identify; enrol someone first")
    check_source("probes", probes)
    mated = unaligned("probes", probes, detector, progress)
    non_mated = unaligned("strangers", strangers, detector, progress)
    return _test(model, mated(model.aligner), non_mated(model.aligner), progress, ())


def evaluate_distances(
    distances: ArrayLike,
    probe_labels: Any,
    gallery_labels: Any = None,
    *,
    strangers: ArrayLike | None = None,
) -> Evaluation:
    """Measure any method by its distances. A person is as near as their nearest gallery item.

    Parameters
    ----------
    distances : array of shape (n_probes, n_gallery)
        Lower is closer, so give minus a similarity.
    probe_labels, gallery_labels : sequences
        Whose each row is, and each column. Without the second, the matrix is of all against all,
        and each item that is not its person's only one is matched with all the others.
    strangers : array of shape (n_strangers, n_gallery), optional
        The distances of non-mated probes.
    """
    labels = as_names(probe_labels)
    columns = labels if gallery_labels is None else as_names(gallery_labels)
    mated = np.array(distances, float)
    non_mated = np.empty((0, len(columns))) if strangers is None else np.array(strangers, float)
    if mated.shape != (len(labels), len(columns)) or non_mated.shape[1:] != (len(columns),):
        raise InputError(
            f"expected a row for each of {len(labels):,} probes and a column for each of "
            f"{len(columns):,} gallery labels, not shape {mated.shape}"
            + ("" if strangers is None else f" with strangers of shape {non_mated.shape}")
        )
    if np.isnan(mated).any() or np.isnan(non_mated).any():
        raise InputError("the distances hold NaN; use infinity for a comparison that failed")
    names = sorted(set(columns), key=natural_key)
    people = index_in(names, columns)
    if gallery_labels is None:
        np.fill_diagonal(mated, np.inf)
        spare = np.flatnonzero(np.bincount(people)[people] > 1)
        mated, labels = mated[spare], [labels[at] for at in spare]
    if not mated.size:
        raise InputError("there are no probes; give at least one, and a gallery item of its person")

    def to_people(matrix: np.ndarray) -> np.ndarray:
        return np.column_stack([matrix[:, people == at].min(axis=1) for at in range(len(names))])

    run = run_distances(names, labels, to_people(mated), to_people(non_mated))
    return summarise(
        [run],
        warnings=[*leaks.unenrolled_probes(set(names), labels), *leaks.tied_scores([run])],
        model=None,
        settings=model_options("A matrix of distances") | alignment_options(None),
        seed=None,
        skipped=(),
        alignment=describe_alignment(),
    )


def _test(
    method: _Method,
    probes: Samples,
    strangers: Samples,
    progress: Progress,
    not_enrolled: tuple[Skipped, ...],
) -> Evaluation:
    run = _run(method, probes, strangers, progress)
    enrolled = [method.faces] if isinstance(method, Classifier) or method.has_faces else []
    names = set(run.names)
    warnings = [
        *leaks.unenrolled_probes(names, probes.labels + [each.name for each in probes.skipped]),
        *leaks.enrolled_strangers(names, strangers.labels),
    ]
    for faces in enrolled:
        warnings += leaks.shared_images(faces, probes, "probes")
        warnings += leaks.shared_images(faces, strangers, "strangers")
    return summarise(
        [run],
        probes.skipped,
        strangers.skipped,
        warnings=[*warnings, *leaks.tied_scores([run])],
        model=method.estimator if isinstance(method, Classifier) else method,
        settings=_settings(method),
        seed=None,
        skipped=not_enrolled + probes.skipped + strangers.skipped,
        alignment=describe_alignment(*enrolled, probes, strangers),
    )


def _run(method: _Method, probes: Any, strangers: Any, progress: Progress) -> Run:
    if isinstance(method, Classifier):
        return run_classifier(method, probes, strangers)
    return run_model(method, probes, strangers, progress)


def _settings(method: _Method) -> dict[str, Any]:
    if isinstance(method, Classifier):
        return method.recipe.options | alignment_options(alignment_of(method.faces))
    return model_options(method.settings) | alignment_options(method.alignment)
