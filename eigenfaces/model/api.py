"""The ways to get a `Recognizer`: train one, load one, or start from nobody."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from eigenfaces.detection.aligner import Alignment
from eigenfaces.detection.template import PHOTO_SHAPE
from eigenfaces.errors import InputError, RecipeError, collecting_notices, notify
from eigenfaces.faces.matrix import Faces
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import clean_name
from eigenfaces.matching.results import Verification
from eigenfaces.model.file import read_model
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.model.remarks import remark_on_recipe, require_people
from eigenfaces.recipes import FOR_PHOTOS, RECIPES
from eigenfaces.recipes.recipe import Settings
from eigenfaces.runtime.progress import Progress, silent

if TYPE_CHECKING:
    from eigenfaces.io.matrices import Labels


def load(path: str | os.PathLike[str], *, recipe: str | None = None) -> Recognizer:
    """Open a saved model. One from an earlier release is refitted, but its file is not changed.

    So is one that has another `recipe` than that given. Its own then need not be installed.

    Raises
    ------
    ModelError
        If the file is missing, damaged, from a newer release, or not a model.
    RecipeError
        If the recipe is not installed, or does not work.
    """
    try:
        found = read_model(path, Recognizer, recipe)
    except RecipeError as error:
        raise RecipeError(
            f"{path} cannot be used as it is, though its faces can be refitted: {error}",
            command=f"eigenfaces refit --recipe {FOR_PHOTOS}",
        ) from error
    if isinstance(found, Recognizer):
        return found if recipe in (None, found.settings.recipe) else found.refit(recipe=recipe)
    settings = found.settings.changed(recipe=recipe)
    if recipe:
        settings.check_people(found.faces.people)
    else:
        origin = "release" if settings.recipe in RECIPES else f"version of {settings.recipe}"
        notify(
            f"{path} is from another {origin}, so it was refitted from its faces, and distances "
            "have moved; it opens at once after its next change or refit",
            command="eigenfaces refit",
        )
    with collecting_notices():  # they were given when it was trained
        return Recognizer.fit(found.faces, settings, memory=found.memory)


def train(
    source: str | os.PathLike[str] | Faces,
    *,
    recipe: str | None = None,
    variance: float | None = None,
    n_components: int | None = None,
    metric: str = "cosine",
    far: float = 0.01,
    skip_components: int = 0,
    discriminants: int | None = None,
    normalize: str = "none",
    shape: tuple[int, int] | None = None,
    detector: str = "auto",
    labels: "Labels | None" = None,
    pixel_order: str | None = None,
    from_tags: bool = False,
    progress: Progress = silent,
) -> Recognizer:
    """Fit a model to named faces, and calibrate it against strangers.

    Parameters
    ----------
    source : a folder, a list file, a file of pixels, or loaded faces
    recipe : {"classic", "fisher", "lda", "robust"} or another package's, optional
        By default it follows the gallery: "classic" for ready-made crops, and "robust" once most
        of anyone's pictures are photos. But `variance`, `n_components`, `skip_components` or
        `normalize` chooses "classic".
    variance : float, optional
        Keep the fewest principal components that hold this share of the variance. By default 0.9,
        though "fisher" then starts from all of them, and "lda" from as many as faces less people.
    n_components : int, optional
        Keep this many instead. "robust" matches in the population's space, so for it these two
        only set how many eigenfaces are shown.
    metric : {"cosine", "euclidean", "mahalanobis"}
    far : float
        The share of strangers who may get a name.
    skip_components : int
        Matching ignores this many leading components, which mostly hold the light.
    discriminants : int, optional
        How many directions "lda" or "fisher" keeps. By default one fewer than the people.
    normalize : {"none", "standardize", "equalize"}
        Bring each face to zero mean and unit variance, or equalise its histogram, before PCA.
        "robust" evens out the light itself, so for it this only changes the eigenfaces shown.
    shape, detector, labels, pixel_order, from_tags
        As for `load_faces`. Loaded faces are already aligned and named, and take none of them.
    """
    from eigenfaces.faces.loading import check_loaded, load_faces

    settings = Settings(FOR_PHOTOS, follows_gallery=True).changed(
        recipe=recipe,
        metric=metric,
        variance=variance,
        n_components=n_components,
        far=far,
        skip_components=skip_components,
        discriminants=discriminants,
        normalize=normalize,
    )
    loading: dict[str, Any] = {
        "shape": shape,
        "detector": detector,
        "labels": labels,
        "pixel_order": pixel_order,
        "from_tags": from_tags,
    }
    if isinstance(source, str | os.PathLike):
        faces = load_faces(source, progress=progress, **loading)
    elif not isinstance(source, Faces):
        raise InputError(
            f"train takes a path or Faces, not {type(source).__name__}; "
            "for an array of images, give Faces.from_images(images, labels)"
        )
    elif not len(source):
        raise InputError("there are no faces to train on; give at least one face")
    else:
        check_loaded(source, **loading)
        # The caller may have renamed them, and a name that is not clean would not load again.
        faces = replace(source, labels=[clean_name(label) for label in source.labels])
    settings.check_people(faces.people)
    remark_on_recipe(settings, faces, was_open=recipe is None)
    model = Recognizer.fit(faces, settings, progress)
    if recipe is None and not isinstance(source, Faces):
        require_people(model, source)
    return model


def empty_model(recipe: str | None = None) -> Recognizer:
    """A model of nobody, by default `robust`. It can verify and weigh faces, and take people in."""
    nobody = Faces.none(Alignment("yunet", PHOTO_SHAPE))
    return Recognizer.fit(nobody, Settings(recipe or FOR_PHOTOS))


def verify(
    first: ImageSource,
    second: ImageSource,
    *,
    recipe: str | None = None,
    threshold: float | None = None,
    far: float | None = None,
    detector: str = "auto",
) -> Verification:
    """As `Recognizer.verify`, with no model: by the population's face space, or this recipe."""
    return empty_model(recipe).verify(
        first, second, threshold=threshold, far=far, detector=detector
    )
