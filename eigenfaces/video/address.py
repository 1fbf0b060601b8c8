"""The address of a stream, with its secrets kept apart."""

import re
from dataclasses import dataclass, field

from eigenfaces.errors import ImageError

_PARTS = re.compile(r"(\w+)://(?:([^/?#]*)@)?([^/?#]*)(.*)", re.DOTALL)
_HOST = re.compile(r"(\[[^\]]+\]|[^:\[\]]+)(?::([0-9]{0,5}))?")
_ESCAPE = "in a password, write # as %23, / as %2F, ? as %3F and % as %25"


@dataclass(frozen=True)
class Address:
    """scheme://login@server/path. Cameras take passwords in the path too."""

    scheme: str
    login: str | None = field(repr=False)
    server: str
    path: str = field(repr=False)
    host: str
    port: int | None

    @classmethod
    def parse(cls, url: str) -> "Address":
        """Refuse an address whose password would be taken for its host."""
        scheme, login, server, path = _PARTS.findall(url)[0]
        where = _HOST.fullmatch(server)
        if not where or int(where[2] or 0) >= 2**16 or "@" in path.partition("#")[2]:
            cure = _ESCAPE if "@" in path else "check them"
            raise ImageError(f"the stream's host and port cannot be read from its address; {cure}")
        port = int(where[2]) if where[2] else None
        return cls(scheme.lower(), login or None, server, path, where[1].strip("[]"), port)

    @property
    def name(self) -> str:
        """What to call it. With an "@" in the path, the host may be part of a password."""
        return "the stream" if "@" in self.path else f"the stream from {self.server}"

    def cure(self, refused: bool) -> str:
        """What to try if it cannot be reached, or has `refused` the login."""
        cure = "check the user name and password" if refused else "check the address and the camera"
        return f"{cure}; {_ESCAPE}" if "@" in self.path or "%" in (self.login or "") else cure

    def __str__(self) -> str:
        login = f"{self.login}@" if self.login else ""
        return f"{self.scheme}://{login}{self.server}{self.path}"
