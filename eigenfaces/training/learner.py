"""`compare`'s way to a recipe's `fit_fold`."""

import numpy as np

from eigenfaces.matching.scores import Probes
from eigenfaces.recipes.recipe import Settings, recipe_named
from eigenfaces.recipes.training_set import TrainingSet


class Learner(TrainingSet):
    def fit(self, chosen: np.ndarray, settings: Settings) -> tuple[Probes, np.ndarray]:
        return recipe_named(settings.recipe).fit_fold(self, chosen, settings)
