"""The XMP files beside a photo: photo.jpg.xmp, as digiKam names it, and Lightroom's photo.xmp."""

import os
import stat
from collections import Counter
from contextlib import suppress
from pathlib import Path

from eigenfaces.errors import ImageError
from eigenfaces.io.atomic import FileKind, copy_access
from eigenfaces.io.formats import has_image_suffix, has_unsupported_suffix
from eigenfaces.io.names import printable
from eigenfaces.io.xmp.packet import MAX_BYTES, Packet

# It needs no mark of ours, since all that was in it is written back.
_SIDECAR = FileKind("a sidecar", error=ImageError, private=True)


def sidecar_path(base: Path) -> Path:
    """The path with .xmp added, or .XMP if that exists."""
    lower, upper = (base.with_name(base.name + suffix) for suffix in (".xmp", ".XMP"))
    return upper if os.path.exists(upper) and not os.path.exists(lower) else lower


def read_sidecar(path: Path) -> Packet:
    """The packet in a file, or an empty one if there is no file."""
    try:
        if not os.path.exists(path):
            return Packet(b"", str(path))
        if not path.is_file():
            raise ImageError(f"{printable(path)} is not a file; move it away")
        with path.open("rb") as file:
            return Packet(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise ImageError(
            f"{printable(path)} cannot be read ({error.strerror}); check its permissions"
        ) from error


def check_writable(path: Path) -> None:
    """Refuse a sidecar that someone has protected, or that leads to a file elsewhere."""
    if os.path.islink(path):
        raise ImageError(f"{printable(path)} is a link, so it was left; put the file in its place")
    with suppress(OSError):  # writing reports any other fault
        if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
            raise ImageError(f"{printable(path)} is read-only, so it was left; make it writable")


def write_sidecar(path: Path, packet: Packet | None, photo: Path) -> None:
    """Write it, or delete it for None. An old one keeps its mode; a new one gets its photo's."""
    try:
        if packet is None:
            with _SIDECAR.reporting(path):
                return path.unlink(missing_ok=True)
        with _SIDECAR.replacing(path) as temporary:
            temporary.write_bytes(packet.to_bytes())
            copy_access(photo, temporary, adding=stat.S_IWUSR)
    except ImageError as error:
        if not isinstance(cause := error.__cause__, OSError):
            raise
        raise ImageError(
            f"cannot write {printable(path)}: {str(cause.strerror).lower()}; nothing was changed, "
            "so check that its folder can be written to"
        ) from cause


class Namesakes:
    """Tells whose a photo.xmp is, where photo.jpg may lie beside photo.png or a raw file."""

    def __init__(self) -> None:
        self._stems: dict[Path, Counter[str]] = {}

    def belongs(self, packet: Packet, photo: Path) -> bool:
        """Whether the packet says that it is this photo's, or can be no other's."""
        if suffix := packet.text("photoshop:SidecarForExtension"):
            return photo.suffix.lower() == f".{suffix.lower()}"
        if photo.parent not in self._stems:
            stems = self._stems[photo.parent] = Counter()
            with suppress(OSError):
                for name in os.listdir(photo.parent):
                    if has_image_suffix(name) or has_unsupported_suffix(name):
                        stems.update([name, Path(name).stem])
        return self._stems[photo.parent][photo.stem] <= 1
