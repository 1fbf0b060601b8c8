"""Identification: on given probes, by cross-validation on one source, or from distances."""

from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.errors import InputError, collecting_notices
from eigenfaces.evaluation import leaks
from eigenfaces.evaluation.attempts import Attempts
from eigenfaces.evaluation.features import Features
from eigenfaces.evaluation.methods import (
    Classifier,
    Method,
    Precomputed,
    Recognition,
    is_classifier,
)
from eigenfaces.evaluation.records import describe_alignment
from eigenfaces.evaluation.results import Evaluation, summarise
from eigenfaces.evaluation.sources import Listed, aligned, check_source, list_probes, load_samples
from eigenfaces.evaluation.splits import MOST_SPLITS, can_spare, deal_photos
from eigenfaces.faces.loading import Source
from eigenfaces.faces.matrix import Faces, Skipped
from eigenfaces.io.labels import as_names
from eigenfaces.io.matrices import Labels
from eigenfaces.model.api import train
from eigenfaces.model.holdout import as_recognised
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.model.remarks import never_saved
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent

_LOADING_OPTIONS = {"labels", "pixel_order", "shape", "detector", "from_tags"}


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
        Other photos of the same people. Without them, the source is cross-validated. With
        `from_tags`, a folder of them that has face tags is named by those.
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
    faces, mated, non_mated = load_samples(
        source,
        probes,
        strangers,
        probe_labels,
        as_features=own_method,
        progress=progress,
        **loading,
    )
    detector = loading.get("detector", "auto")

    def fit(enrolled: Any, progress: Progress) -> Method:
        if own_method:
            return Classifier(recipe, enrolled, **train_options)
        with never_saved():
            return Recognition(train(enrolled, recipe=recipe, progress=progress, **train_options))

    if probes is not None:
        return _test(fit(faces, progress), mated, non_mated, detector, progress, faces.skipped)

    parts = deal_photos(np.array(faces.labels), folds, seed)
    n_folds, skipped = int(parts.max(initial=-1)) + 1, faces.skipped
    if not n_folds or len(faces) < 3:
        raise InputError(
            "cross-validation needs three faces, two of them of one person; "
            "add photos, or give other photos as probes"
        )
    trials = []
    for fold in range(n_folds):

        def show(task: str, done: int, total: int, fold: int = fold) -> None:
            progress(f"Fold {fold + 1} of {n_folds}: {task.lower()}", done, total)

        with collecting_notices() if fold else nullcontext():  # later folds would repeat them
            method = fit(faces.select(parts != fold), show)
        others = non_mated = aligned(non_mated, method.aligns_as, detector, progress)
        held: Any = faces.select(parts == fold)
        if not own_method and faces is not source and held.alignment.from_crops:
            held = as_recognised(held, method.model, detector)
        skipped += held.skipped
        trials.append(Attempts.of(method, held, others, show, fold + 1))

    photos = Counter(faces.labels + [each.name for each in faces.skipped])
    return summarise(
        Attempts.joined(trials, [each for each in skipped if photos[each.name] > 1]),
        warnings=[
            *leaks.repeated_images(faces),
            *leaks.enrolled_strangers(set(faces.labels), others.labels),
            *leaks.shared_images(faces, others, "strangers"),
        ],
        model=None,
        settings=method.settings,
        seed=seed,
        skipped=skipped + others.skipped,
        alignment=describe_alignment(faces, others),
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
    mated = list_probes("probes", probes, model.alignment, progress)
    non_mated = list_probes("strangers", strangers, model.alignment, progress)
    return _test(Recognition(model), mated, non_mated, detector, progress)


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
    if gallery_labels is None:
        np.fill_diagonal(mated, np.inf)
        spare = np.flatnonzero(can_spare(np.array(labels)))
        mated, labels = mated[spare], [labels[at] for at in spare]
    if not mated.size:
        raise InputError("there are no probes; give at least one, and a gallery item of its person")
    paths = [Path(f"probe {at + 1}") for at in range(len(mated))]
    others = [f"stranger {at + 1}" for at in range(len(non_mated))]
    return _test(
        Precomputed(columns),
        Features(mated.T, labels, paths, np.array(labels)),
        Features(non_mated.T, others, list(map(Path, others)), np.array(others)),
    )


def _test(
    method: Method,
    mated: Listed,
    non_mated: Listed,
    detector: str = "auto",
    progress: Progress = silent,
    not_enrolled: tuple[Skipped, ...] = (),
) -> Evaluation:
    probes, strangers = (
        aligned(x, method.aligns_as, detector, progress) for x in (mated, non_mated)
    )
    attempts = Attempts.joined([Attempts.of(method, probes, strangers, progress)], probes.skipped)
    names = set(attempts.names)
    warnings = [
        *leaks.unenrolled_probes(names, attempts.probes["name"].tolist()),
        *leaks.enrolled_strangers(names, strangers.labels),
    ]
    if method.enrolled:
        warnings += leaks.shared_images(method.enrolled, probes, "probes")
        warnings += leaks.shared_images(method.enrolled, strangers, "strangers")
    return summarise(
        attempts,
        warnings=warnings,
        model=method.model,
        settings=method.settings,
        seed=None,
        skipped=not_enrolled + probes.skipped + strangers.skipped,
        alignment=describe_alignment(method.enrolled, probes, strangers),
    )
