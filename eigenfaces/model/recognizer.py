"""A model, and all that it does: image -> aligned face -> features -> weights -> match."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.errors import InputError, notify
from eigenfaces.faces.keys import KEY
from eigenfaces.faces.matrix import Faces
from eigenfaces.faces.scan import main_face_of, scan_one
from eigenfaces.features.face_classifier import are_faces
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import clean_name
from eigenfaces.matching.results import Doubt, EnrolledPhoto, Explanation, Match, Verification
from eigenfaces.model.file import write_model
from eigenfaces.model.identification import check_limit, match_faces, verify_faces
from eigenfaces.model.memory import Memory, Rejection, without_name
from eigenfaces.model.probes import as_aligned
from eigenfaces.model.remarks import remark_on, remark_on_recipe
from eigenfaces.model.trained import TrainedModel
from eigenfaces.recipes import FOR_CROPS, FOR_PHOTOS
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import one_blas_thread


class Recognizer(TrainedModel):
    """A trained model. It never changes: `enroll`, `remove` and the like return a new one.

    Make one with `eigenfaces.train` or `eigenfaces.load`. Threads may share it, and it can be
    pickled. `TrainedModel` describes its parts.
    """

    match = match_faces
    verify_aligned = verify_faces

    @classmethod
    def fit(
        cls,
        faces: Faces,
        settings: Settings,
        progress: Progress = silent,
        earlier: "Recognizer | None" = None,
        memory: Memory | None = None,
    ) -> "Recognizer":
        """Every model is made here. An `earlier` one of the same pixels spares work and notices."""
        from eigenfaces.training.fitting import fit_parts

        if settings.follows_gallery and len(faces):
            settings = replace(settings, recipe=FOR_PHOTOS if faces.from_photos else FOR_CROPS)

        known = {}
        if earlier:
            weights = dict(zip(earlier.faces.ids, earlier.gallery.weights.T, strict=True))
            known[earlier.projection] = weights
        faces, memory = faces.with_ids(), (memory or Memory()).of_people(faces.labels)
        parts = fit_parts(faces, settings, progress, known, _standing_doubts(faces, memory))
        model = cls(**parts, memory=memory)
        remark_on(model, earlier)
        return model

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
        return self.match(as_aligned(matrix, self.shape), top=top, threshold=threshold, far=far)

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
            One that is faceless, unreadable or already enrolled is skipped, with a notice. If most
            do not look like the person of that name, all are doubted until they are confirmed.
            Any rejection of these faces as that person is taken back.
        refit : bool
            Fit and calibrate afresh, as training would. If False, only project the new faces.
        face : int, optional
            Which face of each photo, from 1, as `recognize` lists them. By default the one that
            best fits the person's other photos.
        """
        from eigenfaces.model.enrolment import new_faces

        intake = new_faces(self, name, photos, detector=detector, face=face, progress=progress)
        model = self.without_rejections(intake.taken_back, progress=progress)
        return model.with_faces(intake.faces, refit=refit, progress=progress)

    def with_faces(
        self,
        new: Faces,
        *,
        refit: bool = True,
        confirmed: bool = False,
        progress: Progress = silent,
    ) -> "Recognizer":
        """As `enroll`, for aligned faces that are not enrolled yet. `confirmed` bars any doubt."""
        if not len(new):
            return self
        enrolled = self.faces if self.names else Faces.none(new.alignment)
        faces = enrolled.joined(new).with_ids()
        added = faces.ids[len(enrolled) :]
        vouched = faces.confirmed.union(added if confirmed else ())
        faces = replace(faces, edited=faces.edited.union(added), confirmed=vouched, skipped=())
        memory = self.memory.accepting(new).of_people(faces.labels)
        if refit or not self.names or (new.questioned and not confirmed):
            return self.refitted(faces, progress, memory)
        for index in np.flatnonzero(~are_faces(new.images) & self.tests_faces):
            path = new.paths[index]
            notify(f"{path} does not look like a face; it was enrolled, but check it", path)
        weights = np.hstack([self.gallery.weights, self.weigh(new.images)])
        gallery = replace(self.gallery, weights=weights, people=faces.people)
        names = tuple(faces.names)
        return replace(self, names=names, gallery=gallery, stored_faces=faces, memory=memory)

    def reject(
        self,
        photos: ImageSource | Sequence[ImageSource],
        *,
        name: str | None = None,
        face: int | None = None,
        detector: str = "auto",
        thorough: bool = False,
        progress: Progress = silent,
    ) -> "Recognizer":
        """Return a model that knows that these faces are not someone, wherever their photos go.

        One that is enrolled as that person is doubted from then on.

        Parameters
        ----------
        photos : a file, folder, bytes, PIL image or array, or a list of them
            A file that `group` wrote stands for the face that it was cut from.
        name : str, optional
            Who they are not. By default they are dismissed: nobody to be named or grouped.
        face : int, optional
            Which face of each photo, from 1, as `recognize` lists them. Without it, a photo of
            several is skipped, with a notice, unless just one of them passes for `name`.
        """
        from eigenfaces.model.rejecting import faces_meant

        meant = faces_meant(
            self,
            photos,
            name=name,
            face=face,
            detector=detector,
            thorough=thorough,
            progress=progress,
        )
        return self.with_keys(meant.enrolled).with_rejections(meant.rejections, progress=progress)

    def with_keys(self, keys: Mapping[int, str]) -> "Recognizer":
        """Give enrolled faces, by index, the keys that their photos have shown them to have."""
        if all(self.faces.keys[at] == key for at, key in keys.items()):
            return self
        every = tuple(keys.get(at, key) for at, key in enumerate(self.faces.keys))
        return replace(self, stored_faces=replace(self.faces, keys=every))

    def with_rejections(
        self, rejections: Iterable[Rejection], *, progress: Progress = silent
    ) -> "Recognizer":
        """As `reject`, for faces whose keys are at hand."""
        checked = []
        for each in rejections:
            if not KEY.fullmatch(each.key):
                raise InputError(f"{each.key!r} is not a face's key; give a match's key")
            name = None if each.name is None else self.names[self.person(each.name)]
            checked.append(replace(each, name=name))
        return self.remembering(self.memory.adding(checked), progress)

    def without_rejections(
        self, rejections: Iterable[Rejection], *, progress: Progress = silent
    ) -> "Recognizer":
        """Return a model in which these `rejections` are taken back."""
        return self.remembering(self.memory.without(rejections), progress)

    def photos(self, name: str | None = None) -> list[EnrolledPhoto]:
        """The enrolled photos of one person, or of everyone, with their ids and any doubts."""
        faces, people = self.faces, self.gallery.people
        only = None if name is None else self.person(name)
        photos = []
        for at in people.argsort(kind="stable").tolist():
            if only in (None, people[at]):
                doubt, other = astuple(self.doubts[at]) if at in self.doubts else (None, None)
                entry = faces.ids[at], faces.labels[at], faces.paths[at]
                photos.append(EnrolledPhoto(*entry, doubt, at, other))
        return photos

    def rejected_as(self, name: str | None = None) -> list[Rejection]:
        """The rejections that name one person, or else all of them."""
        own = self.names[self.person(name)] if name else None
        return [each for each in self.rejections if own in (None, each.name)]

    def listing(self, name: str | None = None) -> dict[str, Any]:
        """The `photos` and the rejections, as the command line prints them in JSON."""
        return {
            "photos": [each.to_dict() for each in self.photos(name)],
            "rejections": [each.to_dict() for each in self.rejected_as(name)],
        }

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
        kept, name = faces.select(~leaving), clean_name(name)
        if name in kept.labels:
            return self.refitted(kept, progress)
        paths = kept.paths
        for each in self.memory.names_of(name):
            entries = zip(paths, kept.labels, strict=True)
            paths = [path if each in own else without_name(path, each) for path, own in entries]
        return self.refitted(replace(kept, paths=paths), progress, self.memory.removing(name))

    def move(self, photo: str, name: str, *, progress: Progress = silent) -> "Recognizer":
        """Return a model in which the photo with this id is filed under this name, new or not."""
        labels, at = list(self.faces.labels), self._index_of(photo)
        labels[at] = clean_name(name)
        faces = self.faces.relabelled(labels)
        questioned = faces.questioned - {faces.keys[at]}
        moved = replace(faces, confirmed=faces.confirmed - {photo}, questioned=questioned)
        return self.refitted(moved, progress, self.memory.accepting(moved.select([at])))

    def confirm(self, photo: str | Collection[str], *, progress: Progress = silent) -> "Recognizer":
        """Return a model in which the photos with these ids are who they are filed as."""
        ids = [photo] if isinstance(photo, str) else list(photo)
        memory = self.memory.accepting(self.faces.select(list(map(self._index_of, ids))))
        confirmed = replace(self.faces, confirmed=self.faces.confirmed.union(ids))
        return self.refitted(confirmed, progress, memory)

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
        faces = self.faces.relabelled(labels)
        # Of two who are merged, one's faces may have been rejected as the other's.
        memory, doubted = self.memory.renamed(old, new), self.memory.disowned(self.faces)
        moot = [at for at in memory.disowned(faces) if at not in doubted]
        return self.refitted(faces, progress, memory.accepting(faces.select(moot)))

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
        was_open = self.settings.follows_gallery and not settings.get("recipe")
        remark_on_recipe(changed, faces, was_open=was_open)
        earlier = replace(self, doubts={}) if faces is self.faces else None
        return self.fit(faces, changed, progress, earlier, self.memory)

    def refitted(
        self, faces: Faces, progress: Progress = silent, memory: Memory | None = None
    ) -> "Recognizer":
        """A model of mostly the same faces, as training with these settings would give."""
        return self.fit(faces, self.settings, progress, self, memory or self.memory)

    def save(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the model atomically, for its owner only. Only `replace` overwrites a non-model."""
        write_model(self, path, replace=replace)

    def remembering(self, memory: Memory, progress: Progress) -> "Recognizer":
        """With this memory. Only a rejection of an enrolled face calls for a new fit."""
        if memory == self.memory:
            return self
        if self.has_faces and memory.disowned(self.faces) != self.memory.disowned(self.faces):
            return self.refitted(self.faces, progress, memory)
        return replace(self, memory=memory)

    def _index_of(self, photo: str) -> int:
        if photo not in self.faces.ids:
            raise InputError(
                f"no enrolled photo has the id {photo}; list the photos again",
                command="eigenfaces photos",
            )
        return self.faces.ids.index(photo)


def _standing_doubts(faces: Faces, memory: Memory) -> dict[int, Doubt]:
    """Those that come of what happened to a face, and that no audit could find again."""
    doubts = {
        at: Doubt(f"When it was enrolled, it did not seem to be {faces.labels[at]}.")
        for at, key in enumerate(faces.keys)
        if key in faces.questioned and faces.ids[at] not in faces.confirmed
    }
    return doubts | dict.fromkeys(memory.disowned(faces), Doubt("It was rejected."))
