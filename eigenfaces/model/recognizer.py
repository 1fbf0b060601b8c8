"""A model, and all that it does: image -> aligned face -> features -> weights -> match."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.detection.aligner import (
    AlignedFace,
    Aligner,
    Alignment,
    check_detector,
)
from eigenfaces.detection.crop_style import imitated
from eigenfaces.errors import InputError, ModelError
from eigenfaces.faces.matrix import Faces
from eigenfaces.faces.scan import main_face_of, scan_one
from eigenfaces.features.normalisation import normalised
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import clean_name
from eigenfaces.matching.calibration import Calibration
from eigenfaces.matching.gallery import Gallery
from eigenfaces.matching.results import (
    Doubt,
    EnrolledPhoto,
    Explanation,
    Match,
    Verification,
    finite_or_none,
)
from eigenfaces.model.file import write_model
from eigenfaces.model.identification import check_limit, match_faces, verify_faces
from eigenfaces.model.probes import as_aligned, as_images
from eigenfaces.model.remarks import remark_on
from eigenfaces.recipes import FOR_CROPS, FOR_PHOTOS, recipe_named
from eigenfaces.recipes.recipe import Recipe, Settings
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread
from eigenfaces.subspace.projection import Projection
from eigenfaces.subspace.space import Subspace


@dataclass(frozen=True, eq=False, repr=False)
class Recognizer:
    """A trained model. It never changes: `enroll`, `remove` and the like return a new one.

    Make one with `eigenfaces.train` or `eigenfaces.load`. Threads may share it, and it can be
    pickled.

    Attributes
    ----------
    names : tuple of str
        The enrolled people, in natural order.
    space : Subspace
        The mean face and eigenfaces of the enrolled people, in pixels, whatever the recipe.
        With fewer than two different photos, those of the population.
    fitted_projection : Projection or None
        From features to the weights that are matched, unless the recipe ships its own.
    explained : float array
        The share of the variance in each eigenface that matching starts from. LDA may start from
        more than `space` keeps.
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
    """

    settings: Settings
    alignment: Alignment
    names: tuple[str, ...]
    space: Subspace
    fitted_projection: Projection | None
    explained: np.ndarray
    gallery: Gallery
    calibration: Calibration
    n_fitted: int
    stored_faces: Faces | Callable[[], Faces] | None = None
    tests_faces: bool = False
    doubts: Mapping[int, Doubt] = field(default_factory=dict)
    duplicates: tuple[tuple[str, str], ...] = ()
    _aligners: dict[str, Aligner] = field(default_factory=dict, init=False)

    @classmethod
    def fit(
        cls,
        faces: Faces,
        settings: Settings,
        progress: Progress = silent,
        earlier: "Recognizer | None" = None,
    ) -> "Recognizer":
        """Every model is made here. An `earlier` one of the same pixels spares work and notices."""
        from eigenfaces.training.fitting import fit_parts

        if settings.follows_gallery and len(faces):
            settings = replace(settings, recipe=FOR_PHOTOS if faces.from_photos else FOR_CROPS)
        known = {}
        if earlier and earlier._shares_projection(settings):
            known = dict(zip(earlier.faces.ids, earlier.gallery.weights.T, strict=True))
        model = cls(**fit_parts(faces.with_ids(), settings, progress, known))
        remark_on(model, earlier)
        return model

    @property
    def recipe(self) -> Recipe:
        """What is done to an aligned face."""
        return recipe_named(self.settings.recipe)

    @property
    def projection(self) -> Projection:
        """From features to the weights that are matched."""
        if self.fitted_projection:
            return self.fitted_projection
        assert self.recipe.shipped
        return self.recipe.shipped(self.settings.skip_components)

    @property
    def matches_eigenfaces(self) -> bool:
        """Whether the gallery's weights are those of `space`, as in the textbook method."""
        fitted = self.fitted_projection
        return fitted is not None and fitted.axes is self.space.components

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

    def __getstate__(self) -> dict[str, Any]:
        """A pickle may outlive the file, and cannot hold detectors."""
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        return state | {"stored_faces": self.faces if self.has_faces else None, "_aligners": {}}

    def __repr__(self) -> str:
        return (
            f"Recognizer({self.settings.recipe!r}, {len(self.gallery.people)} faces of "
            f"{len(self.names)} people, threshold={self.threshold:.4g})"
        )

    def recognize(
        self,
        photo: ImageSource,
        *,
        top: int = 3,
        threshold: float | None = None,
        far: float | None = None,
        person: str | None = None,
        detector: str = "auto",
        thorough: bool = False,
        caption: str | None = None,
    ) -> list[Match]:
        """Find and identify every face in a photo, largest first.

        Parameters
        ----------
        photo : path, bytes, PIL image or array
        top : int
            How many candidates each match lists.
        threshold : float, optional
            One fixed distance, in place of the model's own rule.
        far : float, optional
            The share of strangers who may get a name, in place of the model's own.
        person : str, optional
            Measure each face against this enrolled person, who is then its first candidate.
        detector : {"auto", "none", "yunet", "cascade"}
            "auto" aligns the photo as the model's faces were aligned; "none" uses it whole.
        thorough : bool
            Search every quarter turn, and tiles of a large photo, even if a face is found at once.
        caption : str, optional
            What errors call a photo that is not a file.
        """
        with one_blas_thread():
            faces = scan_one(photo, self.aligner(detector), caption, thorough=thorough)
            return self.match(faces, top=top, threshold=threshold, far=far, person=person)

    def identify(
        self,
        matrix: ArrayLike | Faces,
        *,
        top: int = 3,
        threshold: float | None = None,
        far: float | None = None,
    ) -> list[Match]:
        """Identify aligned faces in one batch.

        Parameters
        ----------
        matrix : array of shape (n_pixels, n_samples), or (n_pixels,) for one face, or Faces
            uint8, or floats of 0..1 or 0..255. Those of a reconstruction may overshoot.
        top, threshold, far
            As for `recognize`.
        """
        faces = as_aligned(matrix, self.shape)
        return self.match(faces, top=top, threshold=threshold, far=far)

    def match(
        self,
        faces: Sequence[AlignedFace],
        *,
        top: int = 3,
        threshold: float | None = None,
        far: float | None = None,
        person: str | None = None,
        weights: np.ndarray | None = None,
    ) -> list[Match]:
        """Identify faces that `aligner()` cut from a picture. `weights` spares weighing them."""
        return match_faces(self, faces, top, threshold, far, person, weights)

    def verify(
        self,
        first: ImageSource,
        second: ImageSource,
        *,
        threshold: float | None = None,
        far: float | None = None,
        detector: str = "auto",
    ) -> Verification:
        """Say whether the main faces of two photos are one person, who need not be enrolled.

        Raises
        ------
        NoFaceError
            If no face is found in one of them.
        """
        check_limit(self, threshold, far)
        aligner, lenient = self.aligner(detector), not self.names and detector == "auto"
        one = main_face_of(first, aligner, "the first photo", or_whole=lenient)
        other = main_face_of(second, aligner, "the second photo", or_whole=lenient)
        return self.verify_aligned([one], [other], threshold=threshold, far=far)[0]

    def verify_aligned(
        self,
        firsts: Sequence[AlignedFace],
        seconds: Sequence[AlignedFace],
        *,
        threshold: float | None = None,
        far: float | None = None,
    ) -> list[Verification]:
        """As `verify`, for corresponding faces that `aligner()` cut."""
        return verify_faces(self, firsts, seconds, threshold, far)

    def explain(self, match: Match) -> Explanation:
        """Rebuild a matched face from the eigenfaces, and fetch the faces nearest to it."""
        if not isinstance(match, Match):
            raise InputError(
                f"explain takes one Match, not {type(match).__name__}; "
                "give it model.recognize(photo)[0]"
            )
        face = self.normalised(match.face[np.newaxis])[0]
        weights = self.space.project(face.reshape(-1))
        reconstruction = self.space.reconstruct(weights).reshape(self.shape)
        neighbours = tuple(self.gallery_face(each.index) for each in match.candidates)
        return Explanation(match, reconstruction, face - reconstruction, neighbours)

    def weigh(self, images: ArrayLike) -> np.ndarray:
        """Map faces (n_samples, height, width) to weights (n_components, n_samples)."""
        return self.settings.weigh(as_images(images, self.shape), self.fitted_projection)

    def normalised(self, images: np.ndarray) -> np.ndarray:
        """Faces (n_samples, height, width) as `space` takes them: see `normalize` of `train`."""
        return normalised(images, self.settings.normalize)

    def gallery_face(self, index: int) -> np.ndarray:
        """An enrolled face, as uint8 (height, width). An imported model rebuilds it."""
        if self.has_faces:
            return self.faces.images[index]
        rebuilt = self.space.reconstruct(self.gallery.weights[:, index]).reshape(self.shape)
        return np.clip(np.rint(rebuilt), 0, 255).astype(np.uint8)

    def enroll(
        self,
        name: str,
        photos: ImageSource | Sequence[ImageSource],
        *,
        refit: bool = True,
        face: int | None = None,
        detector: str = "auto",
        progress: Progress = silent,
    ) -> "Recognizer":
        """Return a model that also has these photos of a new or known person.

        Parameters
        ----------
        photos : a file, folder, bytes, PIL image or array, or a list of them
            One that is faceless, unreadable or already enrolled is skipped, with a notice.
        refit : bool
            Fit and calibrate afresh, as training would. If False, only project the new faces.
        face : int, optional
            Which face of each photo, from 1, as `recognize` lists them. By default the one that
            best fits the person's other photos.
        """
        from eigenfaces.model.enrolment import enrol

        return enrol(
            self, name, photos, refit=refit, detector=detector, face=face, progress=progress
        ).model

    def photos(self, name: str | None = None) -> list[EnrolledPhoto]:
        """The enrolled photos of one person, or of everyone, with their ids and any doubts."""
        faces, people = self.faces, self.gallery.people
        only = None if name is None else self.person(name)
        return [
            EnrolledPhoto.of(faces.ids[at], faces.labels[at], faces.paths[at], self.doubts, at)
            for at in people.argsort(kind="stable").tolist()
            if only in (None, people[at])
        ]

    def remove(
        self, name: str, *, photo: str | Collection[str] | None = None, progress: Progress = silent
    ) -> "Recognizer":
        """Return a model without this person or, given an id or several, without those photos."""
        faces, leaving = self.faces, self.gallery.people == self.person(name)
        if photo is not None:
            chosen = list(map(self._index_of, [photo] if isinstance(photo, str) else photo))
            if others := [index for index in chosen if not leaving[index]]:
                raise InputError(
                    f"photo {faces.ids[others[0]]} is filed under {faces.labels[others[0]]}, not "
                    f"{name}; give that name, or another id"
                )
            leaving = np.isin(np.arange(len(faces)), chosen)
        return self.refitted(faces.select(~leaving), progress)

    def move(self, photo: str, name: str, *, progress: Progress = silent) -> "Recognizer":
        """Return a model in which the photo with this id is filed under this name, new or not."""
        labels = list(self.faces.labels)
        labels[self._index_of(photo)] = clean_name(name)
        moved = replace(self.faces.relabelled(labels), confirmed=self.faces.confirmed - {photo})
        return self.refitted(moved, progress)

    def confirm(self, photo: str, *, progress: Progress = silent) -> "Recognizer":
        """Return a model in which the photo with this id is who it is filed as, beyond doubt."""
        self._index_of(photo)
        return self.refitted(
            replace(self.faces, confirmed=self.faces.confirmed | {photo}), progress
        )

    def rename(
        self, old: str, new: str, *, merge: bool = False, progress: Progress = silent
    ) -> "Recognizer":
        """Return a model in which a person has another name. To take someone else's, `merge`."""
        old, new = self.names[self.person(old)], clean_name(new)
        if new in self.names and new != old and not merge:
            raise InputError(
                f"{new} is already enrolled; to make {old} and {new} one person, merge them",
                command="--merge",
            )
        labels = [new if label == old else label for label in self.faces.labels]
        return self.refitted(self.faces.relabelled(labels), progress)

    def refit(
        self,
        *,
        shape: tuple[int, int] | None = None,
        detector: str = "auto",
        progress: Progress = silent,
        **settings: Any,
    ) -> "Recognizer":
        """Train again on the model's own faces. Options are those of `train`; the rest are kept."""
        from eigenfaces.faces.realigning import realigned

        changed, faces = self.settings.changed(**settings), realigned(self.faces, shape, detector)
        if changed.recipe != self.settings.recipe or "discriminants" in settings:
            changed.check_people(faces.people)
        earlier = replace(self, doubts={}) if faces is self.faces else None
        return self.fit(faces, changed, progress, earlier)

    def refitted(self, faces: Faces, progress: Progress = silent) -> "Recognizer":
        """A model of mostly the same faces, as training with these settings would give."""
        return self.fit(faces, self.settings, progress, self)

    def save(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the model atomically, for its owner only. Only `replace` overwrites a non-model."""
        write_model(self, path, replace=replace)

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
            if self.recipe.axes
            else None,
            "normalize": self.settings.normalize,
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

    def _index_of(self, photo: str) -> int:
        if photo not in self.faces.ids:
            raise InputError(
                f"no enrolled photo has the id {photo}; list the photos again",
                command="eigenfaces photos",
            )
        return self.faces.ids.index(photo)

    def _shares_projection(self, settings: Settings) -> bool:
        own = self.settings
        same = (own.recipe, own.skip_components) == (settings.recipe, settings.skip_components)
        return same and self.fitted_projection is None
