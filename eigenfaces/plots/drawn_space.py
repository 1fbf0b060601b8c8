"""What a figure is about: a model, or a bare subspace with the shape of its faces."""

import os
from dataclasses import dataclass

import numpy as np

from eigenfaces.detection.aligner import Aligner, Alignment
from eigenfaces.errors import InputError, ModelError
from eigenfaces.faces.scan import main_face_of, scan_one
from eigenfaces.io.arrays import to_uint8
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import printable
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.subspace.space import Subspace


@dataclass(frozen=True, eq=False)
class DrawnSpace:
    """A face space, the (height, width) of its faces, and the model that it belongs to, if any."""

    space: Subspace
    shape: tuple[int, int]
    model: Recognizer | None

    @classmethod
    def of(cls, model: Recognizer | Subspace, shape: tuple[int, int] | None) -> "DrawnSpace":
        """Check what a figure function was given."""
        space, owner = space_of(model)
        if owner:
            if shape is not None and not np.array_equal(shape, owner.shape):
                raise InputError(f"this model's shape is {owner.shape}, not {shape}; leave it out")
            return cls(space, owner.shape, owner)
        sides, n_pixels = np.asarray(shape), len(space.mean)
        is_shape = sides.shape == (2,) and sides.dtype.kind in "iu" and sides.min() > 0
        if not is_shape or sides.prod() != n_pixels:
            raise InputError(
                f"a Subspace does not know the shape of its faces; give shape=(height, width) "
                f"with {n_pixels:,} pixels in all, not {shape!r}"
            )
        return cls(space, (int(sides[0]), int(sides[1])), None)

    @property
    def greys(self) -> tuple[float, float]:
        """The values of black and white. A bare subspace may be of pixels on any scale."""
        if self.model:
            return 0, 255
        mean = self.space.mean
        spread = np.sqrt(self.space.total_variance / len(mean))
        # Pixels that were centred beforehand lie on both sides of zero, and so fit neither.
        if mean.max() > spread and mean.min() >= 0 and mean.max() <= 255:
            return 0, 1 if mean.max() <= 1 else 255
        return mean.min() - 2.5 * spread, mean.max() + 2.5 * spread

    @property
    def n_fisherfaces(self) -> int:
        """How many of the model's axes are discriminants. Any others are eigenfaces."""
        model = self.model
        if not model or (model.recipe.needs_scatter and len(model.names) == len(model.labels)):
            return 0
        return model.info()["discriminants"] or 0

    def rebuilt(self, weights: np.ndarray) -> np.ndarray:
        """The face that has these weights on the first eigenfaces."""
        components = self.space.components[:, : len(weights)]
        return (self.space.mean + components @ weights.astype(components.dtype)).reshape(self.shape)

    def face(self, photo: ImageSource) -> np.ndarray:
        """The face of a person's name, of a photo or of pixels, as the face space takes it."""
        if isinstance(photo, np.ndarray) and photo.shape in (self.shape, self.space.mean.shape):
            if not self.model and photo.dtype != np.uint8:
                return photo.reshape(self.shape)  # on the scale that the subspace was fitted to
            face = to_uint8(photo).reshape(self.shape)
        elif self.model:
            face = _aligned(self.model, photo)
        else:
            face = scan_one(photo, Aligner(Alignment("none", self.shape), "none"))[0].image
        if self.model:
            return self.model.normalised(face[np.newaxis])[0]
        return np.interp(face, (0, 255), self.greys)


def space_of(model: Recognizer | Subspace) -> tuple[Subspace, Recognizer | None]:
    """The face space to draw, and its model if it has one."""
    if isinstance(model, Subspace):
        return model, None
    if not isinstance(model, Recognizer):
        raise InputError(
            f"expected a model or a Subspace, not a {type(model).__name__}; "
            "get one from eigenfaces.train, eigenfaces.load or eigenfaces.fit_pca"
        )
    if not model.names:
        raise ModelError("this model has no people, so there is nothing to draw; enrol someone")
    return model.space, model


def only_drawn(model: Recognizer | None) -> str:
    """For a title, so that the eigenfaces get no credit for a recipe that matches without them."""
    return "" if not model or model.uses_eigenfaces else " (drawn, not matched)"


def _aligned(model: Recognizer, photo: ImageSource) -> np.ndarray:
    if isinstance(photo, str) and photo in model.names:
        return model.gallery_face(model.labels.index(photo))
    if isinstance(photo, str) and not os.path.exists(photo):
        raise InputError(
            f"{printable(photo)} is neither a file nor an enrolled person; check the spelling"
        )
    return main_face_of(photo, model.aligner(), "the photo").image
