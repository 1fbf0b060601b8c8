"""Our list of what we put in a sidecar, in a property that photo software keeps but ignores.

Whatever is listed, and has since gone or changed, was decided by a person. Names are listed only
as salted digests, so that none outlasts its region.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from typing import Any, Literal, TypeAlias

from eigenfaces.io.boxes import Box
from eigenfaces.io.xmp.packet import Packet
from eigenfaces.io.xmp.regions import Region

LEDGER = "eigenfaces:Written"

Kind: TypeAlias = Literal["guess", "copy", "deleted", "withdrawn", "keyword", "deleted keyword"]
"""A region for a name that a model gave; a person's region, repeated from elsewhere; either of
those, since deleted or edited; a guess that we took back, but that was copied into the photo."""

_ROUNDING, _ROUNDING_PIXELS = 0.005, 1.5  # programs keep two decimals, or whole pixels


@dataclass(frozen=True)
class Entry:
    """A name that we wrote for the face in an area.

    Attributes
    ----------
    name : str
        Its digest.
    fdr : float
        The false discovery rate at which a guess was made, or 1 if its face was judged alone.
    stranger_rate : float
        Its face's, at that time.
    model : tuple of str
        Digests of some faces enrolled in its model, by which to tell that model from another.
    was_nameless : bool
        The region was there already, and only its name is ours.
    """

    kind: Kind
    area: Box
    salt: str
    name: str
    fdr: float = 1.0
    stranger_rate: float = 0.0
    model: tuple[str, ...] = ()
    was_nameless: bool = False

    @classmethod
    def of(cls, kind: Kind, name: str, area: Box, **guessing: Any) -> "Entry":
        """An entry with a new salt."""
        x, y, width, height = (round(float(each), 6) for each in area)
        return cls(kind, (x, y, width, height), os.urandom(4).hex(), "", **guessing).named(name)

    def named(self, name: str) -> "Entry":
        """The same, for this name."""
        return replace(self, name=self._digest(name))

    def is_of(self, name: str) -> bool:
        """Whether this is the name that was written."""
        return self._digest(name) == self.name

    def describes(self, name: str, area: Box | None, size: tuple[int, int]) -> bool:
        """Whether a region is the one that was written, but for a program's rounding."""
        if area is None or not self.is_of(name):
            return False
        for axis, side in enumerate(size):
            shift, growth = (area[at] - self.area[at] for at in (axis, axis + 2))
            if max(abs(shift + growth / 2), abs(growth)) > _ROUNDING + _ROUNDING_PIXELS / side:
                return False
        return True

    def among(self, regions: Iterable[Region], size: tuple[int, int]) -> list[Region]:
        """Those that it describes."""
        return [each for each in regions if self.describes(each.name, each.area, size)]

    def _digest(self, name: str) -> str:
        return digest([self.salt, name.strip().replace("/", "\\")])  # as digiKam rewrites it


@dataclass
class Ledger:
    """All that is ours in one sidecar.

    Attributes
    ----------
    entries : list of Entry
    properties : dict
        Those that we began or copied, each with a digest of what we left in it.
    made_file : bool
        There was no sidecar before ours.
    """

    entries: list[Entry] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    made_file: bool = False

    @classmethod
    def read(cls, packet: Packet) -> "Ledger":
        """A packet's ledger, which is empty if it has none."""
        if LEDGER not in packet:
            return cls(made_file=packet.is_new)
        try:
            saved = json.loads(packet.text(LEDGER))
            entries = sorted({_entry(**each) for each in saved["entries"]}, key=repr)
            return cls(entries, dict(saved["properties"]), bool(saved["made_file"]))
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise packet.fault(f"has a damaged {LEDGER}", "delete that property") from error

    def write(self, packet: Packet) -> None:
        """Put it in a packet."""
        packet.set({LEDGER: json.dumps(asdict(self))})


def digest(texts: list[str]) -> str:
    """A short digest of some texts."""
    return sha256(json.dumps(texts).encode()).hexdigest()[:12]


def _entry(area: list[float], model: list[str], **fields: Any) -> Entry:
    x, y, width, height = map(float, area)
    fields |= {rate: float(fields[rate]) for rate in ("fdr", "stranger_rate")}
    return Entry(area=(x, y, width, height), model=tuple(model), **fields)
