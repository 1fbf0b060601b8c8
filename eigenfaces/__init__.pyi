from .archive.find import Found, Search, find
from .archive.grouping import Grouping, group
from .archive.groups import Group, GroupFace
from .archive.tagging import Tagged, tag
from .errors import (
    DetectorError,
    EigenfacesError,
    ImageError,
    InputError,
    ModelError,
    NoFaceError,
    Notice,
    RecipeError,
)
from .evaluation import (
    Comparison,
    Embedding,
    Evaluation,
    PairEvaluation,
    compare,
    embed,
    evaluate,
    evaluate_pairs,
)
from .faces.loading import load_faces
from .faces.matrix import Faces
from .interop.opencv import export_opencv, import_opencv
from .matching.calibration import Prior
from .matching.results import Candidate, EnrolledPhoto, Explanation, Match, Verification
from .matrix_pca import PrincipalComponents, pca
from .model.api import empty_model, load, train, verify
from .model.memory import Rejection
from .model.recognizer import Recognizer
from .model.saved import enroll_into, reject_in, remove_from, train_into, update
from .recipes.plug_in import Embedder
from .subspace.pca import fit_pca
from .subspace.space import Subspace

__version__: str
__all__ = [
    "Candidate",
    "Comparison",
    "DetectorError",
    "EigenfacesError",
    "Embedder",
    "Embedding",
    "EnrolledPhoto",
    "Evaluation",
    "Explanation",
    "Faces",
    "Found",
    "Group",
    "GroupFace",
    "Grouping",
    "ImageError",
    "InputError",
    "Match",
    "ModelError",
    "NoFaceError",
    "Notice",
    "PairEvaluation",
    "PrincipalComponents",
    "Prior",
    "RecipeError",
    "Recognizer",
    "Rejection",
    "Search",
    "Subspace",
    "Tagged",
    "Verification",
    "compare",
    "embed",
    "empty_model",
    "enroll_into",
    "evaluate",
    "evaluate_pairs",
    "export_opencv",
    "find",
    "fit_pca",
    "group",
    "import_opencv",
    "load",
    "load_faces",
    "pca",
    "reject_in",
    "remove_from",
    "tag",
    "train",
    "train_into",
    "update",
    "verify",
]
