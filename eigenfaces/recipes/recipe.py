"""What a recipe consists of, and the settings that a model is trained with and keeps."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from numbers import Real
from typing import Any, Literal

import numpy as np

from eigenfaces.errors import InputError, notify
from eigenfaces.features.extractors import PIXELS, Extractor
from eigenfaces.matching.calibration import Prior
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.scores import Probes
from eigenfaces.matching.search import METRICS
from eigenfaces.recipes import FOR_CROPS, NORMALISATIONS, RECIPES
from eigenfaces.recipes.projection import Projection
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.runtime.checks import whole_number
from eigenfaces.subspace.checks import check_request
from eigenfaces.subspace.space import Subspace

_NO_FACES = TrainingSet(np.empty((0, 0, 0), np.uint8), np.empty(0, int))


@dataclass(frozen=True)
class Settings:
    """The choices made at training. `eigenfaces.train` describes them.

    With `follows_gallery`, nobody chose the recipe, and each fit takes the one that suits.
    """

    recipe: str = FOR_CROPS
    metric: str = "cosine"
    variance: float | None = None
    n_components: int | None = None
    far: float = 0.01
    skip_components: int = 0
    discriminants: int | None = None
    normalize: str = "none"
    follows_gallery: bool = False

    def __post_init__(self) -> None:
        for option, choices in {"metric": METRICS, "normalize": NORMALISATIONS}.items():
            if (value := getattr(self, option)) not in choices:
                raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
        check_far(self.far)
        check_request(self.variance, self.n_components)
        learns_from = recipe_named(self.recipe).learns_from
        most = self.n_components - 1 if self.n_components and learns_from != "nothing" else None
        whole_number(self.skip_components, "skip_components", 0, most)
        if self.discriminants is not None:
            whole_number(self.discriminants, "discriminants", 1)
            if learns_from != "names":
                raise InputError(
                    "only a recipe with LDA has discriminants; name one, or leave them out",
                    command="--recipe lda",
                )

    @property
    def extractor(self) -> Extractor:
        """The recipe's, with this normalisation."""
        return recipe_named(self.recipe).extractor.normalising(self.normalize)

    @property
    def needs_pictures(self) -> bool:
        """Whether anything is done to the pixels, so that other numbers cannot stand for them."""
        return self.extractor != PIXELS

    @property
    def idle_options(self) -> list[str]:
        """The options that are set, but change only the eigenfaces shown, and no match."""
        recipe = recipe_named(self.recipe)
        idle = ["n_components", "variance"] if recipe.learns_from == "nothing" else []
        if self.extractor == recipe.extractor:
            idle.append("normalize")
        return sorted(each for each in idle if getattr(self, each) != getattr(Settings, each))

    def check_people(self, people: np.ndarray) -> None:
        """Refuse a gallery that this recipe cannot be fitted to, given whose each face is."""
        n_people = len(np.unique(people))
        if recipe_named(self.recipe).needs_scatter and n_people in (1, len(people)):
            raise InputError(
                f"{self.recipe} needs two people, and two photos of someone; add photos, or use "
                "another recipe"
            )
        if (self.discriminants or 0) >= max(n_people, 1):
            notify(f"{n_people} people give at most {n_people - 1} discriminants")

    def changed(self, **changes: Any) -> "Settings":
        """With those of `train`'s options that are not None."""
        if unknown := set(changes) - {each.name for each in fields(self)}:
            raise InputError(f"there is no option {unknown.pop()}; give those of train")
        changes = {option: value for option, value in changes.items() if value is not None}
        if {"variance", "n_components"} & set(changes):  # either one replaces the other
            changes = {"variance": None, "n_components": None} | changes
        if self.follows_gallery and (implied := implied_recipe(changes)):
            changes = {"recipe": implied} | changes
        if "recipe" in changes:
            kept = self.discriminants if changes["recipe"] == self.recipe else None
            changes = {"discriminants": kept} | changes | {"follows_gallery": False}
        return replace(self, **changes)


@dataclass(frozen=True, kw_only=True)
class Recipe(ABC):
    """A method of recognition: aligned face -> features -> weights -> match.

    One that learns nothing from the gallery needs only `fit`. Any other overrides every method.

    Attributes
    ----------
    matcher : subclass of Gallery
    prior, pair_prior : Prior
        Of impostors' scores in identification, and in verification.
    extractor : Extractor
    needs_scatter : bool
        Whether it needs both scatters: within people, and between them.
    verified : slice
        Which of the weights are compared when there are only two faces to go by.
    """

    matcher: type[Gallery]
    prior: Prior
    pair_prior: Prior
    extractor: Extractor = PIXELS
    needs_scatter: bool = False
    verified: slice = field(default_factory=lambda: slice(None))

    @property
    def learns_from(self) -> Literal["nothing", "faces", "names"]:
        """What `fit` takes from the gallery."""
        return "nothing"

    @abstractmethod
    def fit(self, faces: TrainingSet, settings: Settings) -> Projection:
        """The projection for these faces."""

    def fit_fold(
        self, faces: TrainingSet, chosen: np.ndarray, settings: Settings
    ) -> tuple[Probes, np.ndarray]:
        """All the faces as a fit to those in a mask sees them, and the variance along each axis."""
        projection = self.fit(_NO_FACES, settings)
        return Probes.of(faces.weights(projection)), projection.axis_variances()

    def restore(
        self, arrays: Mapping[str, np.ndarray], eigenfaces: Subspace, settings: Settings
    ) -> Projection:
        """The projection of a saved model."""
        return self.fit(_NO_FACES, settings)


def implied_recipe(options: Mapping[str, Any]) -> str | None:
    """Whoever sets an option of the eigenfaces means to match by them, as `classic` does."""
    own = "variance", "n_components", "skip_components", "normalize"
    is_set = any(options.get(each) not in (None, getattr(Settings, each)) for each in own)
    return "classic" if is_set else None


def recipe_named(name: str) -> Recipe:
    """One of `RECIPES`, or else another package's, imported when it is first used."""
    if name in RECIPES:
        return import_module(f"eigenfaces.recipes.{name}").RECIPE
    return import_module("eigenfaces.recipes.plug_in").installed_recipe(str(name))


def check_far(far: object) -> None:
    """Refuse a stranger rate that is not a share."""
    if not isinstance(far, Real) or not 0 < float(far) < 1:
        raise InputError(f"far must be a share between 0 and 1, such as 0.01, not {far!r}")
