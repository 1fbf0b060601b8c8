"""Recipes whose projection was learned beforehand, and not from the gallery."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from eigenfaces.matching.scores import Probes
from eigenfaces.recipes.projection import Projection
from eigenfaces.recipes.recipe import Recipe, Settings
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.subspace.space import Subspace


@dataclass(frozen=True, kw_only=True)
class Pretrained(Recipe):
    """`projection` takes `skip_components`."""

    projection: Callable[[int], Projection]
    learns_from = "nothing"

    def fit(self, faces: TrainingSet, settings: Settings) -> Projection:
        return self.projection(settings.skip_components)

    def fit_fold(
        self, faces: TrainingSet, chosen: np.ndarray, settings: Settings
    ) -> tuple[Probes, np.ndarray]:
        projection = self.fit(faces, settings)
        return Probes.of(faces.weights(projection)), projection.axis_variances()

    def restore(
        self, arrays: Mapping[str, np.ndarray], eigenfaces: Subspace, settings: Settings
    ) -> Projection:
        return self.projection(settings.skip_components)
