"""Many methods on the same splits: the usual table of a paper on eigenfaces."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.errors import InputError, collecting_notices
from eigenfaces.evaluation import leaks
from eigenfaces.evaluation.features import Features, Samples
from eigenfaces.evaluation.methods import Classifier, classifier_options, is_classifier
from eigenfaces.evaluation.records import (
    Result,
    alignment_options,
    describe_alignment,
    model_options,
)
from eigenfaces.evaluation.sources import aligned, load_samples
from eigenfaces.evaluation.splits import MOST_SPLITS, Protocol
from eigenfaces.faces.loading import Source
from eigenfaces.faces.matrix import Faces, number_people
from eigenfaces.io.matrices import Labels
from eigenfaces.recipes import FOR_CROPS, FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings, implied_recipe, recipe_named
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.runtime.wording import count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Method: TypeAlias = Settings | tuple[Any, str]  # or a classifier, with its `normalize`
_MOST_FACES = 10_000  # whose Gram matrix takes 800 MB
_PER_PERSON = 5
_SWEPT = "metric", "n_components", "variance", "skip_components", "discriminants", "normalize"


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison(Result):
    """How each setting did.

    Attributes
    ----------
    results : tuple of dict
        For each setting: its options, its "per_person", and the mean and standard deviation over
        the splits, "rank1" and "rank1_sd". The deviation is None unless the splits were random.
    rates : float array of shape (n_results, n_repeats)
        The rank-1 rate of each on each of its splits.
    splits : bool array of shape (n_splits, n_faces)
        Which of `faces` were trained on: `n_repeats` rows for each `per_person` in turn.
    faces : Faces or Features
        The source's, and then any probes that were given.
    protocol : str
        What was tried, in a sentence.
    """

    results: tuple[dict[str, Any], ...]
    rates: np.ndarray = field(repr=False)
    splits: np.ndarray = field(repr=False)
    faces: Samples = field(repr=False)
    protocol: str = field(repr=False)

    @property
    def table(self) -> list[dict[str, Any]]:
        """The results, each with all that is needed to repeat it."""
        return self._stamped(self.results)

    def to_dict(self) -> dict[str, Any]:
        """The comparison as the command line prints it in JSON."""
        results = list(map(dict, self.results))
        sizes = {"faces": len(self.faces), "people": len(self.faces.names)}
        return super().to_dict() | {"results": results} | sizes

    def figure(self) -> "Figure":
        """Rank-1 against the count that varies, with a line for each other setting."""
        from eigenfaces.plots.comparison import comparison_figure

        return comparison_figure(self.results, f"{self.protocol}. {self.alignment}")

    def save_figure(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write `figure()` as .png, .svg or .pdf. Only `replace` overwrites a file not ours."""
        from eigenfaces.plots.files import FIGURE
        from eigenfaces.plots.style import save

        save(self.figure(), Path(path), FIGURE, replace=replace)


def compare(
    source: Source | Faces | ArrayLike,
    *,
    per_person: int | Iterable[int] | None = None,
    repeats: int = 10,
    first: bool = False,
    leave_one_out: bool = False,
    probes: Source | Faces | ArrayLike | None = None,
    probe_labels: Labels | None = None,
    seed: int = 0,
    recipe: Any = None,
    progress: Progress = silent,
    **options: Any,
) -> Comparison:
    """Measure the rank-1 rate of every combination of settings, all on the same splits.

    A combination that makes no sense is left out, with a notice.

    Parameters
    ----------
    source, probes, probe_labels
        As for `evaluate`. Given probes are tested in place of the source's other photos.
    per_person : int or list of int, optional
        Train on so many photos of each person. By default 5 or, with `probes`, all.
    repeats, seed : int
        How many random draws of those photos are made, and how.
    first : bool
        Instead, take each person's first photos.
    leave_one_out : bool
        Instead, test each photo after training on all the others.
    recipe : a name, a scikit-learn classifier or pipeline, or a list of them
    metric, n_components, variance, skip_components, discriminants, normalize : values or lists
        As for `eigenfaces.train`. The results come in this order, the last changing fastest.
    **options
        As for `eigenfaces.load_faces`.
    """
    repeats, seed = whole_number(repeats, "repeats", 1, MOST_SPLITS), whole_number(seed, "seed")
    if leave_one_out and (first or probes is not None):
        raise InputError("leaving one out makes its own splits; give no probes or first photos")
    sizes: list[Any] = [None]
    if not leave_one_out and (per_person is not None or first or probes is None):
        asked = _listed("per_person", _PER_PERSON if per_person is None else per_person)
        sizes = [whole_number(each, "per_person", 1) for each in asked]
    protocols = [Protocol(size, repeats, seed, first, leave_one_out) for size in sizes]
    recipes = _listed("recipe", recipe)
    choices = {key: _listed(key, options.pop(key, getattr(Settings, key))) for key in _SWEPT}
    for option, values in (choices | {"recipe": recipes}).items():
        for value in values:  # one that is wrong in itself fails before the photos are read
            if not is_classifier(value):
                Settings("lda").changed(**{option: value})  # it takes every option

    options |= {"as_features": any(map(is_classifier, recipes)), "progress": progress}
    enrolled, given, _ = load_samples(source, probes, None, probe_labels, **options)
    detector = options.get("detector", "auto")
    given = aligned(given, enrolled, detector, progress)
    sweep = _Sweep(enrolled, given, progress)
    methods = list(sweep.methods(recipes, choices))
    splits = [sweep.run(methods, each, named=len(protocols) > 1) for each in protocols]
    if not sweep.results:
        raise InputError(next(iter(sweep.left_out.values())))
    warnings = [*sweep.warnings, *(f"{x} is left out: {why}" for x, why in sweep.left_out.items())]

    rates, all_splits = np.array(sweep.rates), np.concatenate(splits)
    rates.flags.writeable = all_splits.flags.writeable = False
    settings = {
        "per_person": sizes if len(sizes) > 1 else sizes[0],
        "repeats": rates.shape[1],
        "leave_one_out": bool(leave_one_out),
        **alignment_options(enrolled.alignment),
        "first": bool(first),
        "probes": sweep.n_given or None,
    }
    return Comparison(
        results=tuple(sweep.results),
        rates=rates,
        splits=all_splits,
        faces=sweep.faces,
        protocol=sweep.describe(protocols[0]),
        settings=settings,
        seed=seed if protocols[0].is_random else None,
        skipped=sweep.faces.skipped,
        warnings=tuple(dict.fromkeys(warnings)),
        alignment=describe_alignment(sweep.faces),
    )


def _listed(option: str, given: Any) -> list[Any]:
    several = isinstance(given, Iterable) and not (isinstance(given, str) or is_classifier(given))
    if not (values := list(given) if several else [given]):
        raise InputError(f"{option} is an empty list; give a value, or leave it out")
    return values


class _Sweep:
    """Tries methods on splits of the same faces, and gathers what comes of it.

    Recipes are fitted as training's folds are, all from one Gram matrix.
    """

    def __init__(self, enrolled: Samples, given: Any, progress: Progress) -> None:
        self.faces = enrolled.joined(given)
        self.n_given = len(given) + sum(1 for each in given.skipped if each.name)
        if len(self.faces) > _MOST_FACES:
            raise InputError(
                f"a comparison takes {_MOST_FACES:,} faces at most, not {len(self.faces):,}; "
                "list fewer, or evaluate one setting at a time"
            )
        if len(enrolled.names) < 2:
            raise InputError("there is nobody to tell apart; give photos of at least two people")
        self._enrolled, self._progress, faces = enrolled, progress, self.faces
        self._people = number_people(faces.labels, enrolled.names)
        images = faces.images if isinstance(faces, Faces) else faces.matrix.T[:, np.newaxis]
        self._training_set = TrainingSet(images, self._people)
        self.results: list[dict[str, Any]] = []
        self.rates: list[np.ndarray] = []
        self.left_out: dict[str, str] = {}  # what, and why
        self.warnings = [
            *leaks.shared_images(enrolled, given, "probes"),
            *leaks.unenrolled_probes(set(enrolled.labels), given.labels),
            *([] if self.n_given else leaks.repeated_images(faces)),
        ]

    def methods(self, recipes: list[Any], choices: dict[str, list[Any]]) -> Iterator[_Method]:
        """Each recipe with each combination of the choices that it can take."""
        from_photos = isinstance(self._enrolled, Faces) and self._enrolled.from_photos
        combinations = [dict(zip(choices, x, strict=True)) for x in product(*choices.values())]
        usual = FOR_PHOTOS if from_photos else FOR_CROPS
        usual = next(filter(None, map(implied_recipe, combinations)), usual)
        for recipe in recipes:
            if is_classifier(recipe):
                yield from ((recipe, each) for each in choices["normalize"])
                continue
            recipe = recipe or usual
            for options in combinations:
                try:
                    yield Settings(recipe, **options)
                except InputError as error:
                    varying = (f"{key} {options[key]}" for key in choices if choices[key][1:])
                    self.left_out[", ".join([recipe, *varying]).replace("n_c", "c")] = str(error)

    def run(self, methods: list[_Method], protocol: Protocol, *, named: bool) -> np.ndarray:
        """Add a result for each method that suits the protocol, and return its splits."""
        enrolled, size = self._enrolled, protocol.per_person
        where = f" with {count(size, 'photo')} a person" if size and named else ""
        is_given = np.arange(len(self.faces)) >= len(enrolled)
        trained = np.pad(
            protocol.masks(self._people[~is_given]), ((0, 0), (0, int(is_given.sum())))
        )
        tested = np.broadcast_to(is_given, trained.shape) if self.n_given else ~trained
        if not self.n_given:
            if trained.all():
                self.left_out[f"every setting{where}"] = (
                    "no photo is left to test, as nobody has more than "
                    f"{np.bincount(self._people).max():,}; train on fewer a person, or add photos"
                )
                return trained
            probed = [enrolled.labels[at] for at in np.flatnonzero(tested.any(axis=0))]
            self.warnings += leaks.untested_people(enrolled.names, probed)

        right: dict[int, list[int]] = {row: [] for row in range(len(methods))}
        with one_blas_thread():
            for split, (chosen, asked) in enumerate(zip(trained, tested, strict=True)):
                for row in list(right):  # innermost, so that they share the split's eigenvectors
                    try:
                        if not split:
                            self._check(methods[row], chosen)
                        nearest = self._nearest(methods[row], chosen, asked)
                        right[row].append(np.sum(nearest == self._people[asked]))
                    except InputError as error:
                        self.left_out[_options(methods[row])["recipe"] + where] = str(error)
                        del right[row]
                self._progress("Comparing", split + 1, len(trained))
        for row, counts in right.items():
            self.rates.append(rates := counts / np.asarray(self.n_given or tested.sum(axis=1)))
            deviation = float(rates.std(ddof=1)) if protocol.is_random and counts[1:] else None
            figures = {"rank1": float(rates.mean()), "rank1_sd": deviation, "per_person": size}
            self.results.append(_options(methods[row]) | figures)
        return trained

    def describe(self, protocol: Protocol) -> str:
        """What was tried, in a sentence."""
        parts = [f"{count(len(self._enrolled), 'face')} of {len(self._enrolled.names):,} people"]
        if protocol.leave_one_out:
            return f"{parts[0]}, each left out in turn"
        *others, last = dict.fromkeys(each["per_person"] for each in self.results)
        if last:
            photos = ", ".join([*map(str, others), count(last, "training photo")])
            random = f"{count(protocol.repeats, 'random split')}, seed {protocol.seed}"
            parts += [f"the first {photos} a person" if protocol.first else f"{photos} a person"]
            parts += [random] * protocol.is_random
        return "; ".join(
            parts + [f"tried on {count(self.n_given, 'given probe')}"] * bool(self.n_given)
        )

    def _check(self, method: _Method, chosen: np.ndarray) -> None:
        """Refuse a recipe that does not suit this gallery, and warn of settings with no effect."""
        if not isinstance(method, Settings):
            return
        if isinstance(self.faces, Features) and method.needs_pictures:
            raise InputError("it needs pictures, and these are features; give loaded faces")
        with collecting_notices() as notices:
            method.check_people(self._people[chosen])
        self.warnings += map(str, notices)
        if idle := method.idle_options:
            words = dict.fromkeys(
                "normalisation" if x == "normalize" else "components" for x in idle
            )
            self.warnings.append(
                f"{method.recipe} has features of its own, so it scores the same with any "
                + " or ".join(words)
            )
        if "n_components" not in idle and (method.n_components or 0) >= (n_trained := chosen.sum()):
            self.warnings.append(
                f"{count(n_trained, 'training photo')} give at most "
                f"{count(n_trained - 1, 'component')}, so all higher counts score the same"
            )

    def _nearest(self, method: _Method, chosen: np.ndarray, asked: np.ndarray) -> np.ndarray:
        if not isinstance(method, Settings):
            estimator, normalize = method
            fitted = Classifier(estimator, self.faces.select(chosen), normalize)
            return fitted.predict(self.faces.select(asked))
        recipe = recipe_named(method.recipe)
        probes, variances = recipe.fit_fold(self._training_set, chosen, method)
        weights = probes.weights
        gallery = recipe.matcher(weights[:, chosen], self._people[chosen], method.metric, variances)
        return gallery.distances(weights[:, asked]).argmin(axis=1)


def _options(method: _Method) -> dict[str, Any]:
    options = model_options(method) if isinstance(method, Settings) else classifier_options(*method)
    return {key: value for key, value in options.items() if key != "far"}
