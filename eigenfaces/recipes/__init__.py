"""The recipes' names, which `--help` needs without NumPy. Each is a module here with a `RECIPE`."""

RECIPES = ("classic", "fisher", "lda", "robust")
NORMALISATIONS = ("none", "standardize", "equalize")
FOR_CROPS, FOR_PHOTOS = "classic", "robust"
