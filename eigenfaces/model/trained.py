"""What a model consists of. `Recognizer` adds all that is done with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.detection.aligner import AlignedFace, Aligner, Alignment, check_detector
from eigenfaces.detection.crop_style import imitated
from eigenfaces.errors import InputError, ModelError
from eigenfaces.faces.keys import ByFace
from eigenfaces.faces.matrix import Faces, fingerprint
from eigenfaces.features.extractors import PIXELS
from eigenfaces.features.normalisation import normalised
from eigenfaces.io.names import clean_name
from eigenfaces.matching.calibration import Calibration
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.results import Doubt, finite_or_none
from eigenfaces.model.memory import Memory, Rejection
from eigenfaces.model.probes import as_images
from eigenfaces.recipes.projection import Projection
from eigenfaces.recipes.recipe import Recipe, Settings, recipe_named
from eigenfaces.subspace.space import Subspace


class UnreadFaces(Protocol):
    """What fetches a model's faces, and has their keys at hand."""

    @property
    def keys(self) -> tuple[str, ...]:
        """As `Faces.keys`."""

    def __call__(self) -> Faces:
        """Read them."""


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel:
    """The parts that training makes and a file holds, and what follows from them.

    Attributes
    ----------
    names : tuple of str
        The enrolled people, in natural order.
    space : Subspace
        The mean face and eigenfaces of the enrolled people, in pixels, whatever the recipe.
        With fewer than two different photos, those of the population.
    projection : Projection
        From an aligned face to the weights that are matched.
    n_fitted : int
        How many faces `space` was fitted to.
    stored_faces : Faces, callable or None
        `faces`, or what fetches them from disk. None for an imported model.
    tests_faces : bool
        Whether a picture can be called `not_a_face`.
    doubts : dict
        Why the audit doubts some of the faces, by their index.
    duplicates : tuple
        Pairs of names that seem to be one person.
    memory : Memory
        The rejections, and who was removed.
    pca_seconds : float or None
        How long dual PCA took to find `space`. It is never saved, so a loaded model has None.
    """

    settings: Settings
    alignment: Alignment
    names: tuple[str, ...]
    space: Subspace
    projection: Projection
    gallery: Gallery
    calibration: Calibration
    n_fitted: int
    stored_faces: Faces | UnreadFaces | None = None
    tests_faces: bool = False
    doubts: Mapping[int, Doubt] = field(default_factory=dict)
    duplicates: tuple[tuple[str, str], ...] = ()
    memory: Memory = field(default_factory=Memory)
    pca_seconds: float | None = None
    _aligners: dict[str, Aligner] = field(default_factory=dict, init=False)

    @property
    def recipe(self) -> Recipe:
        """What is done to an aligned face."""
        return recipe_named(self.settings.recipe)

    @property
    def explained(self) -> np.ndarray:
        """The share of the variance in each eigenface. LDA may use more than `space` keeps."""
        return self.projection.explained(self.space)

    @property
    def n_ranked(self) -> int:
        """How many axes were fitted to the gallery, so that the first few stand for them all."""
        return 0 if self.recipe.learns_from == "nothing" else len(self.gallery.weights)

    @property
    def uses_eigenfaces(self) -> bool:
        """Whether matching starts from the PCA of the pixels. If not, `space` is only drawn."""
        return self.recipe.learns_from != "nothing" and self.recipe.extractor == PIXELS

    @property
    def matches_eigenfaces(self) -> bool:
        """Whether the gallery's weights are those of `space`, as in the textbook method."""
        return self.n_ranked > 0 and self.projection.linear.axes is self.space.components

    @property
    def imitates_crops(self) -> bool:
        """Whether a face from a photo is moved about until it is most like an enrolled crop."""
        return bool(self.names) and self.alignment.from_crops and not self.recipe.extractor.aligns

    @property
    def shape(self) -> tuple[int, int]:
        """The (height, width) of an aligned face."""
        return self.alignment.shape

    @property
    def labels(self) -> list[str]:
        """Whose each face of the gallery is."""
        return [self.names[person] for person in self.gallery.people]

    @property
    def threshold(self) -> float:
        """The distance within which a typical face gets a name. Each match has its own."""
        return self.calibration.threshold

    @property
    def has_faces(self) -> bool:
        """Whether the enrolled faces are kept. A model imported from OpenCV has only weights."""
        return self.stored_faces is not None

    @cached_property
    def faces(self) -> Faces:
        """The enrolled faces, in the gallery's order."""
        if self.stored_faces is None:
            raise ModelError(
                "this model was imported without its faces, so they cannot be listed, refitted or "
                "changed; train a new one from the photos"
            )
        return self.stored_faces() if callable(self.stored_faces) else self.stored_faces

    @property
    def rejections(self) -> tuple[Rejection, ...]:
        """The faces that a user has said are not someone, or are nobody, oldest first."""
        return self.memory.rejections

    def places_of(self, face: AlignedFace) -> list[int]:
        """Where in the gallery this very face is, if a scan found it and it is enrolled.

        A face that was enrolled without its photo, or before format 4, is known by its pixels.
        """
        if not face.key:
            return []
        return self._places[face.key] or self._places[fingerprint(face.image).hex()]

    def enrolled_as(self, face: AlignedFace) -> str | None:
        """Whose this very face is, if it is enrolled under one name and not doubted."""
        people = {self.gallery.people[at] for at in self.places_of(face) if at not in self.doubts}
        return self.names[people.pop()] if len(people) == 1 else None

    @cached_property
    def _places(self) -> ByFace[int]:
        keys = () if self.stored_faces is None else self.stored_faces.keys
        return ByFace(keys, range(len(keys)))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle may outlive the file, and cannot hold detectors."""
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        faces = self.faces if self.has_faces else None
        return state | {"stored_faces": faces, "pca_seconds": None, "_aligners": {}}

    def weigh(self, images: ArrayLike) -> np.ndarray:
        """Map faces (n_samples, height, width) to weights (n_components, n_samples)."""
        return self.projection.weigh(as_images(images, self.shape))

    def normalised(self, images: np.ndarray) -> np.ndarray:
        """Faces (n_samples, height, width) as `space` takes them: see `normalize` of `train`."""
        return normalised(images, self.settings.normalize)

    def gallery_face(self, index: int) -> np.ndarray:
        """An enrolled face, as uint8 (height, width). An imported model rebuilds it."""
        if self.has_faces:
            return self.faces.images[index]
        rebuilt = self.space.reconstruct(self.gallery.weights[:, index]).reshape(self.shape)
        return np.clip(np.rint(rebuilt), 0, 255).astype(np.uint8)

    def info(self) -> dict[str, Any]:
        """The people and the settings, as the command line prints them in JSON."""
        return {
            "recipe": self.settings.recipe,
            "detector": self.alignment.detector,
            "faces": len(self.gallery.people),
            "people": len(self.names),
            "names": list(self.names),
            "counts": np.bincount(self.gallery.people).tolist(),
            "shape": list(self.shape),
            "components": len(self.explained),
            "variance": min(float(self.explained.sum()), 1.0),
            "dimensions": len(self.gallery.weights),
            "fitted": self.n_fitted,
            "metric": self.settings.metric,
            "far": self.settings.far if self.has_faces else None,
            "threshold": finite_or_none(self.calibration.threshold),
            "verify_threshold": finite_or_none(self.calibration.verify_threshold),
            "accuracy": self.calibration.accuracy,
            "refused": self.calibration.refused,
            "cautious": self.calibration.cautious,
            "skip_components": self.settings.skip_components,
            "doubts": len(self.doubts),
            "has_faces": self.has_faces,
            "discriminants": min(len(self.gallery.weights), max(len(self.names) - 1, 0))
            if self.recipe.learns_from == "names"
            else None,
            "normalize": self.settings.normalize,
            "rejections": len(self.rejections),
        }

    def person(self, name: str) -> int:
        """The index of an enrolled person in `names`."""
        if (name := clean_name(name)) not in self.names:
            from difflib import get_close_matches

            if close := get_close_matches(name, self.names, n=1):
                raise InputError(f"nobody called {name} is enrolled; did you mean {close[0]}?")
            raise InputError(
                f"nobody called {name} is enrolled; see who is", command="eigenfaces info"
            )
        return self.names.index(name)

    def aligner(self, detector: str = "auto") -> Aligner:
        """What aligns new pictures as this model's faces were aligned."""
        check_detector(detector)
        if detector not in self._aligners:
            # A copy's method makes no cycle of references.
            crops = replace(self)._some_faces if self.imitates_crops else None
            self._aligners[detector] = Aligner(self.alignment, detector, crops=crops)
        return self._aligners[detector]

    def _some_faces(self) -> np.ndarray:
        return np.array(list(map(self.gallery_face, imitated(len(self.gallery.people)))))
