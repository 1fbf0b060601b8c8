"""Face recognition with dual PCA: offline, on a CPU, honest about strangers.

>>> model = eigenfaces.train("datasets/orl")
>>> model.recognize("datasets/orl/s7/1.pgm")[0].name
's7'

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenfaces.api import enroll_into, load, train, update
    from eigenfaces.errors import (
        DetectorError,
        EigenfacesError,
        ImageError,
        InputError,
        ModelError,
        NoFaceError,
        Notice,
    )
    from eigenfaces.evaluation import Evaluation, evaluate
    from eigenfaces.faces import Faces
    from eigenfaces.interchange import export_opencv, import_opencv
    from eigenfaces.loading import load_faces
    from eigenfaces.matching.results import Candidate, Explanation, Match, Verification
    from eigenfaces.recognizer import Recognizer
    from eigenfaces.subspace.pca import Subspace, fit_pca

__version__ = "0.1.0"

_HOMES = {
    "api": "enroll_into load train update",
    "errors": "DetectorError EigenfacesError ImageError InputError ModelError NoFaceError Notice",
    "evaluation": "Evaluation evaluate",
    "faces": "Faces",
    "interchange": "export_opencv import_opencv",
    "loading": "load_faces",
    "matching.results": "Candidate Explanation Match Verification",
    "recognizer": "Recognizer",
    "subspace.pca": "Subspace fit_pca",
}

__all__ = [
    "Candidate",
    "DetectorError",
    "EigenfacesError",
    "Evaluation",
    "Explanation",
    "Faces",
    "ImageError",
    "InputError",
    "Match",
    "ModelError",
    "NoFaceError",
    "Notice",
    "Recognizer",
    "Subspace",
    "Verification",
    "enroll_into",
    "evaluate",
    "export_opencv",
    "fit_pca",
    "import_opencv",
    "load",
    "load_faces",
    "train",
    "update",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"eigenfaces.{module}"), name)
    raise AttributeError(f"module 'eigenfaces' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
