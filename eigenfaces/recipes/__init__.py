"""The recipes' names, which `--help` needs without NumPy. Ours are modules here with a `RECIPE`."""

from typing import TYPE_CHECKING

from eigenfaces.errors import RecipeError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

RECIPES = ("classic", "fisher", "lda", "robust")
NORMALISATIONS = ("none", "standardize", "equalize")
FOR_CROPS, FOR_PHOTOS = "classic", "robust"


def entry_point(name: str) -> "EntryPoint":
    """Where an installed package declares a recipe that is not one of ours. Nothing is imported."""
    from importlib.metadata import entry_points

    declared = entry_points(group="eigenfaces.recipes")
    found = list(declared.select(name=name))
    if not found:
        names = ", ".join([*RECIPES, *sorted(declared.names - set(RECIPES))])
        raise RecipeError(
            f"the recipe {name!r} is not installed; install its package, or use one of {names}"
        )
    if len(found) > 1:
        places = " and ".join(each.module for each in found)
        raise RecipeError(f"the recipe {name!r} is declared by both {places}; uninstall one")
    return found[0]
