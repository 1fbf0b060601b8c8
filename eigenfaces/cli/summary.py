"""A model, described in words."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from eigenfaces.cli.console import notice, say
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.runtime.wording import count, distance

if TYPE_CHECKING:
    from eigenfaces.model.recognizer import Recognizer

_MOST_LISTED = 12  # people; `info` lists any number
_POOR_ACCURACY = 0.85


def tell(heading: str, text: str) -> None:
    """Print one line of a summary."""
    say(f"{heading:<12}{text}")


def describe(model: "Recognizer", *, list_people: bool = True) -> None:
    """Print who is enrolled, how they are matched, and what to expect of the model."""
    info = model.info()
    tell("Faces", _faces(model, info["counts"]))
    if list_people and 0 < len(model.names) <= _MOST_LISTED:
        tell("People", ", ".join(map("{} ({})".format, model.names, info["counts"])))
    if model.names:
        for heading, text in _eigenfaces(model):
            tell(heading, text)
    tell("Recipe", _recipe(model))
    if model.names:
        for heading, text in _expectations(model):
            tell(heading, text)
    if model.rejections:
        tell("Rejections", f"{len(model.rejections):,}; `eigenfaces photos` lists them")
    tell_doubts(model)


def tell_doubts(model: "Recognizer") -> None:
    """Say how many photos await the user's word, if any."""
    if model.doubts:
        tell("Doubtful", f"{count(len(model.doubts), 'photo')}; `eigenfaces photos` says why")


def advise(model: "Recognizer") -> None:
    """Say what training chose, and what would make the model better."""
    recipe, calibration = model.settings.recipe, model.calibration
    if model.settings.follows_gallery:
        kind = "photos" if model.faces.from_photos else "ready-made crops"
        notice(f"these are {kind}, so the recipe is {recipe}")
    cure = "enrol more photos of each" if recipe == FOR_PHOTOS else f"try --recipe {FOR_PHOTOS}"
    if calibration.accuracy is not None and calibration.accuracy < _POOR_ACCURACY:
        notice(f"{recipe} often finds the wrong person nearest; {cure}")
    elif (calibration.refused or 0) > 0.5:
        notice(f"{recipe} gives most known faces no name; {cure}")
    if calibration.cautious:
        notice(
            f"too few people ({len(model.names)}) to measure a {100 * model.settings.far:g}% rate "
            "of strangers named, so the threshold is a cautious estimate"
        )


def _faces(model: "Recognizer", counts: list[int]) -> str:
    if not counts:
        return "none: nobody is enrolled"
    photos = count(max(counts), "photo") + " each" * (len(counts) > 1)
    if min(counts) < max(counts):
        photos = f"{min(counts):,} to {photos}, {sum(counts):,} in all"
    alignment, (height, width) = model.alignment, model.shape
    how = "used whole" if alignment.from_crops else f"found by {alignment.detector} and aligned"
    return f"{count(len(counts), 'person', 'people')} with {photos}, {how} at {width}x{height}"


def _eigenfaces(model: "Recognizer") -> Iterator[tuple[str, str]]:
    """From the matrix to the components that are kept, and what they are used for."""
    space, n_faces = model.space, len(model.gallery.people)
    d, n = len(space.mean), min(model.n_fitted, n_faces)
    is_borrowed = model.n_fitted > n_faces
    columns = "each face" if n == n_faces else f"each of a sample of the {n_faces:,} faces"
    if model.has_faces:
        yield "Matrix", f"{d:,} x {n:,}: a row for each pixel, and a column for {columns}"
    if model.pca_seconds is not None:
        time = f"{math.ceil(model.pca_seconds * 1000):,} ms"
        took = f"the {n:,} x {n:,} Gram matrix, formed and decomposed in {time}"
        other = f"{d:,} x {d:,}"
        gain = f", in place of {other}" if n < d else f"; the covariance is only {other}"
        yield "Dual PCA", took + gain

    shares = model.explained if model.uses_eigenfaces else space.explained
    kept = f"{len(shares):,} kept"
    if is_borrowed:
        kept = f"{len(shares):,} of the shipped population's, as one picture gives none"
    elif model.has_faces:  # OpenCV's file does not say how much variance it left out
        kept += f", holding {min(shares.sum(), 1):.1%} of the variance"
    if not model.uses_eigenfaces:
        kept += "; they are only drawn, not matched"
    elif len(shares) != space.n_components:
        kept += f"; {space.n_components:,} are drawn"
    yield "Eigenfaces", kept


def _recipe(model: "Recognizer") -> str:
    from eigenfaces.matching.gallery import NearestFace

    settings, n_axes = model.settings, len(model.gallery.weights)
    where = "in the shipped face space" if settings.recipe == FOR_PHOTOS else "on its own features"
    if model.uses_eigenfaces:
        n_discriminants = model.info()["discriminants"]
        axes = count(n_discriminants or n_axes, "discriminant" if n_discriminants else "eigenface")
        where = f"on {axes}"
    nearest = "face" if isinstance(model.gallery, NearestFace) else "person"
    parts = [f"{settings.recipe}: the nearest {nearest} {where}", f"by {settings.metric} distance"]
    if settings.skip_components:
        parts.append(f"skipping {count(settings.skip_components, 'component')}")
    if settings.normalize != "none" and "normalize" not in settings.idle_options:
        parts.append(f"with faces {settings.normalize}d")
    return ", ".join(parts)


def _expectations(model: "Recognizer") -> Iterator[tuple[str, str]]:
    """When a name is given, and how that went in training's cross-validation."""
    accuracy, refused = model.calibration.accuracy, model.calibration.refused
    under = f"at a distance under {distance(model.threshold)}"
    if not model.has_faces:
        yield "Names", f"given {under if model.info()['threshold'] is not None else 'to everyone'}"
        return
    share = f"about {100 * model.settings.far:g}% of strangers"
    if model.gallery.has_one_threshold:
        yield "Names", f"given {under}, which {share} reach"
    else:
        when = "one person is clearly nearer than the rest" if model.names[1:] else "a face is near"
        yield "Names", f"given if {when}; {share} get one"
    if refused is None:
        yield "Self-test", "none: it takes two different photos of someone"
        return
    nearest = "" if accuracy is None else f"{accuracy:.1%} nearest the right person, "
    yield "Self-test", f"photos left out in turn: {nearest}{1 - refused:.1%} given a name"
    yield "", "(a quick test, with fewer photos to go by; `eigenfaces evaluate` is the full one)"
