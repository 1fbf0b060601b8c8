"""A model, described in words."""

from typing import TYPE_CHECKING

from eigenfaces.cli.console import notice, say
from eigenfaces.recipes import FOR_PHOTOS
from eigenfaces.runtime.wording import count, distance

if TYPE_CHECKING:
    from eigenfaces.model.recognizer import Recognizer

_LISTED = 40
_POOR_ACCURACY = 0.85


def describe(model: "Recognizer", *, list_people: bool = True) -> None:
    """Print who is enrolled, how, and what to expect of the model."""
    info, calibration = model.info(), model.calibration
    height, width = model.shape
    origin = "used whole" if model.alignment.from_crops else f"found by {model.alignment.detector}"
    people = count(info["people"], "person", "people")
    say(f"Faces       {info['faces']:,} of {people}, {width}x{height}, {origin}")
    if list_people and model.names:
        _list_people(info["names"], info["counts"])
    skip = info["skip_components"]
    skipping = f", skipping {count(skip, 'component')}" if skip else ""
    normalised = "" if info["normalize"] == "none" else f", faces {info['normalize']}d"
    say(f"Recipe      {info['recipe']}, {info['metric']} distance{skipping}{normalised}")
    if info["rejections"]:
        say(f"Rejections  {info['rejections']:,}; `eigenfaces photos` lists them")
    if not model.names:
        return
    # OpenCV's file does not say how much variance its components left out.
    share = f", holding {info['variance']:.1%} of the variance" if model.has_faces else ""
    then = f"; then {count(info['discriminants'], 'discriminant')}" if info["discriminants"] else ""
    say(f"Eigenfaces  {info['components']}{share}{then}")
    if info["doubts"]:
        say(f"Doubtful    {count(info['doubts'], 'photo')}; `eigenfaces photos` says why")
    if model.n_fitted < info["faces"]:
        say(f"Fitted to   {model.n_fitted:,} of the faces; the others are only projected")
    if calibration.accuracy is not None:
        say(f"Accuracy    {calibration.accuracy:.1%} cross-validated")
    elif model.has_faces:
        say("Accuracy    not cross-validated: that takes two people, and two photos of someone")
    # Under a ratio test each match has its own, and only held-out photos show which is typical.
    varies = model.has_faces and calibration.refused is None and not model.gallery.has_one_threshold
    threshold = f"Threshold   {'set for each match' if varies else distance(model.threshold)}"
    if info["far"] is not None:
        threshold += f", to name about {100 * info['far']:g}% of strangers"
    if calibration.refused is not None:
        threshold += f"; it refuses about {calibration.refused:.0%} of known faces"
    say(threshold)


def advise(model: "Recognizer") -> None:
    """Say what training chose, and what would make the model better."""
    recipe, calibration = model.settings.recipe, model.calibration
    if model.settings.follows_gallery:
        kind = "photos" if model.faces.from_photos else "ready-made crops"
        notice(f"these are {kind}, so the recipe is {recipe}")
    cure = "enrol more photos of each" if recipe == FOR_PHOTOS else f"try --recipe {FOR_PHOTOS}"
    if calibration.accuracy is not None and calibration.accuracy < _POOR_ACCURACY:
        notice(f"{recipe} cross-validates at only {calibration.accuracy:.0%}; {cure}")
    elif (calibration.refused or 0) > 0.5:
        notice(f"{recipe} refuses most known faces at this threshold; {cure}")
    if calibration.cautious:
        notice(
            f"too few people ({len(model.names)}) to measure a {100 * model.settings.far:g}% rate "
            "of strangers named, so the threshold is a cautious estimate"
        )


def _list_people(names: list[str], counts: list[int]) -> None:
    entries = [f"{name} ({n})" for name, n in zip(names[:_LISTED], counts, strict=False)]
    if len(names) > _LISTED:
        entries.append(f"and {len(names) - _LISTED:,} more (`eigenfaces info` lists them)")
    line = "People      " + entries[0]
    for entry in entries[1:]:
        if len(line) + len(entry) > 77:
            say(f"{line},")
            line = " " * 12 + entry
        else:
            line += f", {entry}"
    say(line)
