"""A group of faces that seem to be one person."""

from dataclasses import dataclass
from pathlib import Path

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
    """

    path: Path
    box: PixelBox
    name: str | None = None
    beside: tuple[PixelBox, ...] = ()


@dataclass(frozen=True)
class Group:
    """Faces that seem to be one person, and their name if the model knows them."""

    name: str | None
    faces: tuple[GroupFace, ...]
