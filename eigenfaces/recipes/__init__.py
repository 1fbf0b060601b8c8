"""The recipes' names, which `--help` needs without NumPy. Each is a module here with a `RECIPE`."""

from importlib import import_module
from typing import Any

RECIPES = ("classic", "fisher", "lda", "robust")
NORMALISATIONS = ("none", "standardize", "equalize")
FOR_CROPS, FOR_PHOTOS = "classic", "robust"


def recipe_named(name: str) -> Any:
    """As in `recipe.py`, for `compare`."""
    return import_module(f"{__name__}.{name}").RECIPE
