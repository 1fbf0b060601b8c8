"""Where the ORL faces that ship with the project are."""

from pathlib import Path

from eigenfaces.errors import EigenfacesError


def orl_folder() -> Path:
    """The ORL faces: ``s1`` to ``s40``, each holding ``1.pgm`` to ``10.pgm``."""
    package = Path(__file__).resolve().parent.parent
    installed, checkout = package / "datasets" / "orl", package.parent / "datasets" / "orl"
    for folder in (installed, checkout):
        if folder.is_dir():
            return folder
    raise EigenfacesError(
        f"the ORL faces are in neither {installed} nor {checkout}; install eigenfaces again"
    )
