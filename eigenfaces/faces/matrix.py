"""A set of aligned, named faces, as the d x n matrix that PCA starts from."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.detection.aligner import AlignedFace, Alignment, check_shape
from eigenfaces.errors import InputError, Notice, notify_all
from eigenfaces.features.extractors import pixel_features
from eigenfaces.io.arrays import to_uint8
from eigenfaces.io.images import read_image
from eigenfaces.io.labels import as_names
from eigenfaces.io.names import natural_key
from eigenfaces.runtime.checks import whole_number


@dataclass(frozen=True)
class Skipped:
    """A photo that gave no face, and why. `unreadable` tells a broken file from a faceless one."""

    path: Path
    name: str
    reason: str
    unreadable: bool = False
    command: str | None = None

    def to_dict(self) -> dict[str, str]:
        """The entry as the command line prints it in JSON."""
        return {"path": str(self.path), "reason": self.reason}


def notify_skipped(skipped: Iterable[Skipped]) -> None:
    """Say which photos were skipped, and why."""
    notices = [Notice(f"skipped: {each.reason}", each.path, each.command) for each in skipped]
    notify_all(notices, "photos were skipped")


@dataclass(frozen=True, eq=False, repr=False)
class Faces:
    """Aligned faces and whose they are.

    Attributes
    ----------
    matrix : uint8 array of shape (n_pixels, n_samples), read-only
        One face per column, flattened row by row. Each face is contiguous in memory.
    labels : list of str
        The person in each column.
    paths : list of Path
        Where each face came from.
    alignment : Alignment
    skipped : tuple of Skipped
        The photos of the source that are not here.
    detected : tuple of bool
        Whether a detector found each face in a photo, or it came as a ready-made crop.
    ids : tuple of str
        What a model calls each face. Empty until it is enrolled.
    confirmed, edited : frozenset of str
        The ids of those that a user has vouched for, and has enrolled or renamed since training.
    keys : tuple of str
        What each face is known again by in its photo, or empty. See `faces.keys`.
    questioned : frozenset of str
        The keys of those that were enrolled in a batch which did not look like its person.
    """

    matrix: np.ndarray
    labels: list[str]
    paths: list[Path]
    alignment: Alignment
    skipped: tuple[Skipped, ...] = ()
    detected: tuple[bool, ...] = ()
    ids: tuple[str, ...] = ()
    confirmed: frozenset[str] = frozenset()
    edited: frozenset[str] = frozenset()
    keys: tuple[str, ...] = ()
    questioned: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        expected = (self.shape[0] * self.shape[1], len(self.labels))
        if (self.matrix.shape, self.matrix.dtype, len(self.paths)) != (expected, "u1", expected[1]):
            raise InputError(
                f"{expected[1]} faces of shape {self.shape} need a uint8 matrix of shape "
                f"{expected} and a path each; got {self.matrix.dtype} of shape "
                f"{self.matrix.shape} and {len(self.paths)} paths"
            )
        matrix = np.asfortranarray(self.matrix).view()
        matrix.flags.writeable = False
        object.__setattr__(self, "matrix", matrix)
        for name, unknown in (("detected", False), ("ids", ""), ("keys", "")):
            if len(getattr(self, name)) != len(self):
                object.__setattr__(self, name, (unknown,) * len(self))

    @classmethod
    def from_images(cls, images: ArrayLike, labels: Iterable[object] | None = None) -> "Faces":
        """Take ready-made crops, grey (n_samples, height, width) or RGB, and a label for each.

        Numbers as labels become text. What scikit-learn's `fetch_olivetti_faces` or
        `fetch_lfw_people` returns can be given whole, in place of both.
        """
        if isinstance(images, Mapping) and "images" in images:
            if labels is None:
                names, labels = images.get("target_names"), images.get("target")
                labels = labels if names is None else np.asarray(names)[labels]
            images = images["images"]
        if labels is None:
            raise InputError("the images have no labels; give one for each")
        pixels, names = to_uint8(images), as_names(labels)
        if pixels.ndim == 4 and len(pixels):
            pixels = np.array([read_image(image).grey for image in pixels])
        if pixels.ndim != 3 or len(pixels) != len(names):
            raise InputError(
                f"expected {len(names)} grey images, one for each name, in an array of shape "
                f"({len(names)}, height, width); got shape {pixels.shape}"
            )
        shape = check_shape((pixels.shape[1], pixels.shape[2]))
        paths = [Path(f"image {number}") for number in range(1, len(names) + 1)]
        return cls(
            pixel_features(pixels).copy(order="F"), names, paths, Alignment("none", shape, shape)
        )

    @classmethod
    def none(cls, alignment: Alignment) -> "Faces":
        """No faces at all."""
        return cls(
            np.empty((alignment.shape[0] * alignment.shape[1], 0), np.uint8), [], [], alignment
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"Faces({len(self)} faces of {len(self.names)} people, shape={self.shape})"

    @property
    def shape(self) -> tuple[int, int]:
        """The (height, width) of each face."""
        return self.alignment.shape

    @property
    def images(self) -> np.ndarray:
        """The same pixels, as uint8 of shape (n_samples, height, width)."""
        return self.matrix.T.reshape(len(self), *self.shape)

    @property
    def names(self) -> list[str]:
        """The people, each once, in natural order."""
        return sorted(set(self.labels), key=natural_key)

    @property
    def people(self) -> np.ndarray:
        """Whose each face is, as an index into `names`."""
        return number_people(self.labels, self.names)

    @property
    def from_photos(self) -> bool:
        """Whether most of someone's faces were found in photos, and are not ready-made crops."""
        votes = np.bincount(self.people, np.where(self.detected, 1, -1))
        return not self.alignment.from_crops or bool((votes > 0).any())

    def aligned(self) -> list[AlignedFace]:
        """The faces one by one, as `Recognizer.match` takes them.

        They have no keys, so a probe that is also enrolled has to be recognised like any other.
        """
        box, each = (0, 0, *self.shape[::-1]), zip(self.images, self.detected, strict=True)
        return [AlignedFace(image, box, detected) for image, detected in each]

    def select(self, which: ArrayLike) -> "Faces":
        """Return some of the faces, chosen by indices or by a mask. None counts as skipped."""
        chosen = np.asarray(which)
        indices = np.arange(len(self))[chosen if chosen.size else slice(0)]
        return replace(
            self,
            matrix=self.matrix.T[indices].T,
            labels=[self.labels[index] for index in indices],
            paths=[self.paths[index] for index in indices],
            skipped=(),
            detected=tuple(self.detected[index] for index in indices),
            ids=tuple(self.ids[index] for index in indices),
            keys=tuple(self.keys[index] for index in indices),
        )

    def hold_out(self, count: int) -> tuple["Faces", "Faces"]:
        """Split off each person's last `count` faces. Everyone keeps at least one."""
        whole_number(count, "hold_out's count", 0)
        totals, seen = Counter(self.labels), Counter[str]()
        held = np.zeros(len(self), bool)
        for index, name in enumerate(self.labels):
            held[index] = seen[name] >= max(totals[name] - count, 1)
            seen[name] += 1
        return replace(self.select(~held), skipped=self.skipped), self.select(held)

    def joined(self, other: "Faces") -> "Faces":
        """Return these faces followed by others of the same shape."""
        return Faces(
            np.concatenate([self.matrix.T, other.matrix.T]).T,
            self.labels + other.labels,
            self.paths + other.paths,
            self.alignment,
            self.skipped + other.skipped,
            self.detected + other.detected,
            self.ids + other.ids,
            self.confirmed | other.confirmed,
            self.edited | other.edited,
            self.keys + other.keys,
            self.questioned | other.questioned,
        )

    def relabelled(self, labels: list[str]) -> "Faces":
        """Return enrolled faces under these names. Those whose name changes count as edited."""
        changed = (self.ids[at] for at, name in enumerate(labels) if name != self.labels[at])
        return replace(self, labels=labels, edited=self.edited.union(changed))

    def fingerprints(self) -> list[bytes]:
        """A short digest of each face. Equal digests mean equal pixels."""
        return list(self._fingerprints)

    def with_ids(self) -> "Faces":
        """Give each face that lacks one an id: the start of its digest, numbered if it is taken.

        One that lacks a key gets its digest, which is the key of its own pixels.
        """
        if all(self.ids) and all(self.keys) and len(set(self.ids)) == len(self):
            return self
        kept, ids = set(self.ids), dict[str, None]()
        for own, digest in zip(self.ids, self._fingerprints, strict=True):
            stem, number = id_from(digest), 1
            while not own or own in ids or (number > 1 and own in kept):
                own, number = stem if number == 1 else f"{stem}-{number}", number + 1
            ids[own] = None
        keys = (key or own.hex() for key, own in zip(self.keys, self._fingerprints, strict=True))
        named = replace(self, ids=tuple(ids), keys=tuple(keys))
        vars(named)["_fingerprints"] = self._fingerprints
        return named

    @cached_property
    def _fingerprints(self) -> tuple[bytes, ...]:
        return tuple(map(fingerprint, self.matrix.T))


def fingerprint(face: np.ndarray) -> bytes:
    """A short digest of a uint8 face."""
    from hashlib import sha256

    return sha256(np.ascontiguousarray(face).data).digest()[:16]


def id_from(digest: bytes) -> str:
    """The id that a face with this fingerprint gets, unless it is taken."""
    return digest[:4].hex()


def number_people(labels: Iterable[str], names: Iterable[str]) -> np.ndarray:
    """Each label's index in `names`, or -1."""
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, -1) for label in labels], np.int32)
