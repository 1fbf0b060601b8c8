"""The splits of groups. A model knows of no group, so they are kept in a file beside it."""

from collections.abc import Iterable
from pathlib import Path

from eigenfaces.archive.groups import Group
from eigenfaces.io.atomic import FileKind

_FILE = FileKind("a list of splits", private=True)


class Splits:
    """A line for each split, oldest first, with the key of the most typical face of each part."""

    def __init__(self, model_path: Path) -> None:
        self._path = model_path.with_name(f".{model_path.name}.splits")

    def add(self, group: Group) -> None:
        """Keep this group's two parts apart from now on."""
        if len(parts := group.split()) > 1:
            self.write([*self.lines(), " ".join(part.faces[0].key for part in parts)])

    def applied(self, groups: list[Group]) -> list[Group]:
        """The groups, each cut in its place wherever it holds both faces of a split."""
        pairs = [set(line.split()) for line in self.lines()]
        return [part for group in groups for part in _parts(group, pairs)]

    def lines(self) -> list[str]:
        """What the file holds, if there is one."""
        text = self._path.read_text("ascii", "replace") if self._path.exists() else ""
        return list(filter(str.strip, text.splitlines()))

    def write(self, lines: Iterable[str]) -> None:
        """Replace them all."""
        with _FILE.writing(self._path) as file:
            file.write("\n".join(lines).encode())


def _parts(group: Group, pairs: list[set[str]]) -> list[Group]:
    keys = {face.key for face in group.faces}
    if not (own := [pair for pair in pairs if pair <= keys]):
        return [group]
    return [part for half in group.split() for part in _parts(half, own[1:])]
