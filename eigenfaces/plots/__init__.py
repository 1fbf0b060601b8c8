"""Pictures of a model and of its answers. No display is needed.

The `*_figure` functions return a matplotlib `Figure`; the `save_*` functions write files. Names are
imported on first use, so that drawing boxes does not load matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenfaces.plots.boxes import save_annotated
    from eigenfaces.plots.explanation import explanation_figure, save_explanations
    from eigenfaces.plots.figures import (
        eigenfaces_figure,
        gallery_figure,
        mean_face_figure,
        reconstruction_figure,
        save_figures,
        variance_figure,
    )

_HOMES = {  # the rest are in `figures`
    "explanation_figure": "explanation",
    "save_annotated": "boxes",
    "save_explanations": "explanation",
}

__all__ = [
    "eigenfaces_figure",
    "explanation_figure",
    "gallery_figure",
    "mean_face_figure",
    "reconstruction_figure",
    "save_annotated",
    "save_explanations",
    "save_figures",
    "variance_figure",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'figures')}"), name)


def __dir__() -> list[str]:
    return list(__all__)
