"""What a model remembers besides its faces: which faces are not whom, and who was called what."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path
from unicodedata import normalize

from eigenfaces.faces.keys import ByFace
from eigenfaces.faces.matrix import Faces


@dataclass(frozen=True)
class Rejection:
    """A user's word that a face is not someone.

    Attributes
    ----------
    key : str
        The face, as `Match.key` gives it. It holds no picture.
    name : str or None
        Who it is not. None dismisses it: it is nobody to be named or grouped.
    path : Path or None
        Where it was seen. The rejection holds wherever the photo goes.
    """

    key: str
    name: str | None = None
    path: Path | None = None

    def to_dict(self) -> dict[str, str | None]:
        """The rejection as the command line prints it in JSON."""
        path = self.path.as_posix() if self.path else None
        return {"key": self.key, "name": self.name, "path": path}


@dataclass(frozen=True)
class Memory:
    """The decisions that outlast every change to a model, and training over it.

    Attributes
    ----------
    rejections : tuple of Rejection
        Oldest first.
    removed : tuple of str
        A salt and a digest for each removed name.
    renames : tuple of (str, str)
        A name that someone had, and the one that they have now.
    """

    rejections: tuple[Rejection, ...] = ()
    removed: tuple[str, ...] = ()
    renames: tuple[tuple[str, str], ...] = ()

    def about(self, key: str) -> list[Rejection]:
        """The rejections of one face."""
        return self._by_face[key]

    def is_dismissed(self, key: str) -> bool:
        """Whether a face is nobody to be named or grouped."""
        return any(each.name is None for each in self.about(key))

    def is_not(self, key: str) -> tuple[str, ...]:
        """The people that a face is not."""
        return tuple(each.name for each in self.about(key) if each.name)

    def denying(self, key: str, name: str | None) -> list[Rejection]:
        """The rejections that keep this name from a face."""
        return [each for each in self.about(key) if each.name in (None, name)]

    def was_removed(self, name: str) -> bool:
        """Whether someone of this name was removed, and has not been enrolled since."""
        return any(_is_digest_of(name, each) for each in self.removed)

    def names_of(self, name: str) -> list[str]:
        """Someone's name, and all that they had before."""
        return [name, *(was for was, now in self.renames if now == name)]

    def disowned(self, faces: Faces) -> list[int]:
        """The indices of the faces that are rejected as the person whom they are filed under."""
        entries = enumerate(zip(faces.keys, faces.labels, strict=True)) if self.rejections else ()
        return [at for at, entry in entries if self.denying(*entry)]

    def adding(self, rejections: Iterable[Rejection]) -> "Memory":
        """With these too, but for any that it has already."""
        new = {
            (each.key, each.name): replace(each, path=None) if self._betrays(each.path) else each
            for each in rejections
            if each.name not in [known.name for known in self.about(each.key)]
        }
        return replace(self, rejections=(*self.rejections, *new.values()))

    def without(self, rejections: Iterable[Rejection]) -> "Memory":
        """With these taken back."""
        gone = {own for each in rejections for own in self.about(each.key) if own.name == each.name}
        return replace(self, rejections=tuple(x for x in self.rejections if x not in gone))

    def accepting(self, faces: Faces) -> "Memory":
        """Now that a user has said who these faces are, whatever was said before."""
        entries = zip(faces.keys, faces.labels, strict=True)
        return self.without(each for entry in entries for each in self.denying(*entry))

    def renamed(self, old: str, new: str) -> "Memory":
        """Rejections and former names follow their person."""
        moved = (replace(x, name=new) if x.name == old else x for x in self.rejections)
        pairs = {(was, new if now == old else now) for was, now in (*self.renames, (old, old))}
        renames = tuple(sorted((was, now) for was, now in pairs if was != now))
        return Memory((), self.removed, renames).adding(moved)

    def following(self, before: Iterable[tuple[str, str]], faces: Faces) -> "Memory":
        """For a model trained anew on these faces, where the old one had these keys and names.

        Someone whose name has gone was renamed, if most of all their faces now bear one other.
        """
        labels, people = ByFace(faces.keys, faces.labels), set(faces.labels)
        heirs, memory = defaultdict[str, list[str]](list), self
        for key, name in before:
            if name not in people:
                heirs[name] += labels[key] or [name]
        for name, now in heirs.items():
            ((heir, votes),) = Counter(now).most_common(1)
            if 2 * votes > len(now):
                memory = memory.renamed(name, heir)
        return memory

    def removing(self, name: str) -> "Memory":
        """With a digest of each name that someone has had, and none in a rejection's path."""
        names = self.names_of(name)
        rejections = tuple(
            replace(x, path=x.path and reduce(without_name, names, x.path)) for x in self.rejections
        )
        digests = (_salted(each, os.urandom(16).hex()) for each in names)
        return Memory(rejections, (*self.removed, *digests), self.renames)

    def of_people(self, names: Iterable[str]) -> "Memory":
        """For a model of just these people: none of them is removed, and no one else is named."""
        known = set(names)
        return Memory(
            tuple(each for each in self.rejections if each.name is None or each.name in known),
            tuple(x for x in self.removed if not any(_is_digest_of(name, x) for name in known)),
            tuple((was, now) for was, now in self.renames if now in known),
        )

    def _betrays(self, path: Path | None) -> bool:
        """Whether a path leads through the folder of someone who was removed."""
        return path is not None and any(map(self.was_removed, (*path.parent.parts, path.stem)))

    @cached_property
    def _by_face(self) -> ByFace[Rejection]:
        return ByFace([each.key for each in self.rejections], self.rejections)


def _salted(name: str, salt: str) -> str:
    from hashlib import sha256

    salted = (salt + name).encode(errors="surrogatepass")
    return f"{salt}:{sha256(salted).hexdigest()}"


def _is_digest_of(name: str, digest: str) -> bool:
    return _salted(name, digest.partition(":")[0]) == digest


def without_name(path: Path, name: str) -> Path:
    """A path with "…" for a name, however it is spelt: Ada King's photo may be ada_king-1.jpg.

    A name that is only a number says nothing of anyone, and is in many paths by chance.
    """
    if not any(map(str.isalpha, name)):
        return path
    spelt = r"[\W_]*".join(re.findall(r"[^\W_]+", name))
    hidden, found = re.subn(rf"(?i)(?<![^\W_]){spelt}(?![^\W_])", "…", normalize("NFC", str(path)))
    return Path(hidden) if found else path
