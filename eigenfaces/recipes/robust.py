"""`robust`: the nearest person's mean, in the shipped face space."""

from dataclasses import dataclass

import numpy as np

from eigenfaces.features.face_space import DESCRIPTORS, N_IDENTITY, FaceSpace, face_space
from eigenfaces.matching.calibration import Prior
from eigenfaces.matching.gallery import NearestMean
from eigenfaces.recipes.projection import Projection
from eigenfaces.recipes.recipe import Recipe, Settings
from eigenfaces.recipes.training_set import TrainingSet
from eigenfaces.runtime.progress import Progress, silent


@dataclass(frozen=True)
class ShippedSpace(Projection):
    """Into the shipped face space, less `skip` components. It is read when it is first needed."""

    skip: int = 0

    @property
    def linear(self) -> FaceSpace:
        return face_space(self.skip)

    def weigh(self, images: np.ndarray, progress: Progress = silent) -> np.ndarray:
        return DESCRIPTORS.project(images, self.linear, progress=progress)


class _Robust(Recipe):
    def fit(self, faces: TrainingSet, settings: Settings) -> Projection:
        return ShippedSpace(settings.skip_components)


RECIPE = _Robust(
    matcher=NearestMean,
    prior=Prior(
        0.0263,
        0.0549,
        6.02,
        bend=0.134,
        averaging=0.975,
        shared=0.426,
        everyday=0.294,
        widening=0.256,
        caution=0.0895,
    ),
    pair_prior=Prior(0.209, 0.0556, 17.7),
    extractor=DESCRIPTORS,
    verified=slice(N_IDENTITY),  # the texture part also sees a shared camera and room
)
