from .boxes import save_annotated
from .charts import (
    eigenvalues_figure,
    errors_figure,
    gallery_figure,
    reconstruction_errors,
    variance_figure,
)
from .explanation import explanation_figure, save_explanations
from .figures import save_figures
from .portraits import (
    eigenfaces_figure,
    fisherfaces_figure,
    mean_face_figure,
    morph_figure,
    reconstruction_figure,
)

__all__ = [
    "eigenfaces_figure",
    "eigenvalues_figure",
    "errors_figure",
    "explanation_figure",
    "fisherfaces_figure",
    "gallery_figure",
    "mean_face_figure",
    "morph_figure",
    "reconstruction_errors",
    "reconstruction_figure",
    "save_annotated",
    "save_explanations",
    "save_figures",
    "variance_figure",
]
