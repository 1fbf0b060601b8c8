"""A group of faces that seem to be one person."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eigenfaces.archive.clustering import halves
from eigenfaces.io.boxes import PixelBox


@dataclass(frozen=True)
class GroupFace:
    """A face in a photo.

    Attributes
    ----------
    path : Path
    box : (x, y, width, height) in the upright photo
    name : str or None
        Whom the model takes this face for, on its own.
    beside : tuple of boxes
        The photo's other faces.
    key : str
        What the face is known again by.
    weights : float32 array of shape (n_components,)
        In the shipped face space.
    """

    path: Path
    box: PixelBox
    name: str | None = None
    beside: tuple[PixelBox, ...] = ()
    key: str = field(default="", repr=False, compare=False)
    weights: np.ndarray | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Group:
    """Faces that seem to be one person.

    Attributes
    ----------
    name : str or None
        Theirs, if the model knows them.
    faces : tuple of GroupFace
        The most typical first.
    probably : str or None
        Whom the model takes them for, if another group has that name. It may be a lookalike.
    """

    name: str | None
    faces: tuple[GroupFace, ...]
    probably: str | None = None

    def split(self) -> tuple["Group", ...]:
        """Two nameless groups, parted where the faces differ most. One face stays one group."""
        parts = halves(np.array([face.weights for face in self.faces]))
        return tuple(Group(None, tuple(self.faces[at] for at in each)) for each in parts)
